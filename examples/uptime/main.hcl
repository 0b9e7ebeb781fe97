project "uptime" {
  timezone = "UTC"
  owner    = "ops"
  on_error = notifier.log
}

variable "sites" {
  description = "The URL to check, by the name that messages use."
  type        = map(string)
  default     = { shop = "http://127.0.0.1:8080/health" }
}

locals {
  write_to_log = ["logger", "-t", "uptime"]
}

notifier "log" {
  shell "write" {
    argv  = local.write_to_log
    stdin = alert.text
  }
}

base "sites" {
  field "name" {
    type   = "text"
    unique = true
  }
  field "status" { type = "number" }
  # Set while the last message said that the site is down.
  field "down_since" { type = "time" }
}

routine "check" {
  for_each = var.sites

  cron "probe" {
    every  = "1m"
    expect = "10m"

    http "get" {
      url     = each.value
      timeout = "5s"
      retries = 1
      # A site that is down is an answer, not a fault of this job.
      may_fail = true
    }
    # The same status again changes nothing, so it wakes nothing.
    insert "record" {
      base        = base.sites
      values      = { name = each.key, status = step.get.status }
      on_conflict = "update"
    }
  }
}

routine "tell" {
  trigger "down" {
    base  = base.sites
    where = row.status != 200 && row.down_since == null

    shell "say" {
      argv  = local.write_to_log
      stdin = "${row.name} is down: ${row.status == 0 ? "no answer" : "status ${row.status}"}"
    }
    update "told" { set = { down_since = now } }
  }

  trigger "back" {
    base  = base.sites
    where = row.status == 200 && row.down_since != null

    shell "say" {
      argv  = local.write_to_log
      stdin = "${row.name} is back after ${ceil(age(row.down_since) / 60)} min"
    }
    update "told" { set = { down_since = null } }
  }

  sweep "untold" {
    covers = [trigger.down, trigger.back]
    every  = "5m"
  }
}
