test "a burst of edits needs one prompt, and the agent's own need none" {
  mock "queue.recheck.look" {
    json = { rows = [] }
  }
  emit "ravi.console.inbox.item" {
    data = { dedupeKey = "a", category = "bases", actor = { type = "user" }, payload = { baseSlug = "tasks" } }
  }
  emit "ravi.console.inbox.item" {
    data = { dedupeKey = "b", category = "bases", actor = { type = "user" }, payload = { baseSlug = "tasks" } }
  }
  advance { by = "1m" }
  emit "ravi.console.inbox.item" {
    data = { dedupeKey = "c", category = "bases", actor = { type = "cli" }, payload = { baseSlug = "tasks" } }
  }
  advance { by = "2h" }
  assert {
    condition = length(calls("queue.wake.drain")) == 1 && length(calls("queue.recheck.drain")) == 0
  }
}

test "the sweep prompts only while the view has rows" {
  mock "queue.recheck.look" {
    json  = { rows = [{ rowId = "r1" }] }
    times = 1
  }
  mock "queue.recheck.look" {
    json = { rows = [] }
  }
  advance { by = "3h" }
  assert {
    condition = calls("queue.recheck.drain")[*].session == ["tasks-queue"]
  }
}
