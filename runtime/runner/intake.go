package runner

import (
	"context"
	"time"

	"ravi/internal/wait"
	"ravi/runtime/bus"
	"ravi/runtime/engine"
	"ravi/runtime/store"
)

// retryInterval is the wait after the store or the bus has failed.
const retryInterval = time.Second

// Follow makes intake listen on the topics of the current triggers.
func (r *Runner) Follow(ctx context.Context) {
	if err := r.follow(ctx); err != nil && ctx.Err() == nil {
		r.config.Logger.Error("could not read which topics to listen on", "error", err)
	}
}

func (r *Runner) follow(ctx context.Context) error {
	r.following.Lock()
	defer r.following.Unlock()
	var subscriptions []bus.Subscription
	var generation string
	isNew := false
	err := r.service.Store.Read(ctx, func(tx *store.Tx) error {
		generation = tx.Control.Generation
		if isNew = r.followed == nil || *r.followed != generation; isNew {
			subscriptions = r.service.Worlds.At(tx, nil).Subscriptions(tx)
		}
		return nil
	})
	if err != nil || !isNew {
		return err
	}
	if r.intake.Follow(ctx, subscriptions); ctx.Err() != nil {
		return nil
	}
	if err = r.noteFollowed(ctx, generation); err == nil {
		r.followed = &generation
	}
	return err
}

// followApplies catches the applies that did not come through this runner.
func (r *Runner) followApplies(ctx context.Context) {
	for wait.On(ctx, r.loop.WorldChanged) {
		r.insistOnFollowing(ctx)
	}
}

func (r *Runner) insistOnFollowing(ctx context.Context) {
	for r.follow(ctx) != nil && wait.For(ctx, retryInterval) {
		continue
	}
}

// sink hands what intake brings to the loop.
type sink struct{ *Runner }

func (s sink) Position(ctx context.Context, pattern string) (position bus.Position, err error) {
	err = s.service.Store.Read(ctx, func(tx *store.Tx) error {
		position = tx.Intake(pattern).Position
		return nil
	})
	return position, err
}

func (s sink) Deliver(ctx context.Context, pattern string, events []bus.Delivery) error {
	return s.tell(ctx, func(t *engine.Turn) { t.Deliver(pattern, events) })
}

func (s sink) Advance(ctx context.Context, pattern string, position bus.Position) error {
	return s.tell(ctx, func(t *engine.Turn) { t.MovePosition(pattern, position) })
}

func (s sink) Report(ctx context.Context, pattern string, health bus.Health) error {
	return s.tell(ctx, func(t *engine.Turn) { t.ReportIntake(pattern, health) })
}

func (s sink) tell(ctx context.Context, do func(*engine.Turn)) error {
	return s.Do(ctx, func(t *engine.Turn) error {
		if s.service.Store.Shared() && t.Tx().Control.Leader != t.Runner {
			return errNotLeading
		}
		do(t)
		return nil
	})
}
