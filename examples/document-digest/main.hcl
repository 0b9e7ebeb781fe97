project "reference" {
  timezone = "America/Sao_Paulo"
  owner    = "compliance"
  on_error = notifier.slack
}

variable "documents" {
  description = "The folder of text documents to watch, on the runner's machine."
  type        = string
  default     = "/srv/documents"
}

variable "agent" {
  description = "A program that reads a prompt on stdin and prints its answer."
  type        = list(string)
  default     = ["llm"]
}

agent "writer" {
  argv    = var.agent
  timeout = "5m"
}

notifier "slack" {
  http "post" {
    url  = secret.SLACK_WEBHOOK
    body = { text = replace(replace(alert.text, "&", "&amp;"), "<", "&lt;") }
  }
}

routine "digest" {
  description = "Tells the team what changed in the reference documents."

  cron "weekday" {
    schedule = "0 8 * * 1-5"
    expect   = "4d"

    shell "compare" {
      script     = "scripts/compare.sh"
      args       = [var.documents]
      idempotent = true
    }
    prompt "summarise" {
      when       = step.compare.stdout != ""
      agent      = agent.writer
      idempotent = true
      message    = <<-EOT
        Summarise this diff of our reference documents in a few lines, naming each document.
        Only rules, dates, amounts and owners matter. If none of those changed, answer exactly: NOTHING
        ${step.compare.stdout}
      EOT
    }
    http "send" {
      when = step.compare.stdout != "" && trimspace(step.summarise.reply) != "NOTHING"
      url  = secret.SLACK_WEBHOOK
      # Escaped, so that a document cannot make Slack mention the channel or disguise a link.
      body    = { text = replace(replace(step.summarise.reply, "&", "&amp;"), "<", "&lt;") }
      retries = 3
    }
    # Last, so that a digest which was not sent is part of the next one.
    shell "accept" {
      script     = "scripts/accept.sh"
      idempotent = true
    }
  }
}
