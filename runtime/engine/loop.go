package engine

import (
	"context"
	"errors"
	"log/slog"
	"sync/atomic"
	"time"

	"ravi/runtime/action"
	"ravi/runtime/lease"
	"ravi/runtime/store"
	"ravi/schema/fault"
)

const (
	// lookInterval is how often an idle loop looks at the wall clock, which a
	// timer does not follow through a sleep, and for the writes of other processes.
	lookInterval = 500 * time.Millisecond
	// retryInterval is the wait after the store has failed.
	retryInterval = 250 * time.Millisecond
	// storeTrial is how long a store that failed must take writes before it counts
	// as well: on a full disk, a small one fits now and then.
	storeTrial = 2 * time.Second
	// killWait is how long a stopping loop takes results from the steps that it has cut short.
	killWait = 10 * time.Second

	mostCommands = 256
)

var errStopped = fault.New(fault.Unavailable, "the runner is stopping").Try("Try again.")

// LoopConfig is what a Loop works with.
type LoopConfig struct {
	Store  *store.Store
	Worlds *Worlds
	Now    func() time.Time
	Logger *slog.Logger
	// Runner is this runner's name, different at every start.
	Runner string
	// Lease, on a shared store, gives the runner its names in place of Runner.
	Lease   *lease.Keeper
	Workers int
	Retain  time.Duration
	// Grace is how long steps may go on once the loop is told to stop.
	Grace time.Duration
	// TimeTurn, where set, hears how long each turn took, with its commit.
	TimeTurn func(time.Duration)
	// RunStep tries an external step, and ends it when its context does.
	RunStep func(context.Context, Try, action.Request) action.Result
}

// Loop runs turns: it takes all the commands that are waiting into one
// transaction, commits it, and only then lets its effects go.
type Loop struct {
	LoopConfig
	// WorldChanged, OutboxFilled and LeadChanged each get a signal when there is something new to look at.
	WorldChanged, OutboxFilled, LeadChanged chan struct{}

	commands chan *command
	stopped  chan struct{}
	wakes    chan struct{}
	leading  atomic.Pointer[lease.Term]
	failure  atomic.Pointer[error]

	// The rest belongs to Run.
	steps      *stepPool
	upSince    time.Time
	lastTurn   time.Time
	failedAt   time.Time
	wakeAt     time.Time
	serial     int64
	kills      int64
	generation string
	draining   bool
	// mustRecover is set at the start, and after a commit that may or may not have happened.
	mustRecover bool
}

type command struct {
	do func(*Turn) error
	// committed runs on the loop once the turn is.
	committed func()
	err       error
	done      chan struct{}
}

// NewLoop returns a loop that is not running yet.
func NewLoop(config LoopConfig) *Loop {
	l := &Loop{
		LoopConfig:   config,
		WorldChanged: make(chan struct{}, 1),
		OutboxFilled: make(chan struct{}, 1),
		LeadChanged:  make(chan struct{}, 1),
		wakes:        make(chan struct{}, 1),
		commands:     make(chan *command),
		stopped:      make(chan struct{}),
		mustRecover:  true,
	}
	l.steps = newStepPool(l)
	return l
}

// Do runs a command in the next turn, and returns once that is committed.
func (l *Loop) Do(ctx context.Context, do func(*Turn) error) error {
	return l.submit(ctx, &command{do: do})
}

