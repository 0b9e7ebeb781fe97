package engine

import (
	"context"
	"errors"
	"sync"
	"time"

	"ravi/runtime/action"
	"ravi/runtime/lease"
	"ravi/runtime/store"
)

var (
	errCancelled   = errors.New("the run was cancelled")
	errInterrupted = errors.New("the runner stopped while the step was going")
)

// stepPool is the external steps that a loop has going. Only the loop's
// goroutine calls its methods.
type stepPool struct {
	loop  *Loop
	going map[Try]context.CancelCauseFunc
	group sync.WaitGroup
	// term, on a shared store, is the one that the last turn was committed under.
	term *lease.Term
}

func newStepPool(l *Loop) *stepPool {
	return &stepPool{loop: l, going: map[Try]context.CancelCauseFunc{}}
}

func (p *stepPool) count() int       { return len(p.going) }
func (p *stepPool) has(try Try) bool { return p.going[try] != nil }
func (p *stepPool) wait()            { p.group.Wait() }

// start runs a step, which counts as going until its result is committed.
func (p *stepPool) start(start Start) {
	ctx, cancel := context.WithCancelCause(context.Background())
	try, term := start.Try, p.term
	p.going[try] = cancel
	start.Request.Progress = func(progress action.Progress) {
		// Progress that is lost costs only a fresher log, or a sure answer after a crash.
		_ = p.loop.Do(ctx, func(t *Turn) error {
			t.StepProgressed(try, progress)
			return nil
		})
	}
	p.group.Go(func() {
		defer cancel(nil)
		result, lapsed := p.loop.runStep(ctx, term, start)
		p.report(try, result, lapsed || errors.Is(context.Cause(ctx), errInterrupted))
	})
}

// report holds on to a result until it is committed: it cannot be had again.
func (p *stepPool) report(try Try, result action.Result, interrupted bool) {
	for {
		err := p.loop.submit(context.Background(), &command{
			do: func(t *Turn) error {
				t.StepEnded(try, result, interrupted)
				return nil
			},
			committed: func() { delete(p.going, try) },
		})
		if err == nil {
			return
		}
		select {
		case <-time.After(retryInterval):
		case <-p.loop.stopped:
			return
		}
	}
}

func (p *stepPool) kill(run store.RunID) {
	for try, cancel := range p.going {
		if try.Run == run {
			cancel(errCancelled)
		}
	}
}

func (p *stepPool) interrupt() {
	for _, cancel := range p.going {
		cancel(errInterrupted)
	}
}
