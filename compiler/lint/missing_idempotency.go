package lint

import (
	"fmt"
	"slices"

	"ravi/schema"
)

func missingIdempotency() Rule {
	return Rule{
		ID:      "missing-idempotency",
		Level:   schema.LevelWarning,
		Summary: "An external step can repeat for one piece of work.",
		Reason: "A sender retries, a person edits the row, a sweep comes round: each starts a new run, unless the job can tell that the work is done. " +
			"An `idempotency_key`, an `update` of a field that `where` reads, or an earlier `insert` that a unique field guards all tell it. " +
			"A step that is `idempotent`, and a prompt that a sweep repeats, need none of them.",
		Bad: `routine "posts" {
  cron "publish" {
    every = "15m"
    base  = base.posts
    where = row.status == "approved"

    http "post" {
      url  = "https://cms.example.com/posts"
      body = { title = row.title }
    }
  }
}`,
		Good: `routine "posts" {
  cron "publish" {
    every = "15m"
    base  = base.posts
    where = row.status == "approved"

    http "post" {
      url  = "https://cms.example.com/posts"
      body = { title = row.title }
    }
    update "done" { set = { status = "published" } }
  }
}`,
		checkJob: checkIdempotency,
	}
}

func checkIdempotency(c *checker, j *job) {
	isPerRow := j.Base != "" && !j.Batch
	if j.Kind != schema.Trigger && !isPerRow || !j.At.IsZero() || j.IdempotencyKey != nil || marksItsRow(j.Job) {
		return
	}
	isSwept := j.Kind == schema.Sweep || len(c.sweeps[j.Address]) > 0 || slices.ContainsFunc(c.broken[j.Routine], c.mayBeSweep)
	for i := range j.Steps {
		step := &j.Steps[i]
		if c.claimsOnce(j, step) {
			return
		}
		if !step.External() || step.SafeToRepeat() || step.Prompt != nil && isSwept {
			continue
		}
		occasion, fix := "an event that is sent twice", "Set idempotency_key to what identifies the work in data"
		if isPerRow {
			occasion, fix = "the same row", "End with an update of a field that where reads, or set idempotency_key = row.id"
		}
		c.report(j.Job, c.header(j.Address), fmt.Sprintf("The step %s %q can run again for %s.", step.Kind(), step.Label, occasion),
			fix+". If repeating it does no harm, set idempotent = true on the step.")
		return
	}
}

// marksItsRow reports whether a step changes what the job's where reads.
func marksItsRow(j *schema.Job) bool {
	return slices.ContainsFunc(j.Steps, func(step schema.Step) bool {
		update := step.Update
		if update == nil || update.Base != j.Base {
			return false
		}
		for ref := range j.Where.Refs("row") {
			if len(ref.Path) == 0 || ref.Path[0] == "version" || ref.Path[0] == "updated_at" || writesField(update, ref.Path[0]) {
				return true
			}
		}
		return update.Archive != nil
	})
}

func writesField(update *schema.Update, field string) bool {
	return update.Set[field] != nil || update.Append[field] != nil || update.Decide != nil && update.Decide.Field == field
}

// claimsOnce reports whether a step is an insert that lets only the first run
// for a piece of work go on.
func (c *checker) claimsOnce(j *job, step *schema.Step) bool {
	if step.Insert == nil || !hasUniqueField(c.manifest.Base(step.Insert.Base)) {
		return false
	}
	switch step.Insert.OnConflict {
	case schema.ConflictUpdate:
		return false
	case schema.ConflictIgnore:
		return slices.ContainsFunc(j.nodes, func(n node) bool {
			return n.attribute == "when" && isRef(n.Expr, "step") && overlaps(n.Path, step.Label)
		})
	}
	return true
}

func hasUniqueField(base *schema.Base) bool {
	return base != nil && slices.ContainsFunc(base.Fields, func(field schema.Field) bool { return field.Unique })
}
