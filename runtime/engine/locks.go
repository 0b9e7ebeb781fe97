package engine

import "ravi/runtime/store"

// A run waits for locks in the order hold, group, claim. Only runs that are
// going have claims, and they wait for nothing, so no wait is circular.

// claimLock keeps every other run off a row while one is going.
func claimLock(row store.RowID) string { return "row:" + row.String() }

// holdLock keeps a job's later work off a row that one of its runs left half done.
func holdLock(job store.JobID, row store.RowID) string {
	return "hold:" + job.String() + ":" + row.String()
}

// groupLock makes the runs of a group go one at a time.
func groupLock(r *store.Run) string { return "group:" + r.Job.String() + ":" + r.Group }

// slotLock names the waiting run that later work merges into. Nothing waits for it.
func slotLock(r *store.Run) string {
	return "next:" + r.Job.String() + ":" + r.Row.String() + ":" + r.Group
}

func (t *Turn) lock(r *store.Run, name string, base store.BaseID) {
	t.tx.Lock(name, r.ID, base)
	r.HasLocks = true
}

func (t *Turn) isTaken(name string, r *store.Run) bool {
	holder := t.tx.Holder(name)
	return holder != 0 && holder != r.ID
}

// claim takes the locks of a run that is about to outlast its turn. A run that
// ends within the turn that starts it needs none.
func (t *Turn) claim(job *Job, r *store.Run) {
	if job.Grouping() != nil {
		t.lock(r, groupLock(r), 0)
	}
	for _, row := range rowsOf(r) {
		t.lock(r, claimLock(row), job.Table.ID)
	}
}

func rowsOf(r *store.Run) []store.RowID {
	if r.Row != 0 {
		return []store.RowID{r.Row}
	}
	return r.Rows
}

func (t *Turn) unlock(r *store.Run) {
	if !r.HasLocks {
		return
	}
	r.HasLocks = false
	for _, name := range t.tx.Unlock(r.ID) {
		t.later(func() { t.wakeWaiters(name) })
	}
}

// wakeWaiters wakes the first waiter of each job, not all: when that one moves
// on it wakes the next, so a long line costs no more than a short one.
func (t *Turn) wakeWaiters(lock string) {
	for r := t.tx.FirstWaiter(lock, 0); r != nil; r = t.tx.FirstWaiter(lock, r.Job) {
		t.makeReady(r)
	}
}

func (t *Turn) wakeNextWaiter(lock string, job store.JobID) {
	if r := t.tx.FirstWaiter(lock, job-1); r != nil && r.Job == job {
		t.makeReady(r)
	}
}

func (t *Turn) makeReady(r *store.Run) {
	r.Waiting = store.Ready
	t.save(r)
}

func (t *Turn) waitFor(r *store.Run, lock string, how store.Waiting) {
	r.Waiting, r.WaitsOn = how, lock
	t.save(r)
}
