project "newsroom" {
  timezone = "America/Sao_Paulo"
  owner    = "ops"
  on_error = "notify-session:ops"
}

variable "feed_url" {
  description = "A JSON Feed of candidate stories."
  type        = string
  default     = "https://news.example.com/feed.json"
}

variable "review_group" {
  description = "The WhatsApp group whose members may approve."
  type        = string
  default     = "reviewers"
}

variable "account" {
  description = "The WhatsApp account that asks."
  type        = string
  default     = "newsroom"
}

variable "cms_url" {
  description = "Where an approved story is posted."
  type        = string
  default     = "https://cms.example.com/api/posts"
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
  description = "Publishes the stories that a reviewer gives a thumbs-up."

  cron "collect" {
    schedule = "*/15 * * * *"
    expect   = "1h"

    shell "scrape" {
      script     = "scripts/candidates.sh"
      args       = [var.feed_url]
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
      argv = [
        "ravi", "whatsapp", "group", "send", var.review_group, "Publish ${row.title}? React with 👍.",
        "--account", var.account, "--json", "--execute",
      ]
    }
    update "remember" {
      set    = { status = "asked", asked_at = now }
      append = { msg_ids = step.send.json.messageId }
    }
  }

  # A reaction names the message and nothing else, so the row has to know its messages.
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
      url     = var.cms_url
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
      argv = [
        "ravi", "whatsapp", "group", "send", var.review_group, "Still waiting: ${row.title}",
        "--account", var.account, "--json", "--execute",
      ]
    }
    update "remember" {
      set    = { asked_at = now }
      append = { msg_ids = step.send.json.messageId }
    }
  }
}
