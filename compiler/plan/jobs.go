package plan

import (
	"slices"

	"ravi/internal/phrase"
	"ravi/schema"
	"ravi/schema/expr"
)

func (d *differ) compareJobs() {
	block[schema.Job]{
		kind:    func(job *schema.Job) Kind { return Kind(job.Kind) },
		address: func(job *schema.Job) string { return job.Address },
		flatten: flattenJob,
		explain: d.explainJob,
	}.compareAll(d, d.old.Jobs, d.current.Jobs)
}

func flattenJob(job schema.Job) attributes {
	job.Address, job.Routine, job.Kind = "", "", ""
	job.Steps = each(job.Steps, func(step schema.Step) schema.Step {
		// An update of the job's own row does not name its base.
		if step.Update != nil && step.Update.Base == job.Base {
			step.Update = new(*step.Update)
			step.Update.Base = ""
		}
		return step
	})
	return flatten(job)
}

func (d *differ) explainJob(c *Change, old, job *schema.Job) bool {
	if (schema.Move{From: c.From}).IsTakeover() {
		c.note(NoteOrigin, Info, "Takes over an unmanaged job, with its history.")
	}
	if c.Action == Move {
		return true
	}
	d.noteDrift(c)
	if job == nil {
		d.noteDeletion(c)
		return true
	}
	if old == nil {
		old = new(schema.Job)
	} else {
		d.noteIdentity(c, old, job)
		noteLostSteps(c, old, job)
	}
	noteMode(c, old, job)
	noteWaivers(c, old.Waive, job.Waive)
	d.noteReach(c, old, job)
	d.noteShipment(c, old.Shipped, job.Shipped)
	d.noteRows(c, job)
	d.noteSchedule(c, old, job)
	d.noteDelivery(c, job)
	return true
}

func (d *differ) noteDrift(c *Change) {
	edit, edited := d.handEdits[c.Address]
	if !edited {
		return
	}
	c.Drift = true
	if c.Action == Create {
		c.note(NoteDrift, Caution, "Drift: brings back a job that was removed%s.", byWhom(edit.By, edit.At))
	} else {
		c.note(NoteDrift, Caution, "Drift: undoes an edit made outside the files%s.", byWhom(edit.By, edit.At))
	}
}

func (d *differ) noteDeletion(c *Change) {
	impact := d.Impact.Jobs[c.Address]
	if impact.QueuedRuns > 0 {
		c.note(NoteDeletes, Danger, "Cancels %s.", phrase.Count(impact.QueuedRuns, "queued run"))
	}
	if added := byWhom(impact.AddedBy, impact.AddedAt); added != "" {
		c.note(NoteOrigin, Info, "Added%s; %s on record.", added, phrase.Count(impact.FinishedRuns, "finished run"))
	}
}

// noteIdentity warns where work that is done would no longer be recognised.
// A count of zero does not rule that out: a run may end before the apply.
func (d *differ) noteIdentity(c *Change, old, job *schema.Job) {
	var cause string
	switch rekeyed := c.touches("idempotency_key"); {
	case rekeyed && job.IdempotencyKey == nil:
		cause = "the job leaves its key"
	case rekeyed && old.IdempotencyKey == nil:
		cause = "the job gains a key"
	case rekeyed:
		cause = "the key changes"
	case zoneName(old) != zoneName(job) && readsZone(job.IdempotencyKey):
		cause = "the key reads the date in another time zone"
	default:
		return
	}
	done := "what it has done"
	if runs := d.Impact.Jobs[c.Address].FinishedRuns; runs > 0 {
		done = "the work of " + phrase.Count(runs, "run")
	}
	c.note(NoteRepeats, Danger, "May repeat finished work: %s, so %s is no longer recognised.", cause, done)
}

func readsZone(key *expr.Expr) bool {
	for node := range key.Nodes() {
		if node.Op == expr.OpRef && node.Name == "today" || node.Op == expr.OpCall && node.Name == "formatdate" {
			return true
		}
	}
	return false
}

func noteLostSteps(c *Change, old, job *schema.Job) {
	var lost []string
	for _, step := range old.Steps {
		if step.External() && !slices.ContainsFunc(job.Steps, func(s schema.Step) bool { return s.Label == step.Label }) {
			lost = append(lost, step.Label)
		}
	}
	if lost != nil {
		c.note(NoteSteps, Info, "An unfinished run that is already past %s will wait for a person.", names(lost))
	}
}

func noteMode(c *Change, old, job *schema.Job) {
	switch {
	case job.Disabled && !old.Disabled && c.Action == Update:
		c.note(NoteMode, Caution, "Turns the job off: it starts no more runs.")
	case job.Disabled:
		c.note(NoteMode, Info, "The job is off: it starts no runs.")
	case old.Disabled:
		c.note(NoteMode, Caution, "Turns the job on.")
	}
	switch {
	case job.Shadow && !old.Shadow && c.Action == Update:
		c.note(NoteMode, Caution, "Goes into shadow mode: its steps are recorded, and no longer done.")
	case job.Shadow:
		c.note(NoteMode, Info, "In shadow mode: its steps are recorded, not done.")
	case old.Shadow:
		c.note(NoteMode, Caution, "Leaves shadow mode: its steps now have real effects.")
	}
}

func (d *differ) noteRows(c *Change, job *schema.Job) {
	matching := d.Impact.Jobs[c.Address].MatchingRows
	switch {
	case matching == nil:
	case *matching == 0:
		c.note(NoteRows, Info, "Matches no stored row of `%s` now.", job.Base)
	default:
		c.note(NoteRows, Caution, "Matches %s of `%s` now.", phrase.Count(*matching, "stored row"), job.Base)
	}
}
