package bus

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"ravi/internal/wait"
)

const (
	firstLook = 2 * time.Millisecond
	lastLook  = 200 * time.Millisecond
	// watchGap is the longest time without a look that still counts as watching.
	watchGap = time.Second
	// awaitPatience is how long Await waits for a server that does not answer.
	awaitPatience = 2 * time.Minute
)

// receipt is what it takes to tell later, in any process, what became of a
// prompt. The queue keeps no trace of one that left it, and moves its
// consumer's stream positions over one that expires just as over one that is
// taken. So the evidence is time, on the server's clock alone, and the count
// of what the consumer has handed out.
type receipt struct {
	QueueCreated time.Time `json:"queue_created"`
	Sequence     uint64    `json:"sequence"`
	// Queued is no later than the moment the prompt was stored.
	Queued   time.Time     `json:"queued"`
	Lifetime time.Duration `json:"lifetime"`
	// Alone says that no other prompt was ahead of it.
	Alone bool `json:"alone,omitempty"`
	// Unread is the consumer at a moment when it had not handed the prompt out.
	Unread *tally `json:"unread,omitempty"`
	Taken  bool   `json:"taken,omitempty"`
}

// tally counts what one consumer has handed out. It is zero where there is none.
type tally struct {
	Created    time.Time `json:"created,omitzero"`
	Deliveries uint64    `json:"deliveries,omitempty"`
}

func newReceipt(queue *jetstream.StreamInfo, daemon *jetstream.ConsumerInfo, sequence uint64) receipt {
	r := receipt{
		QueueCreated: queue.Created, Sequence: sequence, Queued: queue.TimeStamp, Lifetime: queue.Config.MaxAge,
		Alone: queue.State.Msgs == 0 && sequence == queue.State.LastSeq+1,
	}
	r.noteUnread(daemon)
	return r
}

// noteUnread records the consumer if it has yet to reach the prompt, and reports whether that is so.
func (r *receipt) noteUnread(daemon *jetstream.ConsumerInfo) bool {
	switch {
	case daemon == nil && (r.Unread == nil || r.Unread.Created.IsZero()):
		r.Unread = &tally{}
	case daemon != nil && daemon.Delivered.Stream < r.Sequence && (r.Unread == nil || r.Unread.precedes(daemon)):
		r.Unread = &tally{Created: daemon.Created, Deliveries: daemon.Delivered.Consumer}
	default:
		return false
	}
	return true
}

// precedes reports whether daemon is the consumer that was counted, or the first since.
func (t tally) precedes(daemon *jetstream.ConsumerInfo) bool {
	return t.Created.IsZero() || t.Created.Equal(daemon.Created)
}

// unchanged reports whether nothing has been handed out since the tally.
func (t tally) unchanged(daemon *jetstream.ConsumerInfo) bool {
	if daemon == nil {
		return t.Created.IsZero()
	}
	return t.precedes(daemon) && daemon.Delivered.Consumer == t.Deliveries
}

// sighting is one look at the queue.
type sighting struct {
	// lost says that the prompt's queue is no more.
	lost    bool
	waiting bool
	daemon  *jetstream.ConsumerInfo
	// at is the server's time after all else was read.
	at time.Time
}

// Await returns nil once the daemon has taken a prompt, an error that wraps
// ErrNotDelivered if it surely never will, and another where that cannot be told.
func (b *Bus) Await(ctx context.Context, text string) error {
	var r receipt
	if err := json.Unmarshal([]byte(text), &r); err != nil || r.Sequence == 0 {
		return fmt.Errorf("%q is not the receipt of a prompt", text)
	}
	// Unattended holds while the prompt was unread, with no daemon asking, for
	// as long as the server could be seen.
	answered, unattended, reachable := time.Now(), false, true
	for delay := firstLook; !r.Taken; delay = min(2*delay, lastLook) {
		seen, err := b.look(ctx, r)
		if reachable && time.Since(answered) > watchGap {
			unattended = false
		}
		reachable = err == nil
		switch {
		case err != nil:
			if time.Since(answered) > awaitPatience {
				return fmt.Errorf("cannot tell whether the daemon took the prompt: %w", err)
			}
		case seen.lost && unattended:
			return notDelivered("the queue was lost, as in a restart of NATS, while the daemon was away")
		case seen.lost:
			return errors.New("cannot tell whether the daemon took the prompt: its queue was lost, as in a restart of NATS")
		case !seen.waiting:
			return r.verdict(seen)
		default:
			answered = time.Now()
			unattended = r.noteUnread(seen.daemon) && (seen.daemon == nil || seen.daemon.NumWaiting == 0)
		}
		if !wait.For(ctx, delay) {
			return fmt.Errorf("stopped waiting for the daemon to take the prompt: %w", ctx.Err())
		}
	}
	return nil
}

func (b *Bus) look(ctx context.Context, r receipt) (seen sighting, err error) {
	ctx, cancel := b.whileConnected(ctx)
	defer cancel()
	queue, err := b.promptQueue(ctx)
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		return sighting{lost: true}, nil
	}
	if err != nil {
		return seen, err
	}
	_, err = queue.GetMsg(ctx, r.Sequence)
	if seen.waiting = err == nil; err != nil && !errors.Is(err, jetstream.ErrMsgNotFound) {
		return seen, err
	}
	if seen.daemon, err = daemonConsumer(ctx, queue); err != nil {
		return seen, err
	}
	info, err := queue.Info(ctx)
	if err != nil {
		return seen, err
	}
	seen.lost, seen.at = !info.Created.Equal(r.QueueCreated) || info.State.LastSeq < r.Sequence, info.TimeStamp
	return seen, nil
}

// verdict says what became of a prompt that has left the queue.
func (r receipt) verdict(seen sighting) error {
	daemon := seen.daemon
	young := func(t time.Time) bool { return r.Lifetime == 0 || t.Before(r.Queued.Add(r.Lifetime)) }
	if r.Unread != nil && r.Unread.unchanged(daemon) {
		if young(seen.at) {
			return notDelivered("it was removed from the queue before the daemon read it")
		}
		return notDelivered("the daemon did not take it within %s", r.Lifetime)
	}
	if daemon != nil && isAfter(daemon.AckFloor.Last, r.Queued) {
		// Either it left before it could expire, or it was first in line and the
		// daemon's last acknowledgement came before then.
		if young(seen.at) || r.Alone && young(*daemon.AckFloor.Last) {
			return nil
		}
	}
	return errors.New("cannot tell whether the daemon took the prompt: it has left the queue, but may have expired")
}

func isAfter(t *time.Time, other time.Time) bool { return t != nil && t.After(other) }
