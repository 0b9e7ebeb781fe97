# Pedidos do café ☕, para a família 👨‍👩‍👧.
routine "balcão" {
  trigger "anotar" {
    topic = local.orders
    waive = { missing-sweep = "O cliente pede de novo 🙋🏽." }

    insert "add" {
      base   = base.pedidos
      values = { status = "novo", título = "🥐 pão é ${data.customer.name}" }
    }
  }

  trigger "servir" {
    where = row.status == "novo"
    base  = base.pedidos

    shell "moer" {
      argv = ["echo", "😀😀 açúcar", row.título, var.região]
    }
    update "done" {
      set = { status = "pronto", título = "é 🎉 ${step.moer.stdout}" }
    }
  }

  sweep "drain" {
    covers = [trigger.servir]
    every  = "15m"
  }

  cron "abrir" {
    schedule = "30 9 * * *"
    timezone = local.zone

    shell "luz" { command = "touch \"$HOME/ran\"" }
  }
}
