package engine

import (
	"time"

	"ravi/runtime/store"
)

// mostSweeps is how many attempts sweeps make at failed work before they park it.
const mostSweeps = 5

// isKnown reports whether an earlier run stands for the work that r is a draft
// of. It sets a failed one going again where new work calls for that.
func (t *Turn) isKnown(w work, r *store.Run) bool {
	var earlier *store.Run
	if r.Identity != "" {
		earlier = t.tx.RunByIdentity(r.Job, r.Identity)
	}
	known := t.standsFor(earlier, w, r)
	if r.Shadow || known && w.cause.Kind != store.BySweep {
		return known
	}
	resumed := false
	for _, holder := range t.failedHolders(w) {
		if earlier == nil || holder.ID != earlier.ID {
			t.tryAgain(holder, w, nil)
			resumed = true
		}
	}
	if known || w.row == nil {
		return known
	}
	if resumed && r.Key == "" && w.cause.Kind == store.BySweep {
		return true
	}
	return t.isOnRow(w, r)
}

// standsFor is the table of what to do with work whose identity is known.
func (t *Turn) standsFor(earlier *store.Run, w work, r *store.Run) bool {
	switch {
	case earlier == nil:
		isUsedUp := r.Key != "" && t.tx.KeptKey(r.Job, r.Identity) != ""
		if isUsedUp {
			t.conclude(w, store.Duplicate, 0)
		}
		return isUsedUp
	case earlier.State == store.Succeeded:
		if w.repeat && r.Key == "" && !t.Now.Before(earlier.QuietUntil) {
			return false
		}
	case earlier.State == store.Failed:
		if isRedelivery := !w.repeat && earlier.Origin == r.Origin && w.origin != ""; !isRedelivery {
			t.tryAgain(earlier, w, r)
			return true
		}
	case earlier.Standing == store.Closed && !earlier.TriedExternal():
		return false
	}
	t.conclude(w, store.Duplicate, earlier.ID)
	return true
}

// failedHolders returns the job's failed, half-done runs that hold the work's rows.
func (t *Turn) failedHolders(w work) []*store.Run {
	if t.state(w.job.ID).Unsettled == 0 {
		return nil
	}
	var holders []*store.Run
	seen := map[store.RunID]bool{0: true}
	consider := func(row *store.Row) {
		if id := t.tx.Holder(holdLock(w.job.ID, row.ID)); !seen[id] {
			seen[id] = true
			if holder := t.tx.Run(id); holder != nil && holder.State == store.Failed {
				holders = append(holders, holder)
			}
		}
	}
	if w.row != nil {
		consider(w.row)
	}
	for _, match := range w.batch {
		consider(match.Row)
	}
	return holders
}

// isOnRow reports whether the job's unfinished run on the same row stands for
// the work. Only what comes back on a schedule is ever absorbed this way.
func (t *Turn) isOnRow(w work, r *store.Run) bool {
	open := t.tx.OpenRun(r.Job, r.Row)
	if open == nil {
		return false
	}
	isSweep := r.Key == "" && w.cause.Kind == store.BySweep
	switch {
	case open.State == store.Failed && isSweep:
		t.tryAgain(open, w, r)
		return true
	case open.State == store.Failed && !open.HadEffect():
		// Nothing was done, so the new run takes its place.
		open.Standing, open.Parked = store.Closed, false
		t.save(open)
	case isSweep:
		t.conclude(w, store.Duplicate, open.ID)
		return true
	case r.Key == "" && w.cause.Kind == store.ByTick && t.tx.HasQueuedRun(r.Job, r.Row, open.ID):
		t.state(r.Job).Counters.Missed++
		return true
	}
	return false
}

// tryAgain queues a new attempt of a failed run, unless it is a sweep's turn to
// wait. A run that has done nothing yet takes over what draft, if any, came with.
func (t *Turn) tryAgain(r *store.Run, w work, draft *store.Run) {
	s := t.state(r.Job)
	isEdited := w.row != nil && w.row.ID == r.Row && w.row.Version != r.RowVersion
	if w.cause.Kind != store.BySweep || isEdited || s.ChangedAt.After(r.EndedAt) {
		r.Sweeps, r.SweepsToSkip, r.Parked = 0, 0, false
	}
	if w.cause.Kind == store.BySweep {
		if r.Parked || r.SweepsToSkip > 0 {
			r.SweepsToSkip = max(0, r.SweepsToSkip-1)
			t.conclude(w, store.Duplicate, r.ID)
			t.save(r)
			return
		}
		r.Sweeps++
	}
	if draft != nil && !r.HadEffect() {
		r.Row, r.Group, r.Origin = draft.Row, draft.Group, draft.Origin
		if w.event != nil || r.Event == 0 {
			r.Event, r.Cause = draft.Event, draft.Cause
		}
	}
	t.conclude(w, store.Resumed, r.ID)
	t.requeue(r)
}

// requeue lets an ended run go on from the step that did not finish.
func (t *Turn) requeue(r *store.Run) {
	r.State, r.Standing, r.QueuedAt = store.Queued, store.Unfinished, t.Now
	r.EndedAt, r.WakeAt, r.Error, r.Note, r.Cancelling = time.Time{}, time.Time{}, "", "", false
	renewRetries(r)
	t.save(r)
}

// renewRetries lets a new attempt try the unfinished step as often as the first could.
func renewRetries(r *store.Run) {
	if step := r.Unfinished(); step != nil {
		step.Failures, step.Doubts, step.Interruptions = 0, 0, 0
	}
}
