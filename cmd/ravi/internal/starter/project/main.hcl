project "starter" {
  timezone = "UTC"
  owner    = "me"
  on_error = notifier.log
}

variable "limit" {
  description = "How full a disk may get, in percent."
  type        = number
  default     = 90
}

# A base is a table of durable state.
base "disks" {
  field "path" {
    type   = "text"
    unique = true
  }
  field "percent" { type = "number" }
}

routine "disks" {
  description = "Warns once a day about each disk that is nearly full."

  # A cron runs on a schedule. Its steps run in order.
  cron "measure" {
    schedule = "* * * * *"

    shell "df" {
      script     = "scripts/usage.sh"
      args       = ["/"]
      idempotent = true
    }
    insert "record" {
      base        = base.disks
      rows        = step.df.json
      on_conflict = "update"
    }
  }

  # A trigger runs when a row changes, or on an event. The key names the work,
  # and finished work is not repeated.
  trigger "warn" {
    base            = base.disks
    where           = row.percent >= var.limit
    idempotency_key = "${row.id}:${today}"

    # To reach a person, make this an http step.
    shell "say" {
      argv = ["echo", "The disk of ${row.path} is ${row.percent}% full."]
    }
  }

  # A sweep repeats the trigger over the rows that match now.
  sweep "recheck" {
    covers = [trigger.warn]
    every  = "1h"
  }
}

# Failures go to the system's log.
notifier "log" {
  shell "write" {
    argv  = ["logger", "-t", "ravi"]
    stdin = alert.text
  }
}
