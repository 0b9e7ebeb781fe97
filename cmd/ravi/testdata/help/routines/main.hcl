# What the examples in the help pages speak of.
project "newsroom" {
  timezone = "UTC"
  owner    = "ops"
  on_error = notifier.log
}

notifier "log" {
  shell "write" {
    command = "cat >> alerts.log"
    stdin   = alert.text
  }
}

base "posts" {
  field "url" {
    type   = "text"
    unique = true
  }
  field "title" { type = "text" }
  field "msg_ids" { type = "list" }
  field "status" {
    type    = "select"
    options = ["new", "asked"]
    default = "new"
  }
  field "review" {
    type      = "approval"
    approvers = ["tester"]
  }

  view "waiting" { where = row.status == "asked" }
}

routine "publishing" {
  cron "collect" {
    schedule = "0 9 * * *"

    shell "scrape" { argv = ["true"] }
  }

  # It fails, or is left in doubt, as the row's title says.
  trigger "ask" {
    base            = base.posts
    where           = row.status == "new"
    idempotency_key = row.id

    shell "send" {
      command = "case \"$TITLE\" in Fails) exit 1 ;; Dies) kill -9 $$ ;; esac"
      env     = { TITLE = row.title }
    }
    update "mark" {
      set = { status = "asked" }
    }
  }

  trigger "approve" {
    topic  = "ravi.inbound.reaction"
    filter = strcontains(data.emoji, "👍") && data.targetMessageId == "M1"
    waive  = { missing-sweep = "It does nothing that could be lost." }

    shell "note" {
      argv       = ["true"]
      idempotent = true
    }
  }

  sweep "drain" {
    covers   = [trigger.ask]
    schedule = "0 9 * * *"
  }
}
