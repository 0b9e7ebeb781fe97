test "each version is kept once, and the last one is restored" {
  mock "snapshots.scan.list" {
    json = [{ path = "plan.md", checksum = "1-10" }]
  }
  mock "snapshots.restore.copy" {
    stdout = "/work/restored/plan.md"
  }
  advance { by = "2h" }
  mock "snapshots.scan.list" {
    json = [{ path = "plan.md", checksum = "2-12" }]
  }
  advance { by = "2h" }
  emit "snapshots.restore" {
    data = { path = "plan.md" }
  }
  assert {
    condition = length(calls("snapshots.keep.copy")) == 2 && rows(base.files)[0].kept == "2-12"
  }
  assert {
    condition = calls("snapshots.restore.copy")[0].args == ["plan.md", "2-12"]
  }
}

test "a folder that cannot be read raises an alert" {
  mock "snapshots.scan.list" {
    outcome = "failed"
  }
  advance { by = "10m" }
  assert {
    condition = length(alerts()) == 1
  }
}
