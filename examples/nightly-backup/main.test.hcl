test "each night has its archive" {
  advance { by = "3d" }
  assert {
    condition = [for call in calls("backup.nightly.archive") : call.args[2]] == ["2027-03-02", "2027-03-03", "2027-03-04"]
  }
  assert {
    condition = length(alerts()) == 0
  }
}

test "a failed archive prunes nothing, and a person hears of it" {
  mock "backup.nightly.archive" {
    exit_code = 1
  }
  advance { by = "1d" }
  assert {
    condition = length(calls("backup.nightly.archive")) == 3 && length(calls("backup.nightly.prune")) == 0
  }
  assert {
    condition = strcontains(calls("notifier.slack.post")[0].body.text, "backup.nightly failed")
  }
}

test "a night that the runner slept through is made up for" {
  outage { for = "22h" }
  assert {
    condition = runs("backup.nightly")[*].state == ["succeeded"]
  }
}
