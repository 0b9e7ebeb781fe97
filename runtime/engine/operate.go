package engine

import (
	"ravi/runtime/store"
	"ravi/schema/fault"
)

// FindRun returns the run with an id, as a person writes it.
func FindRun(tx *store.Tx, id string) (*store.Run, error) {
	if r := tx.Run(store.ParseRunID(id)); r != nil {
		return r, nil
	}
	return nil, fault.New(fault.RunNotFound, "there is no run %q", id).Try("List them with: ravi runs list")
}

func wrongState(r *store.Run, rule string) *fault.Error {
	return fault.New(fault.Conflict, "%s is %s: %s", r.ID, r.State, rule)
}

// CanRetry says why a run cannot be retried, or returns nil.
func (w *World) CanRetry(tx *store.Tx, r *store.Run) error {
	step := r.Unfinished()
	switch job := w.Job(r.Job); {
	case step != nil && step.State == store.Unknown && r.State != store.Running:
		return wrongState(r, "its step may have had its effect").Try("Check, then: ravi runs resolve " + r.ID.String() + " --done | --absent")
	case r.State != store.Failed && r.State != store.Cancelled && r.State != store.Missed:
		return wrongState(r, "only a failed, cancelled or missed run can be retried")
	case job == nil:
		return wrongState(r, "its job was removed")
	case r.Event != 0 && tx.Event(r.Event) == nil:
		return wrongState(r, "its event was pruned")
	case r.Event == 0 && (r.Unplaced || job.Repeats() || job.Table != nil && !job.Batch && r.Row == 0):
		return wrongState(r, "it stands for a tick, not for one piece of work").Try("Run the job now with: ravi cron run " + job.Address)
	}
	return checkLatest(tx, r)
}

func checkLatest(tx *store.Tx, r *store.Run) error {
	if latest := tx.RunByIdentity(r.Job, r.Identity); latest != nil && latest.ID != r.ID {
		return wrongState(r, "the same work has a later run, "+latest.ID.String())
	}
	return nil
}

// Retry gives a run a new attempt, from the step that did not finish.
func (t *Turn) Retry(r *store.Run) error {
	if err := t.world.CanRetry(t.tx, r); err != nil {
		return err
	}
	if r.Unplaced {
		return t.placeAgain(r)
	}
	t.force(r)
	return nil
}

func (t *Turn) force(r *store.Run) {
	r.Forced, r.Parked, r.Sweeps, r.SweepsToSkip, r.Cause.Depth = true, false, 0, 0, 0
	t.requeue(r)
}

// placeAgain offers the event of a run whose filter, where or key broke to its job as it is now.
func (t *Turn) placeAgain(r *store.Run) error {
	job, e := t.world.Job(r.Job), t.loadEvent(r.Event)
	if e == nil {
		return wrongState(r, "its event was pruned")
	}
	w := eventWork(job, e)
	holds, err := job.Filter.Test(&w.scope)
	if err != nil {
		return wrongState(r, "the filter still breaks on its event: "+err.Error())
	}
	r.Identity = ""
	t.endWithNote(job, r, store.Skipped, "its event was matched again")
	if s := t.state(job.ID); s.LastRun == r.ID {
		s.LastOutcome, s.LastError = r.State, ""
	}
	switch row := t.tx.Row(r.Row); {
	case !holds:
	case row != nil && job.Table != nil && !job.Batch:
		w.row, w.scope.Row, w.origin = row, job.Table.Read(row), rowIdentity(row)
		t.admit(w)
	default:
		t.admitOverRows(w)
	}
	return nil
}

// CanResolve says why a run has nothing to resolve, or returns nil.
func CanResolve(tx *store.Tx, r *store.Run) error {
	step := r.Unfinished()
	if step == nil || step.State != store.Unknown || r.State != store.Unknown && r.State != store.Cancelled {
		return wrongState(r, "only a run with a step in doubt can be resolved")
	}
	return checkLatest(tx, r)
}

// Resolve takes a person's word on a step in doubt: it was done, with this
// output, or it was not. The run goes on from there.
func (t *Turn) Resolve(r *store.Run, done bool, output []byte) error {
	if err := CanResolve(t.tx, r); err != nil {
		return err
	}
	if step := r.Unfinished(); done {
		markDone(step, settledOutput(step.Kind, output), t.Now)
	} else {
		step.State, step.Receipt, step.Verifying = store.Failed, "", false
	}
	if t.world.Job(r.Job) == nil {
		t.endWithNote(nil, r, store.Cancelled, "it was resolved after its job was removed")
		return nil
	}
	t.force(r)
	return nil
}

// CanCancel says why a run cannot be cancelled, or returns nil.
func CanCancel(r *store.Run) error {
	if r.Standing == store.Closed && r.State != store.Failed {
		return wrongState(r, "it is over")
	}
	return nil
}

// Cancel gives a run up. One with a step going ends once its processes have.
func (t *Turn) Cancel(r *store.Run) error {
	if err := CanCancel(r); err != nil {
		return err
	}
	if r.Runner == "" {
		t.endWithNote(t.world.Job(r.Job), r, store.Cancelled, cancelledByPerson)
		return nil
	}
	r.Cancelling = true
	t.tx.Control.Kills++
	t.save(r)
	t.effects.Kill = append(t.effects.Kill, r.ID)
	return nil
}

// SetPaused pauses or resumes a job, and reports whether that changed anything.
func (t *Turn) SetPaused(job *Job, paused bool) bool {
	s := t.state(job.ID)
	if s.Paused == paused {
		return false
	}
	if s.Paused = paused; paused {
		t.missOwed(job, s, "were owed when the job was paused")
		s.NextTick, s.TickWaits, s.PausedAt = t.nextTick(job, s, t.Now), false, t.Now
		return true
	}
	t.skipPausedTicks(job, s)
	s.ResumedAt, s.ExpectFrom = t.Now, t.Now
	t.markReady(s)
	return true
}

func (t *Turn) missOwed(job *Job, s *store.JobState, why string) {
	count, _ := t.owed(job, s, 0)
	t.miss(job, s, count, why)
}

// RunNow starts a cron or a sweep outside its schedule.
func (t *Turn) RunNow(job *Job, by string) error {
	s := t.state(job.ID)
	if err := checkActive(job, s); err != nil {
		return err
	}
	if s.Scan != nil {
		return fault.New(fault.Conflict, "%s is still reading rows for its last tick", job.Address)
	}
	t.fire(job, s, store.Cause{Kind: store.ByPerson, What: by, At: t.Now})
	return nil
}

func checkActive(job *Job, s *store.JobState) error {
	if s.Paused || job.Disabled {
		return fault.New(fault.Conflict, "%s is disabled, and starts nothing", job.Address).Try("Enable it first.")
	}
	return nil
}
