package engine

import "ravi/runtime/store"

// awaitRow keeps an event that matched no row for as long as the runs that now
// hold rows of the base are going: an answer can overtake its question.
func (t *Turn) awaitRow(w work) {
	claimants := t.tx.Claimants(w.job.Table.ID)
	if len(claimants) == 0 {
		t.conclude(w, store.NoRow, 0)
		return
	}
	for _, run := range claimants {
		t.tx.AwaitRun(store.EarlyEvent{Event: w.event.ID, Job: w.job.ID}, run)
	}
	t.conclude(w, store.Waits, claimants[0])
}

// rematchEarly matches again the events that waited for a run. While the run is
// unsettled it may yet write the row, so they go on waiting.
func (t *Turn) rematchEarly(run store.RunID, unsettled bool) {
	for _, early := range t.tx.EarlyEvents(run) {
		job, e := t.world.Job(early.Job), t.loadEvent(early.Event)
		switch {
		case job != nil && e != nil && t.admitOverRows(eventWork(job, e)):
			t.tx.DropEarly(early)
		case !unsettled && !t.tx.StopAwaiting(early, run):
			t.state(early.Job).Counters.NoRow++
		}
	}
}

// eventWork is the work of a stored event that has passed the job's filter.
func eventWork(job *Job, e *event) work {
	return work{job: job, cause: e.cause(), origin: listener{job, idPaths(job)}.identify(e), event: e, scope: e.scope(job)}
}
