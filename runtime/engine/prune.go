package engine

import (
	"time"

	"ravi/runtime/store"
)

const (
	// Events that started no work are kept to be explained and replayed, within these bounds.
	spareEventAge   = 7 * 24 * time.Hour
	spareEventBytes = 256 << 20

	pruneInterval = time.Minute
	prunePage     = 2000
	// leastKeyAge is how long the Ravi daemon keeps the key of a row write.
	leastKeyAge = 24 * time.Hour
)

// prune deletes a page of what has outlived its use.
func (t *Turn) prune() {
	if t.Retain == 0 {
		return
	}
	control := &t.tx.Control
	if control.SpareBytes > spareEventBytes {
		t.tx.PruneSpareEvents(time.Time{}, spareEventBytes, prunePage)
	}
	if !control.PruneAt.After(t.Now) {
		before := t.Now.Add(-t.Retain)
		pruned := max(
			t.pruneRuns(before),
			int(t.tx.PruneEvents(before, prunePage)),
			int(t.tx.PruneActs(before, prunePage)),
			t.tx.PruneSpareEvents(t.Now.Add(-min(t.Retain, spareEventAge)), spareEventBytes, prunePage),
		)
		t.tx.PruneMarks(t.Now, t.Now.Add(-max(t.Retain, leastKeyAge)))
		control.PruneAt, t.effects.Tidy = t.Now.Add(min(pruneInterval, t.Retain)), true
		if pruned >= prunePage {
			control.PruneAt = t.Now
		}
	}
	t.wakeAt(control.PruneAt)
}

func (t *Turn) pruneRuns(before time.Time) (pruned int) {
	// A run that was queued long ago may have ended only lately.
	for kept := 0; pruned < prunePage; {
		page := t.tx.OldRuns(before, prunePage, kept)
		for _, r := range page {
			if r.EndedAt.After(before) {
				kept++
				continue
			}
			if usesUpKey(r) {
				t.tx.KeepKey(r.Job, r.Identity, r.State)
			}
			t.tx.DeleteRun(r)
			tally(t.state(r.Job), r.State, r.Standing, -1)
			pruned++
		}
		if len(page) < prunePage {
			break
		}
	}
	return pruned
}

// usesUpKey reports whether the work under a run's explicit key must never run again.
func usesUpKey(r *store.Run) bool {
	switch {
	case r.Key == "" || r.Shadow:
		return false
	case r.State == store.Failed:
		return r.HadEffect()
	}
	return r.State == store.Succeeded || r.TriedExternal()
}
