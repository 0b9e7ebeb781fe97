// Package engine keeps the runner's promises. Its core is the Turn, which has no
// goroutine, clock or network: it takes a transaction, the time and commands,
// and returns effects. The Loop owns the clock and the transactions, and lets
// the effects go only once they are committed.
package engine

import (
	"fmt"
	"strings"
	"time"

	"ravi/runtime/action"
	"ravi/runtime/base"
	"ravi/runtime/store"
)

// turnBudget bounds the work that a turn takes on by itself, so that a deep
// queue never keeps new events waiting.
const turnBudget = 1024

// Env is what a turn knows of the world outside the store.
type Env struct {
	Now time.Time
	// Runner names the runner. Without one a turn queues work, but starts none.
	Runner string
	// UpSince is when the runner started.
	UpSince time.Time
	// Workers is how many external steps may go at once, and Busy how many do.
	Workers, Busy int
	// Draining says that the runner is stopping, and starts nothing more.
	Draining bool
	// Retain is how long ended runs are kept. Zero keeps them for good.
	Retain time.Duration
}

// Effects is what must happen outside the store once a turn is committed.
type Effects struct {
	Start []Start
	Kill  []store.RunID
	// Publish says that the outbox has something new.
	Publish bool
	// Tidy says that the store may have space to give back.
	Tidy bool
	// WakeAt is when the next turn is due with no command, or zero for never.
	WakeAt time.Time
	Ended  []Ending
	// Wrote has the changes to rows, in order.
	Wrote []*base.Change
	// Warnings are for the runner's log.
	Warnings []string
}

// Try names one start of an external step.
type Try struct {
	Run    store.RunID
	Number int
}

// Start is an external step to begin.
type Start struct {
	Try     Try
	Request action.Request
}

// Ending is a run that ended.
type Ending struct {
	Job string
	Run *store.Run
}

// Turn is one transaction's worth of work. A command that returns an error has
// changed nothing, so the others in the turn still commit.
type Turn struct {
	Env
	tx      *store.Tx
	worlds  *Worlds
	world   *World
	effects Effects
	budget  int

	// What the turn has read of these is written back when it ends.
	states  map[store.JobID]*store.JobState
	intakes map[string]*store.Intake
	// ready has the jobs that dispatch will look at.
	ready map[store.JobID]*store.JobState
	// inHand has the events that are being matched, and are not stored yet.
	inHand map[store.EventID]*event
	// consequences wait until the run that caused them is saved, so that no run
	// is ever changed through two copies.
	consequences []func()
	// spent has the run-once jobs that have run, to remove when the turn ends.
	spent []store.JobID
}

// Begin starts a turn in a write transaction.
func Begin(tx *store.Tx, worlds *Worlds, env Env) *Turn {
	env.Now = env.Now.UTC().Truncate(time.Microsecond)
	t := &Turn{
		Env: env, tx: tx, worlds: worlds, world: worlds.At(tx, nil), budget: turnBudget,
		states:  map[store.JobID]*store.JobState{},
		intakes: map[string]*store.Intake{},
		ready:   map[store.JobID]*store.JobState{},
		inHand:  map[store.EventID]*event{},
	}
	if t.Runner != "" {
		t.checkClock()
	}
	return t
}

// World returns the projects as they are now, this turn's applies included.
func (t *Turn) World() *World { return t.world }

// Tx returns the turn's transaction, for what a command reads or writes beside
// the engine's own state.
func (t *Turn) Tx() *store.Tx { return t.tx }

// End does what is due, starts what can start, and returns the effects.
func (t *Turn) End() Effects {
	t.settle()
	if t.canStart() {
		t.advance()
		t.dispatch()
		t.prune()
	}
	t.removeSpent()
	for _, s := range t.states {
		s.WakeAt = nextWake(t.world.Job(s.ID), s)
		t.tx.SaveJob(s)
	}
	for _, intake := range t.intakes {
		t.tx.SaveIntake(intake)
	}
	if t.canStart() {
		t.wakeAt(t.tx.NextWake())
	}
	return t.effects
}

func (t *Turn) canStart() bool { return t.Runner != "" && !t.Draining }

func (t *Turn) wakeAt(at time.Time) { t.effects.WakeAt = earliest(t.effects.WakeAt, at) }

// spend takes from the turn's budget. Once that is gone it asks for another
// turn and returns false.
func (t *Turn) spend(cost int) bool {
	if t.budget <= 0 || t.tx.Spoiled() {
		t.wakeAt(t.Now)
		return false
	}
	t.budget -= cost
	return true
}

// later puts a consequence off until the next settle.
func (t *Turn) later(consequence func()) { t.consequences = append(t.consequences, consequence) }

// settle runs what was put off, and what that puts off in turn. No changed run may be unsaved.
func (t *Turn) settle() {
	for len(t.consequences) > 0 {
		next := t.consequences[0]
		t.consequences = t.consequences[1:]
		next()
	}
}

func (t *Turn) state(id store.JobID) *store.JobState {
	s := t.states[id]
	if s == nil {
		s = t.tx.Job(id)
		if s.Runs == nil {
			s.Runs = map[store.RunState]int64{}
		}
		t.states[id] = s
	}
	return s
}

func (t *Turn) intake(pattern string) *store.Intake {
	if t.intakes[pattern] == nil {
		t.intakes[pattern] = t.tx.Intake(pattern)
	}
	return t.intakes[pattern]
}

// earliest returns the first of the times that are set, or the zero time.
func earliest(times ...time.Time) (first time.Time) {
	for _, at := range times {
		if !at.IsZero() && (first.IsZero() || at.Before(first)) {
			first = at
		}
	}
	return first
}

// due reports whether a timer is set and has run out.
func (t *Turn) due(at time.Time) bool { return !at.IsZero() && !at.After(t.Now) }

func (t *Turn) warn(format string, args ...any) {
	const most = 10
	if len(t.effects.Warnings) < most {
		t.effects.Warnings = append(t.effects.Warnings, strings.ToValidUTF8(fmt.Sprintf(format, args...), "?"))
	}
}
