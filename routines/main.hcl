project "home" {
  timezone = "UTC"
  owner    = "me"
  on_error = notifier.file
}

variable "folder" {
  description = "The folder to look after: an absolute path, or one in your home directory."
  type        = string
  default     = "notes"
}

variable "every" {
  description = "How often to look."
  type        = string
  default     = "5m"
}

base "files" {
  description = "The files of the folder, and the last version of each that was kept."

  field "path" {
    type   = "text"
    unique = true
  }
  field "checksum" { type = "text" }
  field "kept" { type = "text" }
  field "restored_to" { type = "text" }
}

topic "snapshots.restore" {
  description = "Asks for the last kept version of a file."

  field "path" { type = "string" }
}

routine "snapshots" {
  description = "Keeps a copy of every version of the files in a folder."

  cron "scan" {
    every  = var.every
    expect = "1d"

    shell "list" {
      script     = "scripts/list.sh"
      args       = [var.folder]
      idempotent = true
    }
    insert "record" {
      base        = base.files
      rows        = step.list.json
      on_conflict = "update"
    }
  }

  trigger "keep" {
    base  = base.files
    where = row.kept != row.checksum

    shell "copy" {
      script     = "scripts/keep.sh"
      args       = [var.folder, row.path, row.checksum]
      idempotent = true
    }
    update "remember" {
      set = { kept = row.checksum }
    }
  }

  sweep "catch_up" {
    covers = [trigger.keep]
    every  = "1h"
  }

  # The copy goes beside the kept ones, so that nothing in the folder is overwritten.
  trigger "restore" {
    topic = "snapshots.restore"
    base  = base.files
    where = row.path == data.path && row.kept != null
    waive = { missing-sweep = "A person asks for this, and asks again if nothing comes." }

    shell "copy" {
      script     = "scripts/restore.sh"
      args       = [row.path, row.kept]
      idempotent = true
    }
    update "remember" {
      set = { restored_to = step.copy.stdout }
    }
  }
}

# To reach a person, make this an http step.
notifier "file" {
  shell "append" {
    command = "cat >> alerts.log"
    stdin   = "${now} ${alert.text}\n"
  }
}
