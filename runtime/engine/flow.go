package engine

import (
	"time"

	"ravi/runtime/store"
	"ravi/schema"
)

// longestDebounce is how many quiet periods a stream of events can put a run off for.
const longestDebounce = 10

// keepsLatest reports whether new work takes the place of work that has yet to start.
func (w work) keepsLatest() bool {
	if w.job.Batch && w.job.IdempotencyKey == nil && w.cause.Kind != store.ByEvent {
		// The batch reads its rows when it starts, so one waiting run does for all.
		return true
	}
	isEvent := w.cause.Kind == store.ByEvent || w.cause.Kind == store.ByRow
	return isEvent && (w.job.Debounce > 0 || w.job.Cooldown > 0 && w.job.OnCooldown == schema.CooldownLatest)
}

// passesFlow applies debounce, and the cooldowns that drop or merge. It returns
// false when the draft r needs no run of its own.
func (t *Turn) passesFlow(w work, r *store.Run) bool {
	job := w.job
	if job.Cooldown > 0 && job.OnCooldown == schema.CooldownDrop && w.event != nil && !w.event.accepted[groupLock(r)] {
		if t.isWithin("accepted:"+groupLock(r), w.cause.At, job.Cooldown.Std()) {
			t.conclude(w, store.Dropped, 0)
			return false
		}
		w.event.accept(groupLock(r))
	}
	if !w.keepsLatest() {
		return true
	}
	if job.Debounce > 0 && w.event != nil {
		r.Waiting, r.WakeAt = store.Blocked, t.Now.Add(job.Debounce.Std())
	}
	waiting := t.tx.Run(t.tx.Holder(slotLock(r)))
	if waiting == nil || waiting.State != store.Queued || waiting.Attempt > 0 {
		return true
	}
	waiting.Identity, waiting.Key, waiting.Origin = r.Identity, r.Key, r.Origin
	waiting.Event, waiting.Cause, waiting.RowVersion = r.Event, r.Cause, r.RowVersion
	if !r.WakeAt.IsZero() && waiting.WaitsOn == "" {
		waiting.Waiting = store.Blocked
		waiting.WakeAt = earliest(r.WakeAt, waiting.QueuedAt.Add(longestDebounce*job.Debounce.Std()))
	}
	t.conclude(w, store.Merged, waiting.ID)
	t.save(waiting)
	return false
}

// accept lets the event's other rows follow its first past a cooldown that drops.
func (e *event) accept(group string) {
	if e.accepted == nil {
		e.accepted = map[string]bool{}
	}
	e.accepted[group] = true
}

// takeSlot makes a new run the one that later work merges into.
func (t *Turn) takeSlot(w work, r *store.Run) {
	if w.keepsLatest() {
		t.lock(r, slotLock(r), 0)
	}
}

// groupCoolsUntil returns when a group's cooldown ends. A job with no groups
// has its cooldown in its state, which holds back its whole queue.
func (t *Turn) groupCoolsUntil(job *Job, r *store.Run) time.Time {
	if job.Cooldown == 0 || job.Grouping() == nil {
		return time.Time{}
	}
	return t.tx.Mark("started:" + groupLock(r)).Add(job.Cooldown.Std())
}

func (t *Turn) startCooldown(job *Job, r *store.Run) {
	until := t.Now.Add(job.Cooldown.Std())
	switch {
	case job.Cooldown == 0:
	case job.Grouping() == nil:
		t.state(job.ID).CoolUntil = until
	default:
		t.tx.SetMark("started:"+groupLock(r), t.Now, until)
	}
}
