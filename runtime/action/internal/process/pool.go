// Package process runs programs so that none outlives the runner. A supervisor
// process starts them, each in a group of its own within the supervisor's
// session. When the runner dies the supervisor ends them; when the supervisor
// dies the runner does; when both die the next runner finds them by that session.
package process

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"
)

// Config is what a Pool needs.
type Config struct {
	// Record is the file through which one Pool tells the next what it left.
	Record string
	// Supervisor is a command that calls Supervise, and Env its environment.
	Supervisor []string
	Env        []string
	// Mark is text that every program of this Pool has in its environment.
	Mark   string
	Logger *slog.Logger
}

// Pool runs programs under one supervisor, which it replaces if it dies.
type Pool struct {
	config Config
	record *record
	closed atomic.Bool

	mu       sync.Mutex
	link     *link
	leaseEnd time.Time
}

var errClosed = errors.New("the runner is stopping")

// Open returns once the processes of an earlier Pool have ended.
func Open(ctx context.Context, c Config) (*Pool, error) {
	record, err := openRecord(ctx, c.Record)
	if err != nil {
		return nil, err
	}
	p := &Pool{config: c, record: record}
	if err = p.endLeftovers(ctx); err == nil {
		_, err = p.supervisor()
	}
	if err != nil {
		return nil, errors.Join(err, record.file.Close())
	}
	return p, nil
}

func (p *Pool) endLeftovers(ctx context.Context) error {
	session, err := p.record.leftover(ctx, p.config.Mark)
	if session != 0 {
		p.config.Logger.Info("ending the processes that an earlier runner left", "sid", session)
		err = end(ctx, session, everyGroup)
	}
	if err != nil {
		return fmt.Errorf("ending the processes of an earlier runner: %w", err)
	}
	return nil
}

// supervisor returns the current supervisor, or a new one if that has gone.
func (p *Pool) supervisor() (*link, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed.Load() {
		return nil, errClosed
	}
	if p.link != nil && !isClosed(p.link.gone) {
		return p.link, nil
	}
	l, err := launch(&p.config, p.record)
	if err != nil {
		return nil, fmt.Errorf("starting the supervisor of steps: %w", err)
	}
	go func() {
		defer close(l.gone)
		if err := l.listen(); err != nil || !p.closed.Load() {
			p.config.Logger.Warn("the supervisor of steps died, and its steps were ended", "error", err)
		}
	}()
	p.link = l
	if !p.leaseEnd.IsZero() {
		l.tell(order{Lease: leaseUntil(p.leaseEnd)})
	}
	return l, nil
}

// Renew lets programs run until a time. Past that they are ended, and none starts
// until the next call.
func (p *Pool) Renew(until time.Time) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.leaseEnd = until
	p.link.tell(order{Lease: leaseUntil(until)})
}

// Close ends every program, and waits for that.
func (p *Pool) Close() error {
	if p.closed.Swap(true) {
		return nil
	}
	p.mu.Lock()
	l := p.link
	p.mu.Unlock()
	l.hangUp()
	<-l.gone
	return p.record.file.Close()
}

func isClosed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}
