test "a repeated thumbs-up publishes once" {
  mock "publishing.ask.send" {
    json = { messageId = "M1" }
  }
  mock "publishing.remind.send" {
    json = { messageId = "M2" }
  }
  row "story" {
    base   = base.posts
    values = { url = "https://example.com/a", title = "Rain" }
  }
  emit "ravi.inbound.reaction" {
    data  = { targetMessageId = "M1", emoji = "👍🏽", senderId = "42@lid" }
    times = 2
  }
  advance { by = "25h" }
  assert {
    condition = row.story.status == "published" && length(calls("publishing.publish.post")) == 1
  }
}

test "a story with no answer is asked about again after a day" {
  mock "publishing.collect.scrape" {
    json = [{ url = "https://example.com/a", title = "Rain" }]
  }
  mock "publishing.ask.send" {
    json = { messageId = "M1" }
  }
  mock "publishing.remind.send" {
    json = { messageId = "M2" }
  }
  advance { by = "26h" }
  assert {
    condition = length(calls("publishing.ask.send")) == 1 && rows(base.posts)[0].msg_ids == ["M1", "M2"]
  }
  emit "ravi.inbound.reaction" {
    data = { targetMessageId = "M2", emoji = "👍", senderId = "42@lid" }
  }
  assert {
    condition = calls("publishing.publish.post")[0].body.title == "Rain"
  }
}
