project "backups" {
  timezone = "America/Sao_Paulo"
  owner    = "ops"
  on_error = notifier.slack
}

variable "source" {
  description = "The folder to back up."
  type        = string
  default     = "/srv/data"
}

variable "destination" {
  description = "The folder for the archives. It must exist, so that a disk that is not mounted is noticed."
  type        = string
  default     = "/mnt/backups"
}

variable "keep" {
  description = "How many archives to keep."
  type        = number
  default     = 14
}

notifier "slack" {
  http "post" {
    url  = secret.SLACK_WEBHOOK
    body = { text = replace(replace(alert.text, "&", "&amp;"), "<", "&lt;") }
  }
}

routine "backup" {
  description = "Archives a folder each night."
  reach       = { programs = ["scripts/archive.sh", "scripts/prune.sh"], hosts = [], secrets = [] }

  cron "nightly" {
    schedule = "30 3 * * *"
    # A backup that never started is a failure too.
    expect = "26h"

    shell "archive" {
      script     = "scripts/archive.sh"
      args       = [var.source, var.destination, today]
      timeout    = "2h"
      retries    = 2
      backoff    = "5m"
      idempotent = true
    }
    # Reached only after a good archive, so failures never eat the old ones.
    shell "prune" {
      script     = "scripts/prune.sh"
      args       = [var.destination, var.keep]
      idempotent = true
    }
  }
}
