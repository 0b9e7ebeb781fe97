test "an outage has one message, and its end another" {
  mock "check[\"shop\"].probe.get" { status = 503 }
  advance { by = "3m30s" }
  mock "check[\"shop\"].probe.get" { status = 200 }
  advance { by = "2m" }
  assert {
    condition = calls("tell.down.say")[*].stdin == ["shop is down: status 503"]
  }
  assert {
    condition = calls("tell.back.say")[*].stdin == ["shop is back after 3 min"] && length(alerts()) == 0
  }
}

test "one failed request is no outage" {
  mock "check[\"shop\"].probe.get" {
    status = 503
    times  = 1
  }
  advance { by = "2m" }
  assert {
    condition = rows(base.sites)[*].status == [200] && length(calls("tell.down.say")) == 0
  }
}

test "a site that times out is down" {
  mock "check[\"shop\"].probe.get" { outcome = "unknown" }
  advance { by = "2m" }
  assert {
    condition = calls("tell.down.say")[*].stdin == ["shop is down: no answer"]
  }
}

test "a message that fails is alerted on, and sent later" {
  mock "check[\"shop\"].probe.get" { status = 404 }
  mock "tell.down.say" {
    exit_code = 1
    times     = 1
  }
  advance { by = "6m" }
  assert {
    condition = length(calls("tell.down.say")) == 2 && alerts()[*].kind == ["failed", "recovered"]
  }
}
