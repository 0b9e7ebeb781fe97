package lint

import (
	"fmt"
	"slices"
	"strings"

	"ravi/schema"
	"ravi/schema/suggest"
)

func absentField() Rule {
	return Rule{
		ID:      "absent-field",
		Level:   schema.LevelError,
		Summary: "An expression reads a path that the topic never sends.",
		Reason: "A test on an absent path is false, even with `!=`, so such a filter never fires and never complains. " +
			"A reaction, for one, names a message and no chat: store what you need on the row when you ask, and find the row by the message id.",
		Bad: `routine "posts" {
  trigger "approve" {
    topic  = "ravi.inbound.reaction"
    filter = data.chatId == "reviewers"
    base   = base.posts
    where  = contains(row.msg_ids, data.targetMessageId)
    waive  = { missing-sweep = "People react again." }

    update "mark" { set = { status = "approved" } }
  }
}`,
		Good: `routine "posts" {
  trigger "approve" {
    topic = "ravi.inbound.reaction"
    base  = base.posts
    where = contains(row.msg_ids, data.targetMessageId)
    waive = { missing-sweep = "People react again." }

    update "mark" { set = { status = "approved" } }
  }
}`,
		checkJob: checkAbsentFields,
	}
}

func checkAbsentFields(c *checker, j *job) {
	for _, n := range j.nodes {
		if j.presenceOf(n) == absent {
			c.report(j.Job, c.node(j.Job, n), fmt.Sprintf("%s never sends %s.", j.payload.Pattern, pathOf(n.Expr)),
				sentences(j.payload.instead(n.Path), absentFieldAdvice(j.payload, n.Path)))
		}
		if field, found := j.changedRowField(n); found && j.base.Field(field) == nil {
			names := j.base.FieldNames()
			c.report(j.Job, c.node(j.Job, n), fmt.Sprintf("A change in base.%s never carries %s.", j.Base, pathOf(n.Expr)),
				sentences(suggest.DidYouMean(field, names), "Its fields are "+strings.Join(names, ", ")+"."))
		}
	}
}

// presenceOf says whether the job's events carry what a node reads.
func (j *job) presenceOf(n node) presence {
	if j.payload == nil || !isRef(n.Expr, "data") {
		return carried
	}
	direct := j.payload.presenceOf(n.Path)
	// The daemon's {{data.x}} reads inside a payload's own "data" key.
	if direct != carried && n.attribute == "message" && (j.payload.fields["data"] != nil || j.payload.parents["data"]) {
		return min(direct, j.payload.presenceOf(append([]string{"data"}, n.Path...)))
	}
	return direct
}

// changedRowField returns the field that a node reads from the change that woke a row trigger.
func (j *job) changedRowField(n node) (string, bool) {
	values := []string{"payload", "row", "values"}
	if !isRef(n.Expr, "data") || !j.IsRowTrigger() || j.base == nil || len(n.Path) <= len(values) || !overlaps(n.Path, values...) {
		return "", false
	}
	return n.Path[len(values)], true
}

func absentFieldAdvice(p *payload, path []string) string {
	switch {
	case !slices.Contains(p.Absent, strings.Join(path, ".")):
		return declareAdvice(p)
	case answerID(p.Pattern) != "":
		return "Keep the rest on a row when you ask, and find that row by data." + answerID(p.Pattern) + "."
	}
	return ""
}
