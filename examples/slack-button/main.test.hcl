test "only an approver's click pays, and it pays once" {
  mock "refunds.ask.send" {
    json = { ok = true, ts = "1.1" }
  }
  mock "refunds.close.replace_buttons" {
    json = { ok = true }
  }
  row "refund" {
    base   = base.refunds
    values = { order = "A1", amount = 20 }
  }
  emit "ravi.inbound.interaction" {
    data = {
      provider   = "slack", interactionType = "block_actions", blockId = "refund:${row.refund.id}"
      envelopeId = "e1", messageTs = "1.1", actionId = "approved", userId = "U0STRANGER"
    }
  }
  assert {
    condition = row.refund.decision == "pending"
  }
  emit "ravi.inbound.interaction" {
    data = {
      provider   = "slack", interactionType = "block_actions", blockId = "refund:${row.refund.id}"
      envelopeId = "e2", messageTs = "1.1", actionId = "approved", userId = "U0FINANCE"
    }
  }
  advance { by = "1h" }
  assert {
    condition = row.refund.closed && calls("refunds.close.pay")[*].body == [{ order = "A1", amount = 20 }]
  }
}

test "a click on the question about an earlier amount pays nothing" {
  mock "refunds.ask.send" {
    json  = { ok = true, ts = "1.1" }
    times = 1
  }
  mock "refunds.ask.send" {
    json = { ok = true, ts = "2.2" }
  }
  row "refund" {
    base   = base.refunds
    values = { order = "A1", amount = 20 }
  }
  row "refund" {
    values = { amount = 2000 }
  }
  emit "ravi.inbound.interaction" {
    data = {
      provider   = "slack", interactionType = "block_actions", blockId = "refund:${row.refund.id}"
      envelopeId = "e1", messageTs = "1.1", actionId = "approved", userId = "U0FINANCE"
    }
  }
  assert {
    condition = row.refund.decision == "pending" && length(calls("refunds.close.pay")) == 0
  }
}

test "a question that Slack refuses is reported" {
  mock "refunds.ask.send" {
    json = { ok = false, error = "channel_not_found" }
  }
  mock "notifier.slack.post" {
    json = { ok = true }
  }
  row "refund" {
    base   = base.refunds
    values = { order = "A1", amount = 20 }
  }
  advance { by = "5m" }
  assert {
    condition = length(calls("notifier.slack.post")) == 1
  }
}
