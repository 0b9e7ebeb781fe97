package runner

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"ravi/internal/wait"
	"ravi/runtime/engine"
	"ravi/runtime/lease"
	"ravi/runtime/store"
	"ravi/schema/fault"
)

const (
	// DefaultLease outlasts a restart or a failover of the database.
	DefaultLease  = 30 * time.Second
	shortestLease = time.Second
	longestLease  = time.Hour
)

var errNotLeading = fault.New(fault.Unavailable, "another runner takes the events now")

// openShared opens a PostgreSQL store, and then takes this runner's own directory.
func (r *Runner) openShared(ctx context.Context) (*store.Store, error) {
	c := &r.config
	switch {
	case c.NATS == "":
		return nil, fault.New(fault.Usage, "a runner on PostgreSQL needs --nats: a built-in server would be its own, and other runners could not take over its events").
			Try("Give every runner the same NATS server or cluster, with JetStream.")
	case c.Lease < shortestLease || c.Lease > longestLease:
		return nil, fault.New(fault.Usage, "--lease must be from 1s to 1h")
	}
	s, err := store.CreateShared(ctx, c.State, c.Lease)
	if err != nil {
		return nil, err
	}
	r.onStop(s.Close)
	if err := r.readStoreID(ctx, s); err != nil {
		return nil, err
	}
	r.dir = cmp.Or(c.LocalDir, filepath.Join(c.LocalHome, r.storeID))
	// Not even --pass-env hands a step the way into the store.
	c.Environ = slices.DeleteFunc(slices.Clone(c.Environ), func(variable string) bool {
		name, value, _ := strings.Cut(variable, "=")
		return name == "RAVI_STATE" || name == "PGPASSWORD" || value == c.State && !strings.HasPrefix(name, "RAVI_SECRET_")
	})
	return s, r.lockDir("Stop it first, or give each runner on this machine a --local-dir of its own.")
}

// takeLease keeps a lease until the loop, which starts after it, has stopped.
func (r *Runner) takeLease(ctx context.Context) error {
	host, _ := os.Hostname() // it is only shown
	keeper, err := lease.Take(ctx, lease.Config{
		Store: r.service.Store, Length: r.config.Lease, Logger: r.config.Logger,
		Runner:   store.Runner{Host: host, PID: os.Getpid(), NATS: r.bus.URL()},
		Extended: r.steps.Renew, Changed: r.loop.Wake,
	})
	if err != nil {
		return err
	}
	r.loop.Lease = keeper
	r.background(keeper.Run)
	r.background(r.hearOthers)
	return nil
}

// hearOthers wakes the loop for what other processes write. While it cannot, the loop's own looks find that.
func (r *Runner) hearOthers(ctx context.Context) {
	for {
		err := r.service.Store.Listen(ctx, r.storeID, r.loop.Wake)
		if !wait.For(ctx, retryInterval) {
			return
		}
		r.config.Logger.Debug("listening to the store again", "error", err)
	}
}

// takeTurnsLeading does intake and the outbox whenever they are this runner's to do.
func (r *Runner) takeTurnsLeading(ctx context.Context) {
	for ctx.Err() == nil {
		if term := r.loop.Leading(); term != nil {
			r.lead(ctx, term)
		} else {
			wait.On(ctx, r.loop.LeadChanged)
		}
	}
}

func (r *Runner) lead(ctx context.Context, term *lease.Term) {
	r.config.Logger.Info("taking events for all runners", "runner", term.Name)
	leading, resign := context.WithCancel(ctx)
	r.intake, r.followed = r.bus.Intake(sink{r}), nil
	var duties sync.WaitGroup
	duties.Go(func() { r.sendOutbox(leading) })
	duties.Go(func() {
		r.insistOnFollowing(leading)
		r.followApplies(leading)
	})
	for r.loop.Leading() == term && wait.On(ctx, r.loop.LeadChanged) {
		continue
	}
	resign()
	r.intake.Stop()
	duties.Wait()
}

// noteFollowed tells whoever waits in an apply that its triggers are listening.
func (r *Runner) noteFollowed(ctx context.Context, generation string) error {
	if !r.service.Store.Shared() {
		return nil
	}
	return sink{r}.tell(ctx, func(t *engine.Turn) { t.Tx().Control.Followed = generation })
}
