// Package lease keeps a runner's right to have steps going, in a store that it
// shares with others. A lease that has run out is never renewed: the runner ends
// its steps, and goes on under a new name.
package lease

import (
	"context"
	"log/slog"
	"sync/atomic"
	"time"

	"ravi/internal/wait"
	"ravi/runtime/store"
)

const (
	// renewals is how often a lease is renewed within its length.
	renewals = 6
	// retryInterval is the wait after the store has failed.
	retryInterval = 250 * time.Millisecond
)

// Config is what a Keeper works with.
type Config struct {
	Store *store.Store
	// Runner describes this runner to others.
	Runner store.Runner
	Length time.Duration
	// Extended is told until when steps may go on, so that they end then even if this process is frozen.
	Extended func(until time.Time)
	// Changed is called when a term begins or ends. It must not block.
	Changed func()
	Logger  *slog.Logger
}

// Keeper takes a lease, renews it, and takes another when that is lost.
type Keeper struct {
	config Config
	term   atomic.Pointer[Term]
}

// Take returns a keeper that holds a lease. Run keeps it.
func Take(ctx context.Context, config Config) (*Keeper, error) {
	k := &Keeper{config: config}
	return k, k.take(ctx)
}

// Term returns the latest term, which may be over.
func (k *Keeper) Term() *Term { return k.term.Load() }

// Run keeps a lease until ctx ends, and gives it up once its steps have ended.
func (k *Keeper) Run(ctx context.Context) {
	k.keepUntilStopped(ctx)
	// Not deferred: after a panic steps may be going, and others must wait the lease out.
	k.giveUp()
}

func (k *Keeper) keepUntilStopped(ctx context.Context) {
	for {
		term := k.Term()
		k.keep(ctx, term)
		// No step of one term may be going, or about to start, under the next.
		term.close()
		if ctx.Err() != nil {
			return
		}
		k.config.Logger.Warn("the lease ran out, so the steps that were going were ended", "runner", term.Name)
		k.config.Changed()
		for k.take(ctx) != nil {
			if !wait.For(ctx, retryInterval) {
				return
			}
		}
		k.config.Logger.Info("going on under a new lease", "runner", k.Term().Name)
		k.config.Changed()
	}
}

func (k *Keeper) take(ctx context.Context) error {
	term, runner, until := newTerm(), k.config.Runner, time.Now().Add(k.config.Length)
	runner.Name = term.Name
	ctx, cancel := context.WithDeadline(ctx, until)
	defer cancel()
	if err := k.config.Store.TakeLease(ctx, runner, k.config.Length); err != nil {
		return err
	}
	k.extend(term, until)
	k.term.Store(term)
	return nil
}

func (k *Keeper) extend(term *Term, until time.Time) {
	k.config.Extended(until)
	term.extend(until)
}

// keep returns when the term is over, or ctx is.
func (k *Keeper) keep(ctx context.Context, term *Term) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(term.life, cancel)()
	interval := k.config.Length / renewals
	for delay := interval; wait.For(ctx, delay) && term.Held(); {
		switch held, err := k.renew(ctx, term); {
		case err != nil:
			delay = min(interval, retryInterval)
		case !held:
			return
		default:
			delay = interval
		}
	}
}

func (k *Keeper) renew(ctx context.Context, term *Term) (held bool, err error) {
	// Counted from before the question, so that it ends here before it does there.
	until := time.Now().Add(k.config.Length)
	// A connection that has gone silent must leave time to try another.
	ctx, cancel := context.WithTimeout(ctx, k.config.Length/2)
	defer cancel()
	if held, err = k.config.Store.RenewLease(ctx, term.Name, k.config.Length); err != nil || !held {
		return held, err
	}
	k.extend(term, until)
	if err := k.config.Store.EvictSilent(ctx); err != nil {
		k.config.Logger.Debug("could not look for a frozen writer", "error", err)
	}
	return true, nil
}

func (k *Keeper) giveUp() {
	const patience = 5 * time.Second
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	if err := k.config.Store.GiveUpLease(ctx, k.Term().Name); err != nil {
		k.config.Logger.Warn("the lease was not given up, so others will wait it out", "error", err)
	}
}
