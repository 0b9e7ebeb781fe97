package lint

import (
	"fmt"
	"slices"

	"ravi/schema"
)

func unlistedField() Rule {
	return Rule{
		ID:      "unlisted-field",
		Level:   schema.LevelWarning,
		Summary: "An expression reads a path that an open topic does not list.",
		Reason: "The topic may send more than is listed, but a misspelt path looks the same, and makes its test false for ever. " +
			"Declaring the field settles it. A path that the job reads under `has`, `try` or `coalesce` is left alone.",
		Bad: `routine "buttons" {
  trigger "click" {
    topic  = "ravi.inbound.interaction"
    filter = data.actionID == "suggest"
    waive  = { missing-sweep = "People click again." }

    insert "add" {
      base   = base.posts
      values = { title = data.value }
    }
  }
}`,
		Good: `routine "buttons" {
  trigger "click" {
    topic  = "ravi.inbound.interaction"
    filter = data.actionId == "suggest"
    waive  = { missing-sweep = "People click again." }

    insert "add" {
      base   = base.posts
      values = { title = data.value }
    }
  }
}`,
		checkJob: checkUnlistedFields,
	}
}

func checkUnlistedFields(c *checker, j *job) {
	for _, n := range j.nodes {
		if j.presenceOf(n) != unlisted || slices.ContainsFunc(j.nodes, func(other node) bool {
			return other.guarded && isRef(other.Expr, "data") && overlaps(other.Path, n.Path...)
		}) {
			continue
		}
		c.report(j.Job, c.node(j.Job, n), fmt.Sprintf("%s is not known to send %s.", j.payload.Pattern, pathOf(n.Expr)),
			sentences(j.payload.instead(n.Path), declareAdvice(j.payload)))
	}
}

func declareAdvice(p *payload) string {
	return fmt.Sprintf("If it is sent, declare it as a field of topic %q.", p.Pattern)
}
