package engine

import (
	"fmt"
	"maps"
	"slices"

	"ravi/runtime/base"
	"ravi/runtime/store"
	"ravi/schema/expr"
)

// MaxEvent is the most that an event's payload takes.
const MaxEvent = 1 << 20

// event is an event with its payload parsed, once.
type event struct {
	store.Event
	data expr.Value
	// writer is the job whose own row write this is, which it does not wake.
	writer store.JobID
	// wanted says that some work refers to the event.
	wanted bool
	// daemonID caches daemonIdentity.
	daemonID string
	// accepted has the groups whose cooldown the event has passed.
	accepted map[string]bool
}

func newEvent(stored store.Event) *event {
	e := &event{Event: stored}
	if len(e.Data) > MaxEvent {
		e.Invalid, e.Data = fmt.Sprintf("it has %d bytes; the limit is 1 MiB", len(e.Data)), nil
	} else if data, err := expr.Parse(e.Data); err != nil {
		e.Invalid = err.Error()
	} else {
		e.data = data
	}
	return e
}

// loadEvent returns an event that work refers to, or nil once it is pruned.
func (t *Turn) loadEvent(id store.EventID) *event {
	if e := t.inHand[id]; e != nil || id == 0 {
		return e
	}
	if stored := t.tx.Event(id); stored != nil {
		return newEvent(*stored)
	}
	return nil
}

func (e *event) causedBy(run *store.Run) {
	if run != nil {
		e.Run, e.Depth = run.ID, run.Cause.Depth+1
	}
}

func (e *event) cause() store.Cause {
	cause := store.Cause{Kind: store.ByEvent, What: e.Subject, At: e.StoredAt, Parent: e.Run, Depth: e.Depth}
	if e.RowChange {
		cause.Kind, cause.What = store.ByRow, e.data.Get("eventType").String()
	}
	return cause
}

// scope returns what a job's filter sees of the event.
func (e *event) scope(job *Job) expr.Scope {
	var headers []expr.Member
	if len(e.Headers) > 0 {
		for _, name := range slices.Sorted(maps.Keys(e.Headers)) {
			headers = append(headers, expr.Member{Key: name, Value: expr.Text(e.Headers[name])})
		}
	}
	return expr.Scope{Data: e.data, Topic: expr.Text(e.Subject), Headers: expr.Object(headers...), Now: e.StoredAt, Zone: job.Zone}
}

// take offers an event to the triggers on some routes, and stores it.
func (t *Turn) take(e *event, routes []*route) {
	t.withEvent(e, func() {
		for _, r := range routes {
			t.intake(r.pattern).Seen++
			t.offer(e, r)
		}
	})
	t.tx.AddEvent(&e.Event, !e.wanted)
}

// withEvent gives an event its id, and keeps it in hand while it is matched.
func (t *Turn) withEvent(e *event, match func()) {
	e.ID = t.tx.NewEventID()
	t.inHand[e.ID] = e
	match()
	delete(t.inHand, e.ID)
}

func (t *Turn) offer(e *event, r *route) {
	if e.Invalid != "" {
		t.intake(r.pattern).Invalid = &store.Trouble{What: fmt.Sprintf("event %d: %s", e.ID, e.Invalid), At: t.Now}
		t.warn("event %d on %s is not JSON, and starts nothing: %s", e.ID, e.Subject, e.Invalid)
		for _, l := range r.listeners {
			s := t.state(l.ID)
			s.Heard++
			s.Counters.Invalid++
		}
		return
	}
	scope := e.scope(r.listeners[0].Job)
	for _, i := range r.filters.Candidates(&scope, nil) {
		l := r.listeners[i]
		scope.Zone = l.Zone
		if holds, err := l.Filter.Test(&scope); holds || err != nil {
			t.hear(l, e, scope, err)
		}
	}
}

// hear takes an event that passed a trigger's filter, or broke it.
func (t *Turn) hear(l listener, e *event, scope expr.Scope, filterErr error) {
	s := t.state(l.ID)
	s.Heard++
	w := work{job: l.Job, cause: e.cause(), origin: l.identify(e), event: e, scope: scope, direct: e.Run == 0}
	switch {
	case e.Place != "" && e.StoredAt.Before(s.Since), e.writer == l.ID, isTriggersOwn(e):
		t.conclude(w, store.Ignored, 0)
	case wasPaused(s, e):
		t.conclude(w, store.Paused, 0)
	case filterErr != nil:
		t.misplace(w, fmt.Errorf("filter: %w", filterErr))
	case t.isRecentRepeat(l.Job, e):
		t.conclude(w, store.Duplicate, 0)
	case !t.admitOverRows(w):
		t.awaitRow(w)
	}
}

// wasPaused goes by when an event was stored, so a backlog is judged as it would have been live.
func wasPaused(s *store.JobState, e *event) bool {
	if e.Place == "" {
		return s.Paused
	}
	return !s.PausedAt.IsZero() && !e.StoredAt.Before(s.PausedAt) && (s.Paused || e.StoredAt.Before(s.ResumedAt))
}

// admitOverRows admits an event's work, once for each row that its job's where
// picks. It returns false when that is none.
func (t *Turn) admitOverRows(w work) bool {
	if w.job.Table == nil {
		t.admit(w)
		return true
	}
	found := w.job.Table.All(t.tx, base.Query{Where: w.job.Where, OrderBy: w.job.OrderBy, Scope: w.scope})
	t.admitFound(w, found)
	return len(found.Matches) > 0 || found.Err != nil
}
