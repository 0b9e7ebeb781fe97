project "shop" { timezone = "Europe/Lisbon" }

base "orders" {
  field "status" { type = "text" }
}

agent "local" { argv = ["cat"] }

routine "intake" {
  for_each = toset(["eu"])

  cron "poll" {
    schedule = "*/5 * * * *"

    http "get" { url = "https://${each.key}.example.com/orders" }
    insert "add" {
      base = base.orders
      rows = step.get.json
    }
  }
}

routine "work" {
  trigger "ship" {
    base  = base.orders
    where = row.status == "new"

    publish "tell" { topic = "orders.shipped" }
    update "done" { set = { status = "shipped" } }
  }

  trigger "thank" {
    topic   = "orders.>"
    enabled = false

    prompt "write" {
      agent   = agent.local
      message = "Write a note."
    }
    prompt "send" {
      session = "front_desk"
      message = "Send the note."
    }
  }

  sweep "drain" {
    covers = [trigger.ship]
    every  = "15m"
  }

  cron "count" {
    at    = "2030-01-01T00:00:00Z"
    base  = base.orders
    batch = true

    publish "total" { topic = "orders.shipped" }
  }
}
