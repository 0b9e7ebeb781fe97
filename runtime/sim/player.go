package sim

import (
	"context"
	"errors"
	"fmt"
	"time"

	"ravi/runtime/engine"
	"ravi/runtime/store"
	"ravi/schema/expr"
	"ravi/schema/scenario"
)

const (
	workers = 64
	// mostAtOnce bounds the turns and runs that follow from one cause with no time passing.
	mostAtOnce = 10_000
	// mostWakeUps bounds a test whose schedules are too dense for the time that it covers.
	mostWakeUps = 500_000
)

// player drives the engine's core through one test, as the loop would, on a
// clock that jumps from one wake-up to the next.
type player struct {
	ctx  context.Context
	test *scenario.Test
	// All turns share one transaction: nothing else reads it, and a crash loses
	// only effects and results that were never handed over.
	tx     *store.Tx
	worlds *engine.Worlds
	world  *engine.World
	env    engine.Env
	wakeAt time.Time
	going  []engine.Start

	mocks  *mocks
	stream stream
	upset  upset
	rows   map[string]labelledRow
	*history

	boots, wakeUps int
	// busyness counts the turns and ended runs since settle began, to find a loop.
	busyness int
	// err ends the play.
	err error
}

// play plays a test under an upset, which may be none. script says what to do
// once the project is applied.
func play(ctx context.Context, test *scenario.Test, u upset, actual realSteps, script func(*player)) (*history, error) {
	db, err := store.InMemory(ctx)
	if err != nil {
		return newHistory(), err
	}
	p := &player{
		ctx: ctx, test: test, upset: u, mocks: newMocks(actual), rows: map[string]labelledRow{},
		env: engine.Env{Now: test.Start, Workers: workers}, history: newHistory(),
	}
	err = db.Write(ctx, func(tx *store.Tx) error {
		p.tx, tx.Control.StoreID = tx, "test"
		p.boot()
		p.apply()
		if p.err == nil {
			script(p)
			p.finish()
		}
		return nil
	})
	return p.history, errors.Join(err, p.err, db.Close())
}

func (p *player) apply() {
	p.turn(func(t *engine.Turn) {
		_, p.err = t.Apply(engine.Application{Bundle: p.test.Bundle, Author: "test"})
	})
	for _, subscription := range p.world.Subscriptions(p.tx) {
		p.stream.patterns = append(p.stream.patterns, subscription.Pattern)
	}
	p.settle()
}

func (p *player) isUp() bool { return p.env.Runner != "" }

func (p *player) stop() {
	p.env.Runner, p.env.Busy, p.going, p.wakeAt = "", 0, nil, time.Time{}
}

func (p *player) boot() {
	p.boots++
	p.worlds, p.env.Runner, p.env.UpSince = &engine.Worlds{}, fmt.Sprint("runner", p.boots), p.env.Now
	p.turn(func(t *engine.Turn) { t.Recover(func(string, engine.Try) bool { return true }) })
}

// turn takes one turn, and lets its effects go.
func (p *player) turn(command func(*engine.Turn)) {
	t := engine.Begin(p.tx, p.worlds, p.env)
	command(t)
	effects := t.End()
	p.world, p.wakeAt, p.going = t.World(), effects.WakeAt, append(p.going, effects.Start...)
	p.env.Busy = len(p.going)
	p.busyness += 1 + len(effects.Ended)
	p.record(effects)
	if p.tx.Spoiled() {
		p.fail(errors.New("the test was cut short"))
	}
}

func (p *player) fail(err error) {
	if p.err == nil {
		p.err = err
	}
}

// settle runs the engine until it is idle.
func (p *player) settle() {
	for p.busyness = 0; p.err == nil && p.isUp(); {
		switch {
		case p.ctx.Err() != nil:
			p.fail(context.Cause(p.ctx))
		case p.busyness > mostAtOnce:
			p.fail(fmt.Errorf("the engine never goes idle: %s is still starting runs after thousands at one instant; look for a loop", p.lastJob))
		case len(p.going) > 0:
			p.endStep()
		case !p.wakeAt.IsZero() && !p.wakeAt.After(p.env.Now):
			p.turn(func(*engine.Turn) {})
		default:
			return
		}
	}
}

// endStep answers the oldest step that is going, unless the runner is to crash there.
func (p *player) endStep() {
	start := p.going[0]
	if start.Request.Verify {
		p.takeResult(start, p.mocks.verify(start))
		return
	}
	c := p.newCall(start)
	crash := p.upset.crashAt(c)
	if crash == crashBefore {
		p.mocks.neverBegan(start)
		p.crash(c, "before")
		return
	}
	result := p.mocks.answer(p.ctx, start, c, crash == crashAfter)
	p.recordCall(c, result)
	if crash == crashAfter {
		p.crash(c, "after")
		return
	}
	p.takeResult(start, result)
}

func (p *player) crash(c *call, when string) {
	p.crashed = c
	p.noteUpset("the runner crashes just %s %s, and starts again", when, c.address)
	p.stop()
	p.boot()
}

// advance lets time pass.
func (p *player) advance(by time.Duration) {
	for until := p.env.Now.Add(by); p.err == nil && p.env.Now.Before(until); {
		next := until
		for _, at := range []time.Time{p.wakeAt, p.stream.retryAt} {
			if !at.IsZero() && at.Before(next) {
				next = at
			}
		}
		if p.wakeUps++; p.wakeUps > mostWakeUps {
			p.fail(fmt.Errorf("the runner woke over %d times in %s, last for %s; advance by less",
				mostWakeUps, expr.FormatDuration(p.env.Now.Sub(p.test.Start).Round(time.Second)), p.lastJob))
		}
		p.env.Now = next
		p.settle()
		p.sendRetry()
	}
}
