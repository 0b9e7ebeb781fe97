test "a mail is asked about until the agent has sorted it" {
  emit "ravi.inbox.mail.received" {
    data = { inboxItemId = "i1", mail = { messageId = "m1", toText = "Invoices@example.com", fromText = "shop@example.com" } }
  }
  emit "ravi.inbox.mail.received" {
    data = { inboxItemId = "i2", mail = { messageId = "m2", toText = "jobs@example.com", fromText = "shop@example.com" } }
  }
  assert {
    condition = rows(base.mail)[*].message_id == ["m1"] && length(calls("mail.sort.ask")) == 1
  }
  advance { by = "1h" }
  assert {
    condition = length(calls("mail.sort.ask")) == 2
  }
}

test "a sorted mail is left alone" {
  row "bill" {
    base   = base.mail
    values = { message_id = "m1" }
  }
  row "bill" {
    values = { status = "invoice" }
  }
  advance { by = "1d" }
  assert {
    condition = length(calls("mail.sort.ask")) == 1
  }
}
