package engine

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"ravi/runtime/base"
	"ravi/runtime/store"
	"ravi/schema/expr"
)

// MaxDepth is the length at which a chain of runs that wake each other is cut.
const MaxDepth = 16

// start takes a queued run as far as it can go: into a wait, to an external
// step, or to its end.
func (t *Turn) start(job *Job, r *store.Run) {
	r.WaitsOn = ""
	if t.isRefused(job, r) || t.waitsForHold(r) || t.waitsForGroup(job, r) {
		return
	}
	if job.Table != nil && !t.readRows(job, r) {
		return
	}
	t.beginAttempt(job, r)
	t.startCooldown(job, r)
	// What did not finish is tried afresh, and may be gone from this revision.
	r.Steps = slices.DeleteFunc(r.Steps, func(s store.StepRecord) bool { return !s.Finished() && job.step(s.Label) == nil })
	if r.Shadow {
		t.shadow(job, r)
		return
	}
	if job.hasExternalStep() {
		t.claim(job, r)
	}
	t.proceed(job, r)
}

func (t *Turn) beginAttempt(job *Job, r *store.Run) {
	r.State, r.StartedAt, r.Forced = store.Running, t.Now, false
	r.Attempt++
	r.Project, r.Revision, r.Address = job.Project.Name(), job.Project.Revision.Number, job.Address
	t.state(job.ID).LastAttempt = t.Now
}

// isRefused ends a run that must not start on the job as it is now.
func (t *Turn) isRefused(job *Job, r *store.Run) bool {
	gone := slices.IndexFunc(r.Steps, func(s store.StepRecord) bool {
		return s.Tries > 0 && s.State == store.Succeeded && job.step(s.Label) == nil
	})
	switch late := t.Now.Sub(r.Cause.At); {
	case r.Attempt == 0 && job.Deadline > 0 && late > job.Deadline.Std():
		r.Count = 1
		t.endWithNote(job, r, store.Missed, fmt.Sprintf("it could not start within its deadline of %s", job.Deadline))
	case r.Cause.Depth >= MaxDepth:
		t.fail(job, r, fmt.Sprintf("a chain of %d runs woke each other: %s", MaxDepth, t.chain(r)), "")
	case gone >= 0 && !r.Forced:
		r.Parked = true
		t.fail(job, r, fmt.Sprintf("step %q was done, but the job no longer has it, so the rest may repeat it; go on with: ravi runs retry %s",
			r.Steps[gone].Label, r.ID), "")
	case job.Shadow && !r.Shadow && r.HadEffect():
		t.fail(job, r, "the run is half done, and its job is now in shadow mode", "")
	// The run has one row, a batch or none, and the job now takes another of the three.
	case job.Batch && r.Row != 0 || !job.Batch && (job.Table == nil) != (r.Row == 0) || !job.Batch && r.Rows != nil:
		t.giveUp(job, r, "the job no longer works on rows as it did when this was queued")
	default:
		if job.Shadow && !r.Shadow {
			r.Shadow, r.Identity = true, ""
		}
		return false
	}
	return true
}

// giveUp ends a run whose work has gone away. That is quiet only while it has done nothing.
func (t *Turn) giveUp(job *Job, r *store.Run, reason string) {
	if r.HadEffect() {
		t.fail(job, r, reason, "")
	} else {
		t.endWithNote(job, r, store.Skipped, reason)
	}
}

func (t *Turn) chain(r *store.Run) string {
	var names []string
	for ; r != nil && len(names) <= MaxDepth; r = t.tx.Run(r.Cause.Parent) {
		names = append(names, t.world.NameOf(r.Job).Address)
	}
	slices.Reverse(names)
	return strings.Join(names, " → ")
}

func (t *Turn) waitsForHold(r *store.Run) bool {
	if r.Row == 0 || r.Shadow || !t.isTaken(holdLock(r.Job, r.Row), r) {
		return false
	}
	t.waitForHold(r, r.Row)
	return true
}

// waitForHold gives up the run's group first: an unsettled run stops no other work.
func (t *Turn) waitForHold(r *store.Run, row store.RowID) {
	if group := groupLock(r); r.HasLocks && t.tx.Release(group, r.ID) {
		t.later(func() { t.wakeWaiters(group) })
	}
	t.waitFor(r, holdLock(r.Job, row), store.Held)
}

