package engine

import (
	"fmt"
	"strings"
	"unicode"

	"ravi/runtime/bus"
	"ravi/runtime/store"
	"ravi/schema/expr"
	"ravi/schema/fault"
	"ravi/schema/subject"
)

// Emit takes events that begin here: all of them, or none. They reach this
// store's triggers in this turn, and everyone else through the outbox.
func (t *Turn) Emit(messages []bus.Message, by Caller) ([]store.EventID, error) {
	run, err := t.callingRun(by)
	if err != nil {
		return nil, err
	}
	events := make([]*event, len(messages))
	for i, m := range messages {
		if events[i], err = t.draftEvent(m, run); err != nil {
			if len(messages) > 1 {
				err = fmt.Errorf("event %d: %w", i+1, err)
			}
			return nil, err
		}
	}
	ids := make([]store.EventID, len(events))
	for i, e := range events {
		t.publish(e)
		ids[i] = e.ID
	}
	t.settle()
	return ids, nil
}

// draftEvent checks a message that run, or a person where that is nil, wants to send.
func (t *Turn) draftEvent(m bus.Message, run *store.Run) (*event, error) {
	const longestID = 1024
	if err := subject.CheckEvent(m.Subject); err != nil {
		return nil, fault.New(fault.InvalidInput, "%v", err)
	}
	if len(m.ID) > longestID || strings.ContainsFunc(m.ID, unicode.IsControl) {
		return nil, fault.New(fault.InvalidInput, "an event's id must be one line of at most %d bytes", longestID)
	}
	if len(m.Data) > MaxEvent {
		return nil, fault.New(fault.LimitExceeded, "the event has %d bytes; the limit is 1 MiB", len(m.Data))
	}
	e := newEvent(store.Event{StoredAt: t.Now, Subject: m.Subject, MsgID: m.ID, Headers: m.Headers, Data: m.Data})
	if e.Invalid != "" {
		return nil, fault.New(fault.InvalidInput, "the event cannot be read: %s", e.Invalid)
	}
	e.causedBy(run)
	return e, nil
}

func (t *Turn) publish(e *event) {
	t.take(e, t.world.routes().matching(e.Subject))
	id := e.MsgID
	if id == "" {
		// The outbox sends at least once; with an id, streams drop the repeat.
		id = fmt.Sprintf("%s-%d", t.tx.Control.StoreID, e.ID)
	}
	t.tx.AddOutgoing(bus.Message{Subject: e.Subject, ID: id, Data: e.Data})
	t.effects.Publish = true
}

// ownEvent returns an event whose payload the engine made.
func (t *Turn) ownEvent(name string, data expr.Value, run *store.Run) *event {
	e := &event{Event: store.Event{StoredAt: t.Now, Subject: name, Data: []byte(data.Raw())}, data: data}
	e.causedBy(run)
	return e
}
