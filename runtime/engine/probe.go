package engine

import (
	"ravi/runtime/store"
	"ravi/schema"
	"ravi/schema/expr"
	"ravi/schema/fault"
)

// Probe gives an event to one trigger alone, and returns it with what came of it.
// With bypass it starts the job whatever its filter and the duplicate rule say.
func (t *Turn) Probe(job *Job, name string, data []byte, bypass bool) (*store.Event, error) {
	if job.Kind != schema.Trigger {
		return nil, fault.New(fault.Usage, "%s is a %s, and hears no events", job.Address, job.Kind)
	}
	if err := checkActive(job, t.state(job.ID)); err != nil && bypass {
		return nil, err
	}
	e := newEvent(store.Event{StoredAt: t.Now, Subject: name, Data: data, Probe: true})
	if e.Invalid != "" {
		return nil, fault.New(fault.InvalidInput, "the event cannot be read: %s", e.Invalid)
	}
	t.withEvent(e, func() {
		if bypass {
			t.admitOverRows(eventWork(job, e))
			return
		}
		l := listener{job, idPaths(job)}
		t.offer(e, &route{pattern: job.Topic, listeners: []listener{l}, filters: expr.NewIndex([]*expr.Expr{job.Filter})})
	})
	t.tx.AddEvent(&e.Event, !e.wanted)
	return &e.Event, nil
}

// EventScope returns what a job's filter and where see of a stored event.
func EventScope(job *Job, stored *store.Event) expr.Scope { return newEvent(*stored).scope(job) }
