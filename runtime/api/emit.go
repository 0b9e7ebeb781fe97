package api

import (
	"fmt"

	"ravi/runtime/bus"
	"ravi/runtime/engine"
	"ravi/runtime/store"
)

// EmitRequest is events for one topic.
type EmitRequest struct {
	Topic  string     `json:"topic"`
	Events []NewEvent `json:"events"`
}

// NewEvent is one payload, with the id that makes it safe to send twice.
type NewEvent struct {
	ID   string `json:"id,omitempty"`
	Data []byte `json:"data"`
}

// Emitted says that events are stored.
type Emitted struct {
	// Sequences has each event's number in the store, which Why takes.
	Sequences []store.EventID `json:"sequences"`
	// Triggers counts the enabled triggers that listen on the topic.
	Triggers int  `json:"triggers"`
	RunnerUp bool `json:"runnerUp"`
}

// Emit stores events: all of them, or none.
var Emit = Op[EmitRequest, Emitted]{name: "emit", role: RoleOperate, forSteps: true, creates: true, do: func(c *call, in EmitRequest) (Emitted, error) {
	messages := each(in.Events, func(e NewEvent) bus.Message { return bus.Message{Subject: in.Topic, ID: e.ID, Data: e.Data} })
	return write(c, func(t *engine.Turn) (Emitted, error) {
		sequences, err := t.Emit(messages, c.by.Caller)
		c.target, c.detail = in.Topic, nameEvents(sequences)
		return Emitted{Sequences: sequences, Triggers: t.World().Listeners(in.Topic), RunnerUp: c.isRunnerUp(t.Tx())}, err
	})
}}

func nameEvents(ids []store.EventID) string {
	switch len(ids) {
	case 0:
		return "no events"
	case 1:
		return fmt.Sprintf("event %d", ids[0])
	}
	return fmt.Sprintf("events %d to %d", ids[0], ids[len(ids)-1])
}