func (t *Turn) waitsForGroup(job *Job, r *store.Run) bool {
	if job.Grouping() == nil {
		return false
	}
	if t.isTaken(groupLock(r), r) {
		t.waitFor(r, groupLock(r), store.Blocked)
		return true
	}
	if until := t.groupCoolsUntil(job, r); t.Now.Before(until) {
		t.lock(r, groupLock(r), 0)
		r.WakeAt = until
		t.waitFor(r, "", store.Blocked)
		return true
	}
	return false
}

// waitsForClaim keeps the run's place at the head of its group.
func (t *Turn) waitsForClaim(job *Job, r *store.Run, row store.RowID) bool {
	if !t.isTaken(claimLock(row), r) {
		return false
	}
	if job.Grouping() != nil {
		t.lock(r, groupLock(r), 0)
	}
	t.waitFor(r, claimLock(row), store.Blocked)
	return true
}

// readRows reads what the run works on. It returns false when the run waits or has ended instead.
func (t *Turn) readRows(job *Job, r *store.Run) bool {
	if job.Batch {
		return t.readBatch(job, r)
	}
	if t.waitsForClaim(job, r, r.Row) {
		return false
	}
	row := t.tx.Row(r.Row)
	if row == nil || row.Base != job.Table.ID {
		t.giveUp(job, r, "the job now works on another base")
		return false
	}
	// After a step in doubt the run goes on from what it saw, so an edit meanwhile is a conflict.
	if !r.Seen.Exists() {
		r.Seen, r.RowVersion = job.Table.Read(row), row.Version
	}
	if r.HadEffect() {
		return true
	}
	scope := t.causeScope(job, r)
	scope.Row = job.Table.Read(row)
	switch holds, err := job.Where.Test(&scope); {
	case err != nil:
		t.fail(job, r, "where: "+err.Error(), "")
	case row.Archived():
		t.endWithNote(job, r, store.Skipped, "the row was archived")
	case !holds:
		t.endWithNote(job, r, store.Skipped, "the row no longer matches: "+job.Where.Why(&scope))
	default:
		r.Seen, r.RowVersion = scope.Row, row.Version
		return true
	}
	return false
}

// readBatch claims all the batch's rows or none. It leaves out those that an
// unsettled run of the job holds, which would otherwise stop all its work.
func (t *Turn) readBatch(job *Job, r *store.Run) bool {
	if !r.HadEffect() {
		found := job.Table.All(t.tx, base.Query{Where: job.Where, OrderBy: job.OrderBy, Scope: t.causeScope(job, r)})
		r.Rows, r.Count = nil, found.Read
		for _, match := range found.Matches {
			if r.Shadow || !t.isTaken(holdLock(r.Job, match.Row.ID), r) {
				r.Rows = append(r.Rows, match.Row.ID)
			}
		}
		switch {
		case len(r.Rows) > 0:
		case len(found.Matches) > 0:
			t.waitForHold(r, found.Matches[0].Row.ID)
			return false
		default:
			t.endWithNote(job, r, store.Skipped, "no row matches any more")
			return false
		}
	}
	return !slices.ContainsFunc(r.Rows, func(row store.RowID) bool { return t.waitsForClaim(job, r, row) })
}

// causeScope is what a run's where sees: its event, and the time of that or of its tick.
func (t *Turn) causeScope(job *Job, r *store.Run) expr.Scope {
	scope := expr.Scope{Now: r.Cause.At, Zone: job.Zone}
	if e := t.loadEvent(r.Event); e != nil {
		scope = e.scope(job)
	}
	if job.Where.Reads("run") {
		scope.Run = runValue(r, t.state(job.ID))
	}
	return scope
}

func runValue(r *store.Run, s *store.JobState) expr.Value {
	return expr.Object(
		expr.Member{Key: "id", Value: expr.Text(r.ID.String())},
		expr.Member{Key: "key", Value: expr.Text(KeyOf(r))},
		expr.Member{Key: "attempt", Value: expr.Int(int64(r.Attempt))},
		expr.Member{Key: "scheduled_at", Value: expr.Time(r.Cause.At)},
		expr.Member{Key: "last_success_at", Value: timeOrNull(s.LastSuccess)},
	)
}

func timeOrNull(at time.Time) expr.Value {
	if at.IsZero() {
		return expr.Null()
	}
	return expr.Time(at)
}

// KeyOf returns the identity of a run's work, as people see it.
func KeyOf(r *store.Run) string {
	switch {
	case r.Key != "":
		return r.Key
	case r.Identity != "":
		return r.Identity
	case r.Event != 0:
		return fmt.Sprintf("event:%d", r.Event)
	}
	return r.ID.String()
}
