package api

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"ravi/runtime/engine"
	"ravi/runtime/store"
	"ravi/schema"
)

// waitReason says what keeps a run from going on, or returns "".
func waitReason(tx *store.Tx, w *engine.World, r *store.Run) string {
	job := w.Job(r.Job)
	until := r.WakeAt.UTC().Format(time.RFC3339)
	switch {
	case r.State == store.Running && !r.WakeAt.IsZero():
		return "its step is tried again at " + until
	case r.State == store.Failed && r.SweepsToSkip == 1 && !r.Parked:
		return r.Error + "; 1 sweep passes before the next attempt"
	case r.State == store.Failed && r.SweepsToSkip > 0 && !r.Parked:
		return fmt.Sprintf("%s; %d sweeps pass before the next attempt", r.Error, r.SweepsToSkip)
	case r.State != store.Queued || job == nil:
		return ""
	case r.Waiting == store.Held:
		return fmt.Sprintf("its row is held by %s, which is not settled", tx.Holder(r.WaitsOn))
	case r.Waiting == store.Blocked && r.WaitsOn != "":
		kind, _, _ := strings.Cut(r.WaitsOn, ":")
		return fmt.Sprintf("%s has its %s", cmp.Or(tx.Holder(r.WaitsOn).String(), "an earlier run"), kind)
	case r.Waiting == store.Blocked && job.IsNotifier():
		return fmt.Sprintf("%s; it is tried again at %s", r.Error, until)
	case r.Waiting == store.Blocked:
		return "its cooldown or debounce ends at " + until
	}
	return queueReason(job, tx.Job(job.ID))
}

func queueReason(job *engine.Job, s *store.JobState) string {
	switch {
	case s.Paused || job.Disabled:
		return "its job is disabled"
	case s.Runs[store.Running] >= int64(job.Limit()):
		return fmt.Sprintf("its job is at its concurrency of %d", job.Limit())
	case job.Kind == schema.Trigger && !s.CoolUntil.IsZero():
		return "its cooldown ends at " + s.CoolUntil.UTC().Format(time.RFC3339)
	}
	return "it waits for its turn, a free worker or a runner"
}
