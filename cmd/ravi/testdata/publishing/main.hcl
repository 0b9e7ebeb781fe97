project "newsroom" {
  timezone = "America/Sao_Paulo"
}

variable "review_group" {
  type = string
}

variable "cms" {
  type = string
}

base "posts" {
  field "url" {
    type   = "text"
    unique = true
  }
  field "title" { type = "text" }
  field "status" {
    type    = "select"
    options = ["new", "asked", "approved", "published"]
    default = "new"
  }
  field "msg_ids" { type = "list" }
  field "asked_at" { type = "time" }
  field "approved_by" { type = "text" }
}

routine "publishing" {
  owner    = "ops"
  on_error = "notify-session:ops"

  cron "collect" {
    schedule = "*/15 * * * *"
    expect   = "1h"

    shell "scrape" {
      script     = "scripts/candidates.sh"
      idempotent = true
    }
    insert "add" {
      base        = base.posts
      rows        = step.scrape.json
      on_conflict = "ignore"
    }
  }

  trigger "ask" {
    base  = base.posts
    where = row.status == "new"

    shell "send" {
      argv = ["ravi", "whatsapp", "group", "send", var.review_group, "Publish ${row.title}? 👍", "--json", "--execute"]
    }
    update "remember" {
      set    = { status = "asked", asked_at = now }
      append = { msg_ids = step.send.json.messageId }
    }
  }

  trigger "approve" {
    topic  = "ravi.inbound.reaction"
    filter = strcontains(data.emoji, "👍")
    base   = base.posts
    where  = row.status == "asked" && contains(row.msg_ids, data.targetMessageId)

    update "mark" {
      set = { status = "approved", approved_by = data.senderId }
    }
  }

  trigger "publish" {
    base            = base.posts
    where           = row.status == "approved"
    idempotency_key = row.id

    http "post" {
      url     = "${var.cms}/api/posts"
      headers = { Authorization = "Bearer ${secret.CMS_TOKEN}" }
      body    = { title = row.title, url = row.url }
    }
    update "done" {
      set = { status = "published" }
    }
  }

  # No steps: repeats the triggers it covers, over the rows that match now.
  sweep "drain" {
    covers = [trigger.ask, trigger.publish]
    every  = "15m"
  }

  # A lost reaction cannot be replayed, so ask again.
  sweep "remind" {
    covers = [trigger.approve]
    every  = "1h"
    base   = base.posts
    where  = row.status == "asked" && age(row.asked_at) > duration("24h")

    shell "send" {
      argv = ["ravi", "whatsapp", "group", "send", var.review_group, "Still waiting: ${row.title}", "--json", "--execute"]
    }
    update "remember" {
      set    = { asked_at = now }
      append = { msg_ids = step.send.json.messageId }
    }
  }
}
