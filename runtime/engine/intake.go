package engine

import (
	"fmt"
	"time"

	"ravi/runtime/bus"
	"ravi/runtime/store"
)

// deafGrace is how long an intake may be down before it is worth an alert.
const deafGrace = 10 * time.Second

// Subscriptions returns the topics that the world's triggers listen on.
func (w *World) Subscriptions(tx *store.Tx) []bus.Subscription {
	var subscriptions []bus.Subscription
	for _, r := range w.routes().all {
		var since time.Time
		for _, l := range r.listeners {
			since = earliest(since, tx.Job(l.ID).Since)
		}
		subscriptions = append(subscriptions, bus.Subscription{Pattern: r.pattern, Since: since})
	}
	return subscriptions
}

// Deliver takes events from the bus. Those at or before the pattern's position
// were taken before.
func (t *Turn) Deliver(pattern string, deliveries []bus.Delivery) {
	intake, r := t.intake(pattern), t.world.routes().byPattern[pattern]
	for _, d := range deliveries {
		at, last := d.Position, intake.Position
		stored := store.Event{StoredAt: t.Now, Subject: d.Subject, MsgID: d.ID, Headers: d.Headers, Data: d.Data, Pattern: pattern}
		if at.Stream != "" {
			if at.Stream == last.Stream && at.Created.Equal(last.Created) && at.Sequence <= last.Sequence {
				continue
			}
			intake.Position = at
			stored.StoredAt, stored.Place = at.StoredAt, fmt.Sprintf("%s:%d:%d", at.Stream, at.Created.UnixMicro(), at.Sequence)
		}
		if r != nil && !d.Echo {
			t.take(newEvent(stored), []*route{r})
		}
	}
}

// MovePosition says that nothing on a pattern is left to take up to a position.
func (t *Turn) MovePosition(pattern string, position bus.Position) {
	t.intake(pattern).Position = position
}

// ReportIntake records an intake's health, and tells its triggers' people of trouble.
func (t *Turn) ReportIntake(pattern string, health bus.Health) {
	intake := t.intake(pattern)
	if health.Kind != "" {
		intake.Kind = health.Kind
	}
	wasDown, isDown := intake.Down != nil, health.Down != ""
	switch {
	case !isDown:
		intake.Down = nil
	case wasDown:
		intake.Down.What = health.Down
	default:
		intake.Down = &store.Trouble{What: health.Down, At: t.Now}
	}
	if health.Gap != "" {
		intake.Gap = &store.Trouble{What: health.Gap, At: t.Now}
	}
	r := t.world.routes().byPattern[pattern]
	if r == nil {
		return
	}
	for _, l := range r.listeners {
		if health.Gap != "" {
			t.alert(l.Job, store.Alert{Kind: store.AlertMissed, Error: "events on " + pattern + " were lost: " + health.Gap})
		}
		if wasDown != isDown {
			t.noteHearing(l.Job, isDown)
		}
	}
}

func (t *Turn) noteHearing(job *Job, isDown bool) {
	s := t.state(job.ID)
	switch {
	case isDown:
		s.DeafAt = t.Now.Add(deafGrace)
	case s.DeafAt.IsZero() && !isBad(s.LastOutcome):
		t.recover(job, s)
	default:
		s.DeafAt = time.Time{}
	}
}
