package process

import (
	"context"
	"errors"
	"io"
	"syscall"
	"time"
)

// Program is what to execute.
type Program struct {
	Path string
	Args []string
	Env  []string
	Dir  string
}

// Command is a program with its streams.
type Command struct {
	Program
	Stdin string
	// Stdout and Stderr must not fail. They are not written after Run returns.
	Stdout, Stderr io.Writer
	// Tick, where set, is called once a second by the goroutine that called Run.
	Tick func()
}

// Cut says why a program was not left to end by itself.
type Cut int

// The reasons for a cut.
const (
	Uncut Cut = iota
	// Stopped means that the context ended, or the Pool was closed.
	Stopped
	// Lapsed means that Renew was not called in time.
	Lapsed
	// Lost means that the supervisor died, so there is no status.
	Lost
)

// Exit is how a program ended.
type Exit struct {
	Status syscall.WaitStatus
	Cut    Cut
}

// settleTime is how long output waits in its pipe before anyone reads it. A
// program that ends sooner costs no goroutine and no wake-up for its streams.
const settleTime = 20 * time.Millisecond

// Run returns once the program and all of its group have ended. An error means
// that it never started.
func (p *Pool) Run(ctx context.Context, c *Command) (Exit, error) {
	streams, err := openStreams(c)
	if err != nil {
		return Exit{}, err
	}
	defer streams.finish()
	l, id, reports, err := p.start(ctx, &c.Program, streams.theirs)
	if err != nil {
		return Exit{}, err
	}
	timer := time.NewTimer(settleTime)
	defer timer.Stop()
	for done := ctx.Done(); ; {
		select {
		case r := <-reports:
			return r.exit()
		case <-l.gone:
			if len(reports) == 0 {
				return Exit{Cut: Lost}, nil
			}
		case <-done:
			done = nil
			l.tell(order{ID: id})
		case <-timer.C:
			timer.Reset(time.Second)
			_ = l.vouch() // the mark is proof enough for all but a rare program
			if !streams.following {
				streams.follow()
			} else if c.Tick != nil {
				c.Tick()
			}
		}
	}
}

// start gives the program to the supervisor or, if that has just died, to the next.
func (p *Pool) start(ctx context.Context, program *Program, streams []int) (l *link, id uint64, reports <-chan report, err error) {
	for range 2 {
		if ctx.Err() != nil {
			return nil, 0, nil, context.Cause(ctx)
		}
		if l, err = p.supervisor(); err != nil {
			break
		}
		if id, reports, err = l.start(program, streams); err == nil {
			break
		}
		l.hangUp()
		<-l.gone
	}
	return l, id, reports, err
}

func (r report) exit() (Exit, error) {
	switch {
	case r.Errno == 0:
		return Exit{Status: r.Status, Cut: r.Cut}, nil
	case r.Cut == Lapsed:
		return Exit{}, errors.New("the runner's lease has run out")
	}
	return Exit{}, r.Errno
}