func (l *Loop) submit(ctx context.Context, c *command) error {
	c.done = make(chan struct{})
	select {
	case l.commands <- c:
		<-c.done
		return c.err
	case <-l.stopped:
		return errStopped
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// Failure returns why turns cannot be committed, or nil.
func (l *Loop) Failure() error {
	if failure := l.failure.Load(); failure != nil {
		return *failure
	}
	return nil
}

// Run runs turns until ctx ends and the steps that were going then have ended.
func (l *Loop) Run(ctx context.Context) {
	// Nothing here is deferred. A panic must end the process at once: while it
	// waited for steps, the lease of a runner with no loop would be renewed.
	l.takeTurns(ctx)
	close(l.stopped)
	l.steps.wait()
}

func (l *Loop) takeTurns(ctx context.Context) {
	l.upSince = l.Now()
	l.wakeAt = l.upSince
	timer := time.NewTimer(0)
	defer timer.Stop()
	stop := ctx.Done()
	var graceOver, giveUp <-chan time.Time
	for !l.draining || l.steps.count() > 0 {
		select {
		case c := <-l.commands:
			l.turn(l.drain(c), false)
		case <-l.wakes:
			batch := l.drain()
			l.turn(batch, len(batch) == 0)
		case <-timer.C:
			if l.isDue() {
				l.turn(l.drain(), false)
			}
		case <-stop:
			l.draining, stop, graceOver = true, nil, time.After(l.Grace)
			if going := l.steps.count(); going > 0 {
				l.Logger.Info("waiting for steps to end", "steps", going, "grace", l.Grace)
				// A turn hands this runner's duties to another.
				l.wakeAt = l.Now()
			}
		case <-graceOver:
			l.steps.interrupt()
			giveUp = time.After(killWait)
		case <-giveUp:
			return
		}
		timer.Reset(l.sleep())
	}
}

func (l *Loop) sleep() time.Duration {
	if l.wakeAt.IsZero() {
		return lookInterval
	}
	return min(lookInterval, l.wakeAt.Sub(l.Now()))
}

// drain adds what is waiting now. Nothing waits for a batch to fill.
func (l *Loop) drain(batch ...*command) []*command {
	for len(batch) < mostCommands {
		select {
		case c := <-l.commands:
			batch = append(batch, c)
		default:
			return batch
		}
	}
	return batch
}

// isDue reports whether a timer has run out, the clock has gone back, or another process has written.
func (l *Loop) isDue() bool {
	now := l.Now()
	if !l.wakeAt.IsZero() && !now.Before(l.wakeAt) || now.Before(l.lastTurn.Add(-clockSlack)) {
		return true
	}
	var serial int64
	err := l.Store.Read(context.Background(), func(tx *store.Tx) error {
		serial = tx.Control.Serial
		return nil
	})
	return err != nil || serial != l.serial
}

// turn commits a batch of commands, and lets the effects go. woken says that
// nothing but another process's announcement brought it about.
func (l *Loop) turn(batch []*command, woken bool) {
	var effects Effects
	var control *store.Control
	var othersWrote bool
	var place *seat
	// ahead is how far the store's clock is ahead of this machine's, or a little more.
	var ahead time.Duration
	asked := l.Now()
	began := time.Now()
	err := l.Store.Write(context.Background(), func(tx *store.Tx) error {
		control, othersWrote, l.lastTurn = &tx.Control, tx.Control.Serial != l.serial, l.Now()
		if l.Failure() != nil {
			// A turn that wrote nothing would prove nothing.
			tx.Control.Serial++
		}
		before, env := tx.Control, Env{
			Now: tx.Now(l.lastTurn), Runner: l.Runner, UpSince: l.upSince, Retain: l.Retain,
			Workers: l.Workers, Busy: l.steps.count(), Draining: l.draining,
		}
		if l.Lease != nil {
			place, ahead = l.takeSeat(tx, &env), env.Now.Sub(asked)
		}
		t := Begin(tx, l.Worlds, env)
		if l.mustRecover || place != nil && place.tookOver {
			t.Recover(func(runner string, try Try) bool { return !l.steps.has(try) && !place.mayBeGoing(runner) })
		}
		for _, c := range batch {
			c.err = c.do(t)
		}
		if effects = t.End(); place != nil {
			l.shareTurn(t, place, before, woken)
			effects = t.effects
		}
		return nil
	})
	if l.noteFailure(err); l.TimeTurn != nil {
		l.TimeTurn(time.Since(began))
	}
	for _, c := range batch {
		if err != nil {
			c.err = unavailable(err)
		} else if c.committed != nil {
			c.committed()
		}
		close(c.done)
	}
	if err != nil {
		l.mustRecover, l.wakeAt = true, l.Now().Add(retryInterval)
		return
	}
	l.mustRecover, l.wakeAt, l.serial = false, effects.WakeAt, control.Serial
	if place != nil {
		l.noteSeat(place, control)
	}
	if !l.wakeAt.IsZero() {
		l.wakeAt = l.wakeAt.Add(-ahead)
	}
	if l.Failure() != nil {
		l.wakeAt = earliest(l.wakeAt, l.Now().Add(retryInterval))
	}
	l.release(effects)
	if effects.Publish || othersWrote {
		signal(l.OutboxFilled)
	}
	if control.Generation != l.generation {
		l.generation = control.Generation
		signal(l.WorldChanged)
	}
}

func (l *Loop) release(effects Effects) {
	for _, start := range effects.Start {
		l.steps.start(start)
	}
	for _, run := range effects.Kill {
		l.steps.kill(run)
	}
	logEffects(l.Logger, effects)
	if effects.Tidy {
		if err := l.Store.Tidy(context.Background()); err != nil {
			l.Logger.Warn("could not give unused space back", "error", err)
		}
	}
}

func (l *Loop) noteFailure(err error) {
	wasFailing := l.Failure() != nil
	switch {
	case err != nil:
		l.failure.Store(&err)
		if l.failedAt = l.Now(); !wasFailing {
			l.Logger.Error("nothing is acknowledged or started until the store works again", "error", err)
		}
	case wasFailing && l.Now().Sub(l.failedAt).Abs() >= storeTrial:
		l.failure.Store(nil)
		l.Logger.Info("the store works again")
	}
}

// unavailable tells a caller whether it may simply try again.
func unavailable(err error) error {
	if failure, isStore := errors.AsType[*store.Failure](err); isStore && failure.InDoubt() {
		return fault.New(fault.Unavailable, "%v", err).Try("It may have been written: look first, or try again with the same id or key.")
	} else if isStore {
		return fault.New(fault.Unavailable, "%v", err).Try("Nothing was written; try again.")
	}
	return err
}

// signal leaves word on a channel with room for one, and never blocks.
func signal(c chan struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

// Alone runs a command in a turn of its own, for a process that is not the
// runner: work is queued, and nothing starts.
func Alone(ctx context.Context, s *store.Store, worlds *Worlds, now func() time.Time, do func(*Turn) error) error {
	return unavailable(s.Write(ctx, func(tx *store.Tx) error {
		t := Begin(tx, worlds, Env{Now: tx.Now(now())})
		if err := do(t); err != nil {
			return err
		}
		t.End()
		tx.Announce()
		return nil
	}))
}
