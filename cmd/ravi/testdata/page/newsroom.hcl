project "newsroom" {
  timezone = "America/Sao_Paulo"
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
  description = "Stories on their way to the site."

  field "title" { type = "text" }
  field "notes" { type = "text" }
  field "tags" { type = "list" }
  field "urgent" { type = "checkbox" }
  field "status" {
    type    = "select"
    options = ["new", "asked", "published"]
    default = "new"
  }
  field "review" {
    type      = "approval"
    approvers = ["tester"]
    locks     = ["title"]
  }
}

routine "publishing" {
  description = "Asks for a review of each story, and publishes those that pass."

  cron "collect" {
    every = "15m"

    shell "scrape" {
      command    = "echo '[]'"
      idempotent = true
    }
    insert "add" {
      base = base.posts
      rows = step.scrape.json
    }
  }

  trigger "ask" {
    base  = base.posts
    where = row.status == "new"

    update "request" {
      set = { status = "asked", review = "pending" }
    }
  }

  trigger "publish" {
    base            = base.posts
    where           = row.review == "approved" && row.status == "asked"
    idempotency_key = row.id

    shell "upload" {
      command = <<-EOT
        echo "uploading: $TITLE"
        case "$TITLE" in
          *Storm*) test -e "$HOME/mended" || { echo "the site answered 503" >&2; exit 1; } ;;
          *Bridge*) kill -9 $$ ;;
        esac
      EOT
      env     = { TITLE = row.title }
    }
    update "done" {
      set = { status = "published" }
    }
  }

  sweep "drain" {
    covers = [trigger.ask, trigger.publish]
    every  = "15m"
  }
}
