test "a change is told once, as plain text" {
  mock "digest.weekday.compare" {
    stdout = "-The limit is 10.\n+The limit is 20."
    times  = 1
  }
  mock "digest.weekday.summarise" {
    reply = "The limit is now 20 <!channel>"
  }
  advance { by = "7d" }
  assert {
    condition = length(runs("digest.weekday")) == 5
  }
  assert {
    condition = calls("digest.weekday.send")[*].body.text == ["The limit is now 20 &lt;!channel>"]
  }
}

test "a digest that was not sent is not accepted" {
  mock "digest.weekday.compare" {
    stdout = "+A new rule."
  }
  mock "digest.weekday.summarise" {
    reply = "There is a new rule."
  }
  mock "digest.weekday.send" {
    status = 403
  }
  advance { by = "1d" }
  assert {
    condition = length(calls("digest.weekday.accept")) == 0 && alerts()[*].kind == ["failed"]
  }
}
