package engine

import (
	"time"

	"ravi/runtime/store"
)

// adopt carries a job's state over to its new definition. old is nil for a new job.
func (t *Turn) adopt(old, job *Job, author string) {
	if old != nil && old.Equal(job.Job) {
		return
	}
	s := t.state(job.ID)
	s.ChangedAt = t.Now
	if old == nil {
		s.AddedBy, s.AddedAt = author, t.Now
	}
	if old == nil || old.Disabled {
		s.ExpectFrom = t.Now
	}
	if old == nil || !startsAlike(old, job) {
		if old != nil {
			t.stopStarting(old, s)
		}
		s.Since = t.Now
		s.NextTick = t.nextTick(job, s, t.Now)
		if job.Topic != "" {
			s.SeenFrom, s.Heard = t.intake(job.Topic).Seen, 0
		}
	}
	if old != nil && s.Scan != nil && (job.Disabled || old.Base != job.Base) {
		s.Scan = nil
	}
	s.TickWaits = false
	t.markReady(s)
}

// startsAlike reports whether two definitions hear the same topic or keep the same schedule.
func startsAlike(a, b *Job) bool {
	return a.IsScheduled() == b.IsScheduled() && a.Disabled == b.Disabled && a.Topic == b.Topic &&
		a.Schedule == b.Schedule && a.Every == b.Every && a.At.Equal(b.At) && (a.Schedule == "" || a.Timezone == b.Timezone)
}

// stopStarting closes the account of a topic or schedule that the job leaves.
func (t *Turn) stopStarting(old *Job, s *store.JobState) {
	if s.Paused {
		t.skipPausedTicks(old, s)
	}
	t.missOwed(old, s, "were owed when the schedule changed")
	if old.Topic != "" {
		s.Counters.Filtered = old.Filtered(s, t.intake(old.Topic))
	}
	s.NextTick, s.DeafAt = time.Time{}, time.Time{}
}

// Filtered counts the events that the job's filter has turned away.
func (j *Job) Filtered(s *store.JobState, intake *store.Intake) int64 {
	if j.Topic == "" || j.Disabled || intake == nil {
		return s.Counters.Filtered
	}
	return s.Counters.Filtered + intake.Seen - s.SeenFrom - s.Heard
}

// retire cancels the queue of a job that was removed. What is going ends by
// itself, and what is unsettled stays.
func (t *Turn) retire(old *Job) {
	s := t.state(old.ID)
	s.NextTick = time.Time{}
	t.stopStarting(old, s)
	s.Scan, s.ReadySince = nil, time.Time{}
	// A queue may hold millions, so only the first are reported one by one.
	most := len(t.effects.Ended) + turnBudget
	if queued := s.Runs[store.Queued]; queued > turnBudget {
		t.warn("%s was removed, and its %d queued runs are cancelled", old.Address, queued)
	}
	for _, waiting := range []store.Waiting{store.Ready, store.Blocked, store.Held} {
		for r := t.tx.QueueHead(old.ID, waiting); r != nil; r = t.tx.QueueHead(old.ID, waiting) {
			t.endWithNote(old, r, store.Cancelled, "its job was removed")
			t.effects.Ended = t.effects.Ended[:min(len(t.effects.Ended), most)]
		}
	}
}
