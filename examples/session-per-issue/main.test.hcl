test "a comment reaches the session of its issue once, however it is found" {
  mock "comments.catch_up.look" {
    json = {
      rows = [
        { rowId = "c1", values = { topic_id = ["7"] } },
        { rowId = "c2", values = { topic_id = ["8"] } },
      ]
    }
  }
  emit "ravi.console.inbox.item" {
    data = {
      dedupeKey = "a"
      eventType = "bases.row.created"
      actor     = { type = "user" }
      payload   = { baseSlug = "comments", rowId = "c1", row = { values = { topic_id = ["7"] } } }
    }
  }
  assert {
    condition = calls("comments.deliver.tell")[*].session == ["issue-7"]
  }
  advance { by = "2h" }
  assert {
    condition = calls("comments.deliver.tell")[*].session == ["issue-7", "issue-8"]
  }
}
