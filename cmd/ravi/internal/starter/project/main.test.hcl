# Run with: ravi test --chaos
# The clock is virtual, and a step does not really run: its mock answers.
test "a full disk is warned about once" {
  variables = { limit = 90 }

  mock "disks.measure.df" {
    json = [{ path = "/", percent = 95 }]
  }
  advance { by = "3h" }
  assert {
    condition = length(calls("disks.warn.say")) == 1 && rows(base.disks)[0].percent == 95
  }
}
