package engine

import (
	"fmt"
	"strings"
	"time"

	"ravi/runtime/action"
	"ravi/runtime/store"
	"ravi/schema/expr"
)

const (
	cancelledByPerson = "a person cancelled it"
	reminderInterval  = 24 * time.Hour
)

// save writes a run, and keeps its job's counts and its lock's line in step with it.
func (t *Turn) save(r *store.Run) {
	s, was := t.state(r.Job), r.Saved
	t.tx.SaveRun(r)
	tally(s, was.State, was.Standing, -1)
	tally(s, r.State, r.Standing, +1)
	if was.WaitsOn != "" && was.Waiting == store.Ready && r.WaitsOn != was.WaitsOn {
		job := r.Job
		t.later(func() { t.wakeNextWaiter(was.WaitsOn, job) })
	}
	if r.State == store.Queued && s.QueueCheckAt.IsZero() {
		s.QueueCheckAt = t.Now.Add(LongestQueued)
	}
	if r.State == store.Queued && r.Waiting == store.Ready || was.State == store.Running && r.State != store.Running {
		t.markReady(s)
	}
	if was.State != r.State || r.Waiting == store.Held {
		s.TickWaits = false
	}
}

func tally(s *store.JobState, state store.RunState, standing store.Standing, by int64) {
	if state == "" {
		return
	}
	if s.Runs[state] += by; s.Runs[state] == 0 {
		delete(s.Runs, state)
	}
	if standing == store.Unsettled {
		s.Unsettled += by
	}
}

func (t *Turn) endWithNote(job *Job, r *store.Run, state store.RunState, note string) {
	r.Note = clip(note)
	t.end(job, r, state)
	if state == store.Missed {
		t.state(r.Job).Counters.Missed += r.Count
		t.alert(job, store.Alert{Kind: store.AlertMissed, Run: r.ID, Error: r.Note, Count: r.Count})
	}
}

func (t *Turn) failStep(job *Job, r *store.Run, record *store.StepRecord, reason, details string) {
	// A step in doubt stays so when what would settle it cannot even be evaluated.
	if record.State == store.Unknown {
		t.leaveToPerson(job, r, reason, details)
		return
	}
	record.State, record.EndedAt, record.Error = store.Failed, t.Now, clip(reason)
	t.fail(job, r, fmt.Sprintf("step %s: %s", record.Label, reason), details)
}

func (t *Turn) fail(job *Job, r *store.Run, reason, details string) {
	r.Error = clip(reason)
	switch {
	case r.Cancelling:
		t.endWithNote(job, r, store.Cancelled, cancelledByPerson)
		return
	case job.IsNotifier():
		t.redeliver(job, r)
		return
	}
	r.SweepsToSkip = 1<<r.Sweeps - 1
	r.Parked = r.Parked || r.Sweeps >= mostSweeps
	// The next attempt reads the row afresh, so an edit can mend it.
	r.Seen = expr.Value{}
	t.end(job, r, store.Failed)
	t.alert(job, store.Alert{Kind: store.AlertFailed, Run: r.ID, Error: r.Error, Details: details})
}

// end ends a run's attempt. job is nil for one that was removed.
func (t *Turn) end(job *Job, r *store.Run, state store.RunState) {
	hadLocks := r.HasLocks
	r.State, r.EndedAt, r.Runner = state, t.Now, ""
	r.Waiting, r.WaitsOn, r.WakeAt, r.Standing = store.Ready, "", time.Time{}, store.Closed
	t.unlock(r)

	isHalfDone := state == store.Unknown || state == store.Failed && r.HadEffect() && len(rowsOf(r)) > 0
	switch {
	case r.Shadow:
	case isHalfDone || state == store.Failed && r.Parked:
		r.Standing = store.Unsettled
	case state == store.Failed && r.Row != 0 && !r.Unplaced:
		r.Standing = store.Unfinished
	}
	if isHalfDone {
		for _, row := range rowsOf(r) {
			t.lock(r, holdLock(r.Job, row), 0)
		}
	}
	if state == store.Unknown {
		r.WakeAt = t.Now.Add(reminderInterval)
	}
	if !isBad(state) {
		dropResults(r)
	}
	t.save(r)
	if hadLocks && len(rowsOf(r)) > 0 {
		id := r.ID
		t.later(func() { t.rematchEarly(id, isHalfDone) })
	}
	t.noteOutcome(job, r)
}

// dropResults frees what only a retry would read. A cancelled run may still be retried.
func dropResults(r *store.Run) {
	r.Seen = expr.Value{}
	if r.State == store.Cancelled {
		return
	}
	for i := range r.Steps {
		record := &r.Steps[i]
		record.Output = action.Output{Code: record.Output.Code}
		if record.Result.Get("ids").Exists() {
			record.Result = expr.Object(expr.Member{Key: "count", Value: record.Result.Get("count")})
		}
	}
}

func isBad(state store.RunState) bool  { return state == store.Failed || state == store.Unknown }
func isGood(state store.RunState) bool { return state == store.Succeeded || state == store.Empty }

func (t *Turn) noteOutcome(job *Job, r *store.Run) {
	s := t.state(r.Job)
	t.effects.Ended = append(t.effects.Ended, Ending{Job: t.world.NameOf(r.Job).Address, Run: r})
	switch {
	case r.State == store.Cancelled:
		s.Counters.Cancelled++
		if s.LastRun == r.ID {
			s.LastOutcome, s.LastError = r.State, ""
		}
	case isBad(r.State):
		s.LastOutcome, s.LastRun, s.LastError = r.State, r.ID, r.Error
	case isGood(r.State):
		s.LastOutcome, s.LastRun, s.LastError = r.State, r.ID, ""
		// From the start, so that a job which looks at "since then" misses nothing.
		s.LastSuccess, s.ExpectFrom = r.StartedAt, t.Now
		t.recover(job, s)
		if job != nil && job.DeleteAfterRun && !r.Shadow {
			t.spent = append(t.spent, job.ID)
		}
	}
}

// clip bounds a message that may quote outside text.
func clip(text string) string {
	const longest = 2000
	if len(text) > longest {
		text = text[:longest] + "…"
	}
	return strings.ToValidUTF8(text, "")
}
