package sim

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"ravi/runtime/bus"
	"ravi/runtime/engine"
	"ravi/runtime/store"
	"ravi/schema/expr"
	"ravi/schema/scenario"
	"ravi/schema/subject"
)

// retryDelay is past the windows in which NATS and the daemon drop a duplicate by themselves.
const retryDelay = 5 * time.Minute

// sending is an emit block, as it was played.
type sending struct {
	*scenario.Emit
	data expr.Value
	at   time.Time
	// calls and edits count those that came before it.
	calls, edits int
}

// stream stands for the bus, which holds events until a runner takes them.
type stream struct {
	patterns []string
	sequence uint64
	held     []storedEvent
	// putOff is the event that an upset sends again at retryAt, or after its neighbour.
	putOff  sending
	retryAt time.Time
	// lastRead is the last of the store's events that was looked at.
	lastRead store.EventID
}

type storedEvent struct {
	bus.Delivery
	sending
}

func (p *player) emit(spec *scenario.Emit) error {
	data, err := spec.Data.Eval(p.scope(spec.Data))
	if err != nil {
		return fmt.Errorf("data: %w", err)
	}
	s := sending{spec, data, p.env.Now, len(p.calls), p.edits}
	p.sent = append(p.sent, s)
	switch u := p.upset; {
	case spec == u.event && u.kind == lost:
		p.noteUpset("event %s is lost", s)
	case spec == u.event && u.kind == swapped:
		p.noteUpset("event %s is held up until after the next one", s)
		p.stream.putOff = s
	case spec == u.event:
		p.stream.putOff, p.stream.retryAt = s, p.env.Now.Add(retryDelay)
		p.send(s, spec.Times)
	case spec == u.next:
		p.send(s, spec.Times)
		if late := p.stream.putOff; late.Emit != nil {
			p.send(late, late.Times)
		}
	default:
		p.send(s, spec.Times)
	}
	return nil
}

func (s sending) String() string { return s.Topic + " " + clip(s.data) }

func (p *player) sendRetry() {
	if at := p.stream.retryAt; !at.IsZero() && !at.After(p.env.Now) {
		p.stream.retryAt = time.Time{}
		p.noteUpset("the sender of %s tries again", p.stream.putOff.Topic)
		p.send(p.stream.putOff, 1)
	}
}

func (p *player) send(s sending, times int) {
	for range times {
		p.stream.sequence++
		p.stream.held = append(p.stream.held, storedEvent{bus.Delivery{
			Message:  bus.Message{Subject: s.Topic, ID: s.ID, Headers: s.Headers, Data: []byte(s.data.Raw())},
			Position: bus.Position{Stream: "TEST", Created: p.test.Start, Sequence: p.stream.sequence, StoredAt: p.env.Now.UTC()},
		}, s})
		p.deliver()
	}
}

// deliver hands the events that wait to the runner, if it is up.
func (p *player) deliver() {
	for p.isUp() && p.err == nil && len(p.stream.held) > 0 {
		e := p.stream.held[0]
		p.stream.held = p.stream.held[1:]
		p.turn(func(t *engine.Turn) {
			for _, pattern := range p.stream.patterns {
				if subject.Match(pattern, e.Subject) {
					t.Deliver(pattern, []bus.Delivery{e.Delivery})
				}
			}
			p.note("event %s: %s", e.sending, p.readVerdicts(e.sending))
		})
		p.settle()
	}
}

// readVerdicts says what the triggers made of the event that was just delivered.
func (p *player) readVerdicts(s sending) string {
	const page = 256
	var told []string
	for more := true; more; {
		events := p.tx.Events(time.Time{}, p.stream.lastRead, page)
		more = len(events) == page
		for _, e := range events {
			if p.stream.lastRead = e.ID; e.Place == "" {
				continue
			}
			p.origins[e.ID] = s.Emit
			for _, verdict := range e.Verdicts {
				job := p.world.Job(verdict.Job)
				told = append(told, job.Address+" "+describeVerdict(verdict.Kind))
				if verdict.Kind == store.Dropped {
					p.drops = append(p.drops, drop{job.Job, s})
				}
			}
		}
	}
	if len(told) == 0 {
		return "no trigger takes it"
	}
	return strings.Join(slices.Compact(told), "; ")
}

func describeVerdict(kind store.VerdictKind) string {
	return map[store.VerdictKind]string{
		store.Started: "takes it", store.Resumed: "tries again", store.Duplicate: "knows it for a duplicate", store.NoRow: "finds no row",
		store.Waits: "waits for a row", store.Paused: "is paused", store.Dropped: "drops it in its cooldown",
		store.Merged: "merges it into a run that waits", store.Ignored: "ignores it",
	}[kind]
}
