package lint

import (
	"fmt"
	"slices"
	"time"

	"ravi/schema"
	"ravi/schema/expr"
)

func lossyCooldown() Rule {
	return Rule{
		ID:      "lossy-cooldown",
		Level:   schema.LevelWarning,
		Summary: "Events are dropped or merged while the job reads the event, or dropped for over 5 seconds.",
		Reason: "Where each event is a piece of work, every one that is dropped or merged is work lost. " +
			"Where the job only reads the current state, merging is safe, but a long `\"drop\"` can still swallow the last change. " +
			"What the job's `group` reads is the same in all the events that are merged, and does not count.",
		Bad: `routine "inbox" {
  trigger "mail" {
    topic       = "ravi.inbox.mail.received"
    cooldown    = "1m"
    on_cooldown = "latest"
    waive       = { missing-sweep = "The mail stays in the inbox." }

    insert "add" {
      base   = base.posts
      values = { title = data.mail.subject }
    }
  }
}`,
		Good: `routine "inbox" {
  trigger "mail" {
    topic    = "ravi.inbox.mail.received"
    cooldown = "1m"
    waive    = { missing-sweep = "The mail stays in the inbox." }

    insert "add" {
      base   = base.posts
      values = { title = data.mail.subject }
    }
  }
}`,
		checkJob: checkCooldown,
	}
}

func dropsEvents(j *schema.Job) bool { return j.Cooldown > 0 && j.OnCooldown == schema.CooldownDrop }

func checkCooldown(c *checker, j *job) {
	const longestDrop = schema.Duration(5 * time.Second)
	attribute, loss, fix := "on_cooldown", "Events inside the cooldown are dropped", `Remove on_cooldown, so that they wait their turn`
	switch {
	case dropsEvents(j.Job):
	case j.Cooldown > 0 && j.OnCooldown == schema.CooldownLatest:
		loss = "Only the latest event inside the cooldown is kept"
	case j.Debounce > 0:
		attribute, loss, fix = "debounce", "Only the latest event of a burst is kept", "Use cooldown, which keeps every event"
	default:
		return
	}
	if read := j.eventRead(); read != "" {
		c.report(j.Job, c.attribute(j.Address, attribute), fmt.Sprintf("%s, but the job reads %s, so the work of the others is lost.", loss, read),
			fix+"; or have the steps read the current state in place of the event.")
	} else if dropsEvents(j.Job) && j.Cooldown > longestDrop {
		c.report(j.Job, c.attribute(j.Address, attribute), fmt.Sprintf("Events are dropped for %s, so the last change can go unseen.", j.Cooldown),
			`Use on_cooldown = "latest", which runs once more when the cooldown ends.`)
	}
}

// eventRead names something that the job's work takes from the event and that
// can differ within a group, or returns "".
func (j *job) eventRead() string {
	grouping := slices.Collect(j.Grouping().Nodes())
	for _, n := range j.nodes {
		isEvent := isRef(n.Expr, "data") || isRef(n.Expr, "headers")
		isGrouped := isEvent && slices.ContainsFunc(grouping, func(e *expr.Expr) bool { return e.Op == expr.OpRef && sameRef(e, n.Expr) })
		if isEvent && !isGrouped && (n.step != nil || n.attribute == "where") {
			return pathOf(n.Expr)
		}
	}
	for _, name := range []string{"DATA_FILE", "EVENT_FILE", "ACTION_ID", "BLOCK_ID", "VALUE", "USER_ID", "CHANNEL_ID", "MESSAGE_TS"} {
		if slices.ContainsFunc(j.code, func(in code) bool { return in.mentions("RAVI_TRIGGER_" + name) }) {
			return "$RAVI_TRIGGER_" + name
		}
	}
	return ""
}
