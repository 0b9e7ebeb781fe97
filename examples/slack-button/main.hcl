project "refunds" {
  owner    = "finance"
  on_error = notifier.slack
}

variable "channel" {
  description = "The id of the Slack channel that is asked."
  type        = string
  default     = "C0REFUNDS"
}

variable "approvers" {
  description = "The Slack user ids of those who may decide."
  type        = list(string)
  default     = ["U0FINANCE"]
}

variable "payments_url" {
  description = "Where an approved refund is posted."
  type        = string
  default     = "https://payments.example.com/refunds"
}

variable "slack_url" {
  description = "Where Slack's Web API is."
  type        = string
  default     = "https://slack.com/api"
}

# Slack posts each click to /hooks/refunds/slack.
webhook "slack" {
  verify = "slack"
  secret = secret.SLACK_SIGNING_SECRET
}

notifier "slack" {
  http "post" {
    url     = "${var.slack_url}/chat.postMessage"
    headers = { Authorization = "Bearer ${secret.SLACK_TOKEN}" }
    success = result.json.ok
    body    = { channel = var.channel, text = replace(replace(alert.text, "&", "&amp;"), "<", "&lt;") }
  }
}

base "refunds" {
  field "order" {
    type     = "text"
    required = true
    unique   = true
  }
  field "amount" {
    type     = "number"
    required = true
  }
  field "decision" {
    type      = "approval"
    approvers = var.approvers
    locks     = ["order", "amount"]
  }
  field "asked_for" { type = "text" }
  field "asked_at" { type = "time" }
  field "message_ts" { type = "text" }
  field "closed" { type = "checkbox" }
}

routine "refunds" {
  description = "Pays the refunds that an approver accepts in Slack."

  # Asks about a new refund, about one that was edited, and again after a day.
  trigger "ask" {
    base = base.refunds
    where = !row.closed && (row.decision == null || row.decision == "pending") && (
      row.asked_for != "${row.order}:${row.amount}" || age(row.asked_at) > duration("24h")
    )

    http "send" {
      url     = "${var.slack_url}/chat.postMessage"
      headers = { Authorization = "Bearer ${secret.SLACK_TOKEN}" }
      success = result.json.ok
      retries = 3
      body = {
        channel = var.channel
        text    = "A refund is waiting for approval."
        blocks = [
          { type = "section", text = { type = "plain_text", text = "Refund ${row.amount} for order ${row.order}?" } },
          {
            type     = "actions"
            block_id = "refund:${row.id}"
            elements = [
              { type = "button", action_id = "approved", style = "primary", text = { type = "plain_text", text = "Approve" } },
              { type = "button", action_id = "rejected", style = "danger", text = { type = "plain_text", text = "Reject" } },
            ]
          },
        ]
      }
    }
    update "remember" {
      set = { decision = "pending", asked_for = "${row.order}:${row.amount}", asked_at = now, message_ts = step.send.json.ts }
    }
  }

  # Only the latest message counts, and only while it shows what the row holds.
  trigger "click" {
    topic  = "ravi.inbound.interaction"
    filter = data.provider == "slack" && data.interactionType == "block_actions" && startswith(data.blockId, "refund:")
    base   = base.refunds
    where  = row.message_ts == data.messageTs && row.decision == "pending" && row.asked_for == "${row.order}:${row.amount}"
    waive  = { missing-sweep = "A lost click cannot be replayed; drain repeats ask after a day." }

    update "decide" {
      decide = { field = "decision", decision = data.actionId, by = data.userId }
    }
  }

  trigger "close" {
    base            = base.refunds
    where           = !row.closed && (row.decision == "approved" || row.decision == "rejected")
    idempotency_key = row.id

    http "pay" {
      when    = row.decision == "approved"
      url     = var.payments_url
      headers = { Authorization = "Bearer ${secret.PAYMENTS_TOKEN}" }
      body    = { order = row.order, amount = row.amount }
    }
    update "done" {
      set = { closed = true }
    }
    http "replace_buttons" {
      when       = row.message_ts != null
      url        = "${var.slack_url}/chat.update"
      headers    = { Authorization = "Bearer ${secret.SLACK_TOKEN}" }
      success    = result.json.ok
      retries    = 3
      idempotent = true
      body = {
        channel = var.channel
        ts      = row.message_ts
        text    = "A refund was ${row.decision}."
        blocks  = [{ type = "section", text = { type = "plain_text", text = "Refund for order ${row.order}: ${row.decision}." } }]
      }
    }
  }

  sweep "drain" {
    covers = [trigger.ask, trigger.close]
    every  = "15m"
  }
}
