package engine

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"ravi/runtime/store"
)

// reserveShare is the part of the workers that only jobs with nothing going may
// take, so that one job's flood of slow steps leaves the others on time.
const reserveShare = 8

func (t *Turn) markReady(s *store.JobState) {
	if job := t.world.Job(s.ID); job != nil && s.Runs[store.Queued] > 0 {
		s.NeedsWorker = job.needsWorker()
		if s.ReadySince.IsZero() {
			s.ReadySince = t.Now
		}
		t.ready[s.ID] = s
	}
}

// dispatch starts queued runs in rounds of one for each job, the job with the
// fewest going first.
func (t *Turn) dispatch() {
	waiting := t.tx.ReadyJobs(false, turnBudget)
	isCutShort := false
	if free := t.Workers - t.Busy; free > 0 {
		// Up to Workers of them may be kept from the reserve.
		forWorkers := t.tx.ReadyJobs(true, t.Workers+free)
		waiting, isCutShort = append(waiting, forWorkers...), len(forWorkers) == t.Workers+free
	}
	for _, id := range waiting {
		t.ready[id] = t.state(id)
	}
	// Timers may have used up the budget, and must not starve the queues.
	t.budget = turnBudget
	for len(t.ready) > 0 {
		round := slices.SortedFunc(maps.Values(t.ready), func(a, b *store.JobState) int {
			return cmp.Or(cmp.Compare(a.Runs[store.Running], b.Runs[store.Running]), a.ReadySince.Compare(b.ReadySince), cmp.Compare(a.ID, b.ID))
		})
		for _, s := range round {
			if !t.spend(1) {
				return
			}
			t.startNext(s)
		}
	}
	if len(waiting) >= turnBudget || isCutShort && t.Busy < t.Workers {
		t.wakeAt(t.Now)
	}
}

func (t *Turn) startNext(s *store.JobState) {
	job := t.world.Job(s.ID)
	var next *store.Run
	if job != nil && s.Runs[store.Queued] > 0 && t.hasRoom(job, s) {
		if !t.hasWorker(job, s) {
			delete(t.ready, s.ID)
			return
		}
		next = t.tx.QueueHead(s.ID, store.Ready)
	}
	if next == nil {
		s.ReadySince = time.Time{}
		delete(t.ready, s.ID)
		return
	}
	s.ReadySince = t.Now
	t.start(job, next)
	t.settle()
}

// hasRoom reports whether the job itself lets another run start.
func (t *Turn) hasRoom(job *Job, s *store.JobState) bool {
	isCooling := job.Cooldown > 0 && t.Now.Before(s.CoolUntil)
	return !s.Paused && !job.Disabled && !isCooling && s.Runs[store.Running] < int64(job.Limit())
}

func (t *Turn) hasWorker(job *Job, s *store.JobState) bool {
	free := t.Workers - t.Busy
	return !job.needsWorker() || free > t.Workers/reserveShare || free > 0 && s.Runs[store.Running] == 0
}
