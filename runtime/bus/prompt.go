package bus

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"ravi/internal/wait"
	"ravi/schema/subject"
)

// ErrNotDelivered marks a prompt that surely did not reach the daemon, so that
// sending it again is safe.
var ErrNotDelivered = errors.New("prompt not delivered")

// The daemon's work queue of prompts, and its one consumer.
const (
	promptStream   = "SESSION_PROMPTS"
	promptConsumer = "ravi-prompts"
)

// idLag is how long the server may remember the id of a prompt that has expired.
const idLag = time.Second

func promptSubject(session string) string { return "ravi.session." + session + ".prompt" }

func notDelivered(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrNotDelivered, fmt.Sprintf(format, args...))
}

// HasDaemon reports whether the server has a Ravi daemon's queue of prompts.
func (b *Bus) HasDaemon(ctx context.Context) (bool, error) {
	_, err := b.promptQueue(ctx)
	if b.isAbsent(err) {
		return false, nil
	}
	return err == nil, err
}

func (b *Bus) promptQueue(ctx context.Context) (jetstream.Stream, error) {
	if err := b.reachable(); err != nil {
		return nil, err
	}
	return b.js.Stream(ctx, promptStream)
}

// Send queues a prompt for a session of the daemon and returns a receipt for
// Await. Within the queue's lifetime, the same id is queued once.
func (b *Bus) Send(ctx context.Context, session string, payload []byte, id string) (string, error) {
	name := promptSubject(session)
	if strings.Contains(session, ".") || len(name) > maxSubject || subject.CheckSubject(name) != nil {
		return "", notDelivered("%q cannot name a session: it must be one word, with no dot or wildcard", session)
	}
	r, known, err := b.enqueue(ctx, name, payload, id)
	if err == nil && known && r.Queued.IsZero() {
		// The earlier prompt of this id has left the queue. If it expired, its
		// id is about to be forgotten too, and this one goes in.
		if !wait.For(ctx, idLag) {
			return "", ctx.Err()
		}
		r, _, err = b.enqueue(ctx, name, payload, id)
	}
	if err != nil {
		return "", err
	}
	if r.Queued.IsZero() && !r.Taken {
		return "", notDelivered("an earlier prompt with this id was removed unread, and the queue still refuses the id")
	}
	text, err := json.Marshal(r)
	return string(text), err
}

// enqueue publishes a prompt. Known says that the queue already had its id; the
// receipt is then the earlier prompt's, with no time if that has left the queue.
func (b *Bus) enqueue(ctx context.Context, name string, payload []byte, id string) (r receipt, known bool, err error) {
	queue, err := b.promptQueue(ctx)
	if b.isAbsent(err) {
		return r, false, notDelivered("no Ravi daemon takes prompts on NATS at %s", b.url)
	}
	if err != nil {
		return r, false, notDelivered("%v", err)
	}
	daemon, err := daemonConsumer(ctx, queue)
	if err != nil {
		return r, false, notDelivered("%v", err)
	}
	ack, err := b.js.Publish(ctx, name, payload, jetstream.WithMsgID(id))
	if errorCode(err) != 0 || errors.Is(err, jetstream.ErrNoStreamResponse) || errors.Is(err, nats.ErrMaxPayload) ||
		errors.Is(err, nats.ErrReconnectBufExceeded) {
		return r, false, notDelivered("%v", err)
	}
	if err != nil {
		return r, false, fmt.Errorf("NATS did not confirm the prompt: %w", err)
	}
	r = newReceipt(queue.CachedInfo(), daemon, ack.Sequence)
	if !ack.Duplicate {
		return r, false, nil
	}
	earlier, err := queue.GetMsg(ctx, ack.Sequence)
	switch {
	case err == nil:
		r.Queued = earlier.Time
	case errors.Is(err, jetstream.ErrMsgNotFound):
		// It left while its id is remembered, so before it could expire.
		if daemon, err = daemonConsumer(ctx, queue); err == nil {
			r.Taken = daemon != nil && isAfter(daemon.AckFloor.Last, r.Queued.Add(-r.Lifetime))
			r.Queued = time.Time{}
		}
	}
	return r, true, err
}

// daemonConsumer returns the state of the daemon's consumer, or nil if there is none.
func daemonConsumer(ctx context.Context, queue jetstream.Stream) (*jetstream.ConsumerInfo, error) {
	consumer, err := queue.Consumer(ctx, promptConsumer)
	if errors.Is(err, jetstream.ErrConsumerNotFound) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return consumer.CachedInfo(), nil
}
