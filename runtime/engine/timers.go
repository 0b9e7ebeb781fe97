package engine

import (
	"fmt"
	"time"

	"ravi/runtime/store"
	"ravi/schema/expr"
)

// LongestQueued is how long a run may be queued before that is worth an alert.
const LongestQueued = time.Hour

// advance acts on every timer that has run out.
func (t *Turn) advance() {
	for t.spend(1) {
		r := t.tx.DueRun(t.Now)
		if r == nil {
			break
		}
		t.wakeRun(r)
		t.settle()
	}
	t.budget = turnBudget
	for _, id := range t.tx.DueJobs(t.Now, turnBudget) {
		if !t.spend(1) {
			return
		}
		if job := t.world.Job(id); job != nil {
			t.wakeJob(job, t.state(id))
		} else {
			// Saving its state clears the timer.
			t.state(id)
		}
		t.settle()
	}
}

func (t *Turn) wakeRun(r *store.Run) {
	r.WakeAt = time.Time{}
	switch r.State {
	case store.Running:
		t.resume(r)
	case store.Unknown:
		r.WakeAt = t.Now.Add(reminderInterval)
		t.save(r)
		t.alert(t.jobOf(r), store.Alert{Kind: store.AlertUnknown, Run: r.ID,
			Error: fmt.Sprintf("still not settled since %s: %s", r.EndedAt.Format(time.RFC3339), r.Error)})
	default:
		t.makeReady(r)
	}
}

func (t *Turn) wakeJob(job *Job, s *store.JobState) {
	if t.due(s.CoolUntil) {
		s.CoolUntil = time.Time{}
		t.markReady(s)
	}
	t.scan(job, s)
	t.tick(job, s)
	t.watch(job, s)
	t.sendMergedAlerts(job, s)
}

// watch raises the alerts about what has not happened.
func (t *Turn) watch(job *Job, s *store.JobState) {
	late := func(format string, args ...any) {
		t.alert(job, store.Alert{Kind: store.AlertLate, Error: fmt.Sprintf(format, args...)})
	}
	if t.due(expectAt(job, s)) {
		s.ExpectAlertedAt = t.Now
		late("no run has ended well since %s, and one is expected every %s", s.ExpectFrom.In(job.Zone).Format(time.RFC3339), job.Expect)
	}
	if t.due(s.DeafAt) {
		s.DeafAt = time.Time{}
		if down := t.intake(job.Topic).Down; down != nil {
			late("no events on %s are being taken: %s", job.Topic, down.What)
		}
	}
	if t.due(s.QueueCheckAt) {
		// Runs that wait for an unsettled one are covered by its reminders.
		since := OldestQueued(t.tx, s.ID, store.Ready, store.Blocked)
		s.QueueCheckAt = time.Time{}
		switch {
		case s.Runs[store.Queued] == 0:
		case since.IsZero() || s.Paused || job.Disabled:
			s.QueueCheckAt = t.Now.Add(LongestQueued)
		case t.due(since.Add(LongestQueued)):
			s.QueueCheckAt = t.Now.Add(LongestQueued)
			late("a run has been queued for %s; %d wait in all", expr.FormatDuration(t.Now.Sub(since).Round(time.Minute)), s.Runs[store.Queued])
		default:
			s.QueueCheckAt = since.Add(LongestQueued)
		}
	}
}

// OldestQueued returns since when a job's first run that waits in one of these
// ways has been queued, or the zero time.
func OldestQueued(tx *store.Tx, job store.JobID, ways ...store.Waiting) (since time.Time) {
	for _, waiting := range ways {
		if r := tx.QueueHead(job, waiting); r != nil {
			since = earliest(since, r.QueuedAt)
		}
	}
	return since
}

// Overdue returns when the job's expect runs out, or the zero time.
func (j *Job) Overdue(s *store.JobState) time.Time {
	if j.Expect == 0 || j.Disabled || s.Paused {
		return time.Time{}
	}
	return s.ExpectFrom.Add(j.Expect.Std())
}

// expectAt is when to say, or say again, that a good run is overdue.
func expectAt(job *Job, s *store.JobState) time.Time {
	at := job.Overdue(s)
	if !at.IsZero() && s.ExpectAlertedAt.After(s.ExpectFrom) {
		return s.ExpectAlertedAt.Add(max(job.Expect.Std(), mergeWindow))
	}
	return at
}

func nextWake(job *Job, s *store.JobState) time.Time {
	if job == nil {
		return time.Time{}
	}
	at := earliest(expectAt(job, s), s.DeafAt)
	if !s.TickWaits {
		at = earliest(at, s.NextTick)
	}
	if s.Scan != nil {
		at = earliest(at, s.Scan.ResumeAt)
	}
	if s.Runs[store.Queued] > 0 {
		at = earliest(at, s.CoolUntil, s.QueueCheckAt)
	}
	for _, merging := range s.Alerts {
		if merging.Next != nil {
			at = earliest(at, merging.SentAt.Add(mergeWindow))
		}
	}
	return at
}
