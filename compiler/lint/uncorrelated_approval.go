package lint

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"ravi/compiler/reach"
	"ravi/compiler/shell"
	"ravi/schema"
	"ravi/schema/expr"
)

func uncorrelatedApproval() Rule {
	return Rule{
		ID:      "uncorrelated-approval",
		Level:   schema.LevelWarning,
		Summary: "An answer to a message cannot be tied to the message that asked.",
		Reason: "Reactions, replies and poll votes arrive from every chat, and only the message id says what they answer. " +
			"A trigger that ignores it takes a thumbs-up on anything as approval. " +
			"`ravi whatsapp dm send` returns no id, so a request has to go to a group or to Slack.",
		Bad: `routine "posts" {
  trigger "approve" {
    topic  = "ravi.inbound.reaction"
    filter = strcontains(data.emoji, "👍")
    base   = base.posts
    where  = row.status == "asked"
    waive  = { missing-sweep = "People react again." }

    update "mark" { set = { status = "approved" } }
  }
}`,
		Good: `routine "posts" {
  trigger "approve" {
    topic  = "ravi.inbound.reaction"
    filter = strcontains(data.emoji, "👍")
    base   = base.posts
    where  = row.status == "asked" && contains(row.msg_ids, data.targetMessageId)
    waive  = { missing-sweep = "People react again." }

    update "mark" { set = { status = "approved" } }
  }
}`,
		checkJob: func(c *checker, j *job) {
			checkAnswer(c, j)
			checkRequest(c, j)
		},
	}
}

// answerID returns the field that names the message which a topic's events answer, or "".
func answerID(topic string) string {
	switch topic {
	case "ravi.inbound.reaction", "ravi.inbound.reply":
		return "targetMessageId"
	case "ravi.inbound.pollVote":
		return "pollMessageId"
	}
	return ""
}

func checkAnswer(c *checker, j *job) {
	id := answerID(j.Topic)
	if id == "" {
		return
	}
	usesID := slices.ContainsFunc(j.nodes, func(n node) bool {
		// The daemon's agent is given the whole payload, so its message may name the field in words.
		return isRef(n.Expr, "data") && overlaps(n.Path, id) || n.Op == expr.OpLiteral && strings.Contains(string(n.Value), id)
	})
	if usesID || slices.ContainsFunc(j.code, mayReadEvent) {
		return
	}
	c.report(j.Job, c.attribute(j.Address, "topic"),
		fmt.Sprintf("This trigger never reads data.%s, so it cannot tell which message was answered.", id),
		fmt.Sprintf("Store the id of the request on its row, and find the row with where = contains(row.msg_ids, data.%s).", id))
}

// mayReadEvent reports whether code reads the event's files, or runs a script that we cannot see.
func mayReadEvent(in code) bool {
	return in.mentions("RAVI_TRIGGER_DATA_FILE") || in.mentions("RAVI_TRIGGER_EVENT") ||
		slices.ContainsFunc(in.Calls, func(call shell.Call) bool {
			word, found := fileRun(call)
			folder, _ := path.Split(word.Text)
			return found && !reach.IsSystemFolder(folder)
		})
}

func checkRequest(c *checker, j *job) {
	for _, in := range j.code {
		for _, call := range in.Calls {
			if call.Is("ravi", "whatsapp", "dm", "send") && (j.readsResult(in.step, "messageId") || c.isOnlyRequest(j.Job)) {
				c.reportCall(j, in, call, "dm", "`ravi whatsapp dm send` returns no message id, so no answer can be tied to this request.",
					"Ask with `ravi whatsapp group send --json` and store its messageId on the row, or use a Slack button.")
			}
		}
	}
}

// approvalRoutine is what a routine does about answers.
type approvalRoutine struct {
	awaits bool
	// asksWithID says that a step sends to a group, or gets a message id some other way.
	asksWithID bool
}

// isOnlyRequest reports whether a job's direct message has to be the request
// whose answer its routine waits for.
func (c *checker) isOnlyRequest(sender *schema.Job) bool {
	if c.approvals == nil {
		c.approvals = map[string]approvalRoutine{}
		var j job
		for i := range c.manifest.Jobs {
			j.load(c, &c.manifest.Jobs[i])
			routine := c.approvals[j.Routine]
			c.approvals[j.Routine] = approvalRoutine{routine.awaits || answerID(j.Topic) != "", routine.asksWithID || j.getsMessageID()}
		}
	}
	routine := c.approvals[sender.Routine]
	return routine.awaits && !routine.asksWithID && answerID(sender.Topic) == "" && len(c.broken[sender.Routine]) == 0
}

func (j *job) getsMessageID() bool {
	return slices.ContainsFunc(j.nodes, func(n node) bool { return isRef(n.Expr, "step") && slices.Contains(n.Path, "messageId") }) ||
		slices.ContainsFunc(j.code, func(in code) bool {
			return in.mentions("messageId") ||
				slices.ContainsFunc(in.Calls, func(call shell.Call) bool { return call.Is("ravi", "whatsapp", "group") })
		})
}
