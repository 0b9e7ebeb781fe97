project "shop" {
  owner    = "ops"
  timezone = "UTC"
  on_error = notifier.log
}

notifier "log" {
  shell "write" { command = "true" }
}

topic "shop.paid" {
  field "order" { type = "string" }
  field "total" { type = "number" }
  field "coupon" {
    type     = "string"
    optional = true
  }
}

base "orders" {
  field "order" {
    type   = "text"
    unique = true
  }
  field "held" { type = "checkbox" }
  field "label" { type = "text" }
}

routine "sales" {
  trigger "record" {
    topic           = "shop.paid"
    filter          = data.total > 0
    idempotency_key = data.order
    waive           = { missing-sweep = "The shop sends an order until it is shipped." }

    insert "add" {
      base   = base.orders
      values = { order = data.order }
    }
  }

  trigger "ship" {
    base  = base.orders
    where = !row.held && row.label == null

    shell "label" {
      command = "echo \"label for $ORDER\"; [ \"$ORDER\" != jam ] || { echo no paper >&2; exit 4; }"
      env     = { ORDER = row.order }
    }
    update "done" {
      set = { label = step.label.stdout }
    }
  }

  sweep "drain" {
    covers = [trigger.ship]
    every  = "1h"
  }
}
