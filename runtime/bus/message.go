// Package bus is ravi's side of NATS: the embedded server, the intake of
// events, and what goes out.
package bus

import (
	"context"
	"time"

	"ravi/schema"
)

// Message is an event as it travels.
type Message struct {
	Subject string
	Data    []byte
	// ID is the Nats-Msg-Id header.
	ID string
	// Headers holds the first value of each header that is not NATS's or ours.
	Headers map[string]string
}

// Position is a place in a stream. It is zero for live intake, and before the
// first event.
type Position struct {
	Stream string `json:"stream,omitempty"`
	// Created tells a stream from an earlier one of the same name.
	Created  time.Time `json:"created,omitzero"`
	Sequence uint64    `json:"sequence,omitempty"`
	StoredAt time.Time `json:"stored_at,omitzero"`
}

// Delivery is a message that came in.
type Delivery struct {
	Message
	Position Position
	// Echo marks a message that this store published itself.
	Echo bool
}

// Subscription is a topic that some trigger listens on.
type Subscription struct {
	Pattern string
	// Since is where intake starts while it has no position.
	Since time.Time
}

// Health is the state of one subscription.
type Health struct {
	Kind schema.IntakeKind
	// Down is the reason why no events are being taken, or empty.
	Down string
	// Gap describes events that the stream lost before they were taken, or is empty.
	// Each loss is reported once.
	Gap string
}

// Sink is where intake puts events. Its methods return once what they were
// told is committed; after an error, intake tells it again. They are called
// at once for different patterns, also during Follow and Stop, and must return
// when their context ends.
type Sink interface {
	// Position returns the last position that was delivered on a pattern.
	Position(ctx context.Context, pattern string) (Position, error)
	// Deliver takes events in stream order, with none left out since the position.
	Deliver(ctx context.Context, pattern string, events []Delivery) error
	// Advance sets the position with no events: nothing on the pattern is left to
	// take up to there. It goes back only where the stream itself lost its tail.
	Advance(ctx context.Context, pattern string, position Position) error
	// Report takes each change in a subscription's health.
	Report(ctx context.Context, pattern string, health Health) error
}
