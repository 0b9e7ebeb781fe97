package bus

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/nats-io/nats.go"
)

// What a live subscription holds for a slow sink before it drops events.
const (
	liveEvents = 1 << 16
	liveBytes  = 32 << 20
)

// listen takes events from a queue subscription until a stream covers the
// pattern. The client renews the subscription after a reconnection.
func (f *follower) listen(ctx context.Context) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	box := newMailbox[*nats.Msg]()
	sub, err := f.subscribe(ctx, box)
	if err != nil {
		return fmt.Errorf("subscribe to %s: %w", f.pattern, err)
	}
	defer sub.Unsubscribe() //nolint:errcheck // it fails only where the subscription has ended already
	if err := f.reportRoute(ctx, ""); err != nil {
		return err
	}
	closed, lost := make(chan struct{}), 0
	sub.SetClosedHandler(func(string) { close(closed) })
	for routes := f.routes; err == nil; {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case first := <-box.letters:
			messages, _ := box.batch(first)
			if err = f.deliverLive(ctx, messages); err == nil {
				lost, err = f.reportOverflow(ctx, sub, lost)
			}
		case f.route = <-routes:
			if f.route.stream == nil {
				err = f.reportRoute(ctx, "")
			} else {
				// What is buffered may be older than the stream.
				routes, err = nil, sub.Drain()
			}
		case <-closed:
			if len(box.letters) > 0 {
				continue
			}
			if f.route.stream == nil {
				return errors.New("the subscription was closed")
			}
			return nil
		}
	}
	return err
}

func (f *follower) subscribe(ctx context.Context, box *mailbox[*nats.Msg]) (*nats.Subscription, error) {
	b, wantsInternal := f.intake.bus, isInternal(f.pattern)
	sub, err := b.conn.QueueSubscribe(f.pattern, b.namePrefix()+digest(f.pattern), func(m *nats.Msg) {
		// A pattern such as ">" also hears API calls, and streams replaying to their consumers.
		if wantsInternal || !isInternal(m.Subject) && !strings.HasPrefix(m.Reply, "$JS.ACK.") {
			box.put(ctx, m, m.Header, m.Data)
		}
	})
	if err != nil {
		return nil, err
	}
	err = errors.Join(sub.SetPendingLimits(liveEvents, liveBytes), b.flush(ctx))
	if refusal := b.conn.LastError(); errors.Is(refusal, nats.ErrPermissionViolation) &&
		strings.Contains(refusal.Error(), fmt.Sprintf("Subscription to %q", f.pattern)) {
		err = refusal
	}
	if err != nil {
		return nil, errors.Join(err, sub.Unsubscribe())
	}
	return sub, nil
}

func (f *follower) deliverLive(ctx context.Context, messages []*nats.Msg) error {
	events := make([]Delivery, len(messages))
	for n, m := range messages {
		events[n] = f.intake.bus.incoming(m.Subject, m.Header, m.Data)
		f.heard.add(events[n].Message)
	}
	return f.deliver(ctx, events)
}

// reportOverflow reports what was dropped beyond the count that is known, and returns the new count.
func (f *follower) reportOverflow(ctx context.Context, sub *nats.Subscription, known int) (int, error) {
	dropped, _ := sub.Dropped() // a closed subscription gives -1
	if dropped <= known {
		return known, nil
	}
	return dropped, f.reportRoute(ctx, fmt.Sprintf("%d live events were dropped: they came faster than they could be stored", dropped-known))
}
