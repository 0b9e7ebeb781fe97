package bus

import (
	"cmp"
	"context"
	"sync"
	"sync/atomic"
	"time"

	"ravi/internal/wait"
	"ravi/schema"
)

const (
	firstRetry = 20 * time.Millisecond
	lastRetry  = 2 * time.Second
)

// follower is one subscription: a goroutine that takes a pattern's events by
// whatever route it was last given.
type follower struct {
	intake  *Intake
	pattern string
	// invalid is why the pattern cannot be followed at all.
	invalid error
	stop    context.CancelFunc
	done    chan struct{}
	// settled closes once events are being taken or the reason why not was told.
	settled chan struct{}
	settle  func()

	since atomic.Pointer[time.Time]
	// routes holds the newest route, until it is read. One comes with each survey.
	routes   chan route
	consumer atomic.Pointer[consumerID]

	// Guarded by intake.mu: someone else's stream that last covered the pattern.
	borrowed   string
	borrowedAt time.Time

	// The goroutine's own.
	route    route
	health   Health
	caughtUp bool
	heard    fingerprints
	handover handover
}

func (i *Intake) startFollower(pattern string) *follower {
	ctx, stop := context.WithCancel(i.life)
	f := &follower{
		intake: i, pattern: pattern, invalid: checkPattern(pattern), stop: stop,
		done: make(chan struct{}), settled: make(chan struct{}), routes: make(chan route, 1),
	}
	f.settle = sync.OnceFunc(func() { close(f.settled) })
	i.running.Go(func() {
		defer close(f.done)
		f.run(ctx)
	})
	return f
}

// steer replaces the route that the follower has yet to read. It needs intake.mu.
func (f *follower) steer(r route) {
	select {
	case <-f.routes:
	default:
	}
	f.routes <- r
}

func (f *follower) run(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case f.route = <-f.routes:
		}
		down := f.take(ctx)
		if f.report(ctx, Health{Kind: cmp.Or(f.route.kind, f.health.Kind), Down: down}) != nil {
			return
		}
	}
}

// take follows one route after another, and returns why it cannot go on.
func (f *follower) take(ctx context.Context) (down string) {
	for {
		var err error
		switch f.route.kind {
		case "":
			return f.route.down
		case schema.IntakeLive:
			err = f.listen(ctx)
		default:
			err = f.consume(ctx)
		}
		if err != nil {
			return cmp.Or(f.intake.bus.reachable(), err).Error()
		}
	}
}

// report tells the sink of a change in health.
func (f *follower) report(ctx context.Context, health Health) error {
	if health == f.health {
		return ctx.Err()
	}
	if err := f.insist(ctx, func() error { return f.intake.sink.Report(ctx, f.pattern, health) }); err != nil {
		return err
	}
	f.health = Health{Kind: health.Kind, Down: health.Down}
	f.settle()
	return nil
}

// reportRoute says that events are taken by the current route, after a gap if there is one.
func (f *follower) reportRoute(ctx context.Context, gap string) error {
	return f.report(ctx, Health{Kind: cmp.Or(f.route.kind, f.health.Kind), Down: f.route.down, Gap: gap})
}

func (f *follower) deliver(ctx context.Context, events []Delivery) error {
	if len(events) == 0 {
		return nil
	}
	err := f.insist(ctx, func() error {
		err := f.intake.sink.Deliver(ctx, f.pattern, events)
		if err != nil && ctx.Err() == nil && f.health.Down == "" {
			// One try: a sink that cannot store events may not store this either.
			down := Health{Kind: f.health.Kind, Down: "events cannot be stored: " + err.Error()}
			if f.intake.sink.Report(ctx, f.pattern, down) == nil {
				f.health = down
			}
		}
		return err
	})
	if err != nil {
		return err
	}
	return f.reportRoute(ctx, "")
}

// insist calls the sink until that works. It fails only when ctx ends.
func (f *follower) insist(ctx context.Context, call func() error) error {
	for delay := firstRetry; ctx.Err() == nil; delay = min(2*delay, lastRetry) {
		err := call()
		if err == nil {
			return nil
		}
		if delay == firstRetry && ctx.Err() == nil {
			f.intake.bus.log.Warn("intake is waiting for the store", "topic", f.pattern, "error", err)
		}
		f.settle()
		wait.For(ctx, delay)
	}
	return ctx.Err()
}
