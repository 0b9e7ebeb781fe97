package engine

import (
	"fmt"
	"time"

	"ravi/internal/phrase"
	"ravi/runtime/store"
	"ravi/schema"
	"ravi/schema/expr"
	"ravi/schema/schedule"
)

const (
	// MostOwed is how many past ticks catch_up = "all" runs.
	MostOwed = 1000
	// onTime is how late a tick may be and still run under catch_up = "none".
	onTime = 30 * time.Second
)

// IsScheduled reports whether the job has ticks.
func (j *Job) IsScheduled() bool { return j.Kind == schema.Cron || j.Kind == schema.Sweep }

// Ticks returns a scheduled job's schedule.
func (j *Job) Ticks(s *store.JobState) (schedule.Schedule, error) { return schedule.Of(j.Job, s.Since) }

// nextTick returns the job's first tick after a time, or the zero time.
func (t *Turn) nextTick(job *Job, s *store.JobState, after time.Time) time.Time {
	if !job.IsScheduled() || job.Disabled {
		return time.Time{}
	}
	ticks, err := job.Ticks(s)
	if err != nil {
		t.tx.Spoil(err)
		return time.Time{}
	}
	if next, found := ticks.Next(after); found {
		return next.UTC()
	}
	return time.Time{}
}

// owed counts the ticks that are due, and returns the last keep of them.
func (t *Turn) owed(job *Job, s *store.JobState, keep int) (int64, []time.Time) {
	if !t.due(s.NextTick) {
		return 0, nil
	}
	ticks, err := job.Ticks(s)
	if err != nil {
		t.tx.Spoil(err)
		return 0, nil
	}
	return ticks.Between(s.NextTick.Add(-time.Nanosecond), t.Now, keep)
}

// tick fires what the job owes, as its catch_up says.
func (t *Turn) tick(job *Job, s *store.JobState) {
	if !t.due(s.NextTick) {
		return
	}
	if s.Paused {
		t.skipPausedTicks(job, s)
		return
	}
	isBusy := t.isBusy(job, s)
	if isBusy && job.CatchUp != schema.CatchUpNone {
		s.TickWaits = true
		return
	}
	keep := 1
	if job.CatchUp == schema.CatchUpAll {
		keep = MostOwed
	}
	count, kept := t.owed(job, s, keep)
	if len(kept) > 0 && job.CatchUp == schema.CatchUpNone && (isBusy || kept[0].Before(t.UpSince) || t.Now.Sub(kept[0]) > onTime) {
		kept = nil
	}
	t.miss(job, s, count-int64(len(kept)), "could not start on time")
	if len(kept) == 0 {
		s.NextTick = t.nextTick(job, s, t.Now)
		return
	}
	s.NextTick = t.nextTick(job, s, kept[0])
	t.fire(job, s, store.Cause{Kind: store.ByTick, At: kept[0].UTC()})
}

func (t *Turn) skipPausedTicks(job *Job, s *store.JobState) {
	count, _ := t.owed(job, s, 0)
	s.Counters.Paused += count
	s.NextTick, s.TickWaits = t.nextTick(job, s, t.Now), false
}

// miss records ticks that were given up, from the job's next one on.
func (t *Turn) miss(job *Job, s *store.JobState, count int64, why string) {
	if count > 0 {
		note := fmt.Sprintf("%s from %s on %s", phrase.Count(count, "tick"), s.NextTick.In(job.Zone).Format(time.RFC3339), why)
		t.record(job, store.Cause{Kind: store.ByTick, At: s.NextTick}, store.Missed, count, note)
	}
}

// isBusy reports whether a tick could not start now. Work that waits for an
// unsettled run does not count, or it would stop the schedule.
func (t *Turn) isBusy(job *Job, s *store.JobState) bool {
	return s.Scan != nil || s.Runs[store.Running] >= int64(job.Limit()) || t.hasLiveQueue(s)
}

func (t *Turn) hasLiveQueue(s *store.JobState) bool {
	return s.Runs[store.Queued] > 0 && (t.tx.QueueHead(s.ID, store.Ready) != nil || t.tx.QueueHead(s.ID, store.Blocked) != nil)
}

// fire starts the work of a tick, or of a person who asks for one.
func (t *Turn) fire(job *Job, s *store.JobState, cause store.Cause) {
	if job.Table == nil && !job.Repeats() {
		t.admit(tickWork(job, job, cause))
		return
	}
	s.Scan = &store.Scan{Cause: cause, MovedAt: t.Now, ResumeAt: t.Now}
	t.scan(job, s)
}

// tickWork is the work that a tick of job gives to target: itself, or a trigger that it repeats.
func tickWork(job, target *Job, cause store.Cause) work {
	w := work{job: target, cause: cause, repeat: job != target, direct: true, scope: expr.Scope{Now: cause.At, Zone: target.Zone}}
	if cause.Kind == store.ByTick {
		w.origin = tickIdentity(cause.At)
	}
	if job.Kind == schema.Sweep {
		w.cause.Kind, w.cause.What = store.BySweep, job.Address
	}
	return w
}
