package lint

import (
	"fmt"

	"ravi/schema"
	"ravi/schema/expr"
)

func untrustedText() Rule {
	return Rule{
		ID:      "untrusted-text",
		Level:   schema.LevelWarning,
		Summary: "`{{...}}` puts a third party's text into a message of your own.",
		Reason: "`{{...}}` pastes the text in bare, where an agent can take it for part of your instructions. " +
			"`${...}` writes it as a JSON string, with a clear start and end. Safer still, pass an id and let the agent fetch the text.",
		Bad: `routine "inbox" {
  trigger "mail" {
    topic           = "ravi.inbox.mail.received"
    idempotency_key = data.mail.messageId
    waive           = { missing-sweep = "The mail stays in the inbox." }

    prompt "sort" { message = "File the mail with the subject {{data.mail.subject}}" }
  }
}`,
		Good: `routine "inbox" {
  trigger "mail" {
    topic           = "ravi.inbox.mail.received"
    idempotency_key = data.mail.messageId
    waive           = { missing-sweep = "The mail stays in the inbox." }

    prompt "sort" { message = "File the mail with the subject ${data.mail.subject}" }
  }
}`,
		checkJob: checkUntrustedText,
	}
}

func checkUntrustedText(c *checker, j *job) {
	for _, n := range j.nodes {
		if n.Op != expr.OpPlaceholder || n.attribute != "message" || j.payload == nil || n.step.Prompt.FromCatalog {
			continue
		}
		if n.Expr = n.Args[0]; n.Name == "data" && j.payload.thirdParty(n.Path) {
			c.report(j.Job, c.node(j.Job, n), fmt.Sprintf("%s is written by someone else, and goes into the message unquoted.", pathOf(n.Expr)),
				fmt.Sprintf("Write ${%s}, which quotes it, or pass only an id.", n.Expr))
		}
	}
}
