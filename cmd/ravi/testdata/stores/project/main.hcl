project "shop" {
  timezone = "America/Sao_Paulo"
  owner    = "ops"
  on_error = notifier.log
}

notifier "log" {
  shell "say" { argv = ["echo", alert.text] }
}

topic "shop.order" {
  field "n" { type = "string" }
  field "outcome" { type = "string" }
}

base "orders" {
  field "n" {
    type   = "text"
    unique = true
  }
  field "total" { type = "number" }
  field "gift" { type = "checkbox" }
  field "tags" { type = "list" }
  field "day" { type = "date" }
  field "at" { type = "time" }
  field "extra" { type = "json" }
  field "size" {
    type    = "select"
    options = ["small", "large"]
  }
  field "ok" {
    type      = "approval"
    approvers = ["tester"]
  }
}

routine "orders" {
  trigger "take" {
    topic           = "shop.order"
    idempotency_key = data.n
    waive           = { missing-sweep = "The shop sends again." }

    shell "charge" {
      script = "charge.sh"
      args   = [data.n, data.outcome]
    }
    insert "save" {
      base   = base.orders
      values = { n = data.n }
    }
  }

  cron "report" {
    schedule = "0 9 1 1 *"

    publish "tell" { topic = "shop.report" }
  }
}
