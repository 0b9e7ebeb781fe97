package store

import (
	"context"
	"errors"
	"fmt"
	"time"

	"ravi/internal/wait"
)

const answerGrace = time.Second

var errSilent = errors.New("the server gave no answer, and is not working on one")

// exchange runs one round trip, and cuts it short if its connection has fallen
// silent, as after a failover or behind a proxy that has lost its far side. The
// runner would otherwise wait for ever, while another connection renews its lease.
//
// A plain timeout would also end a long statement, or a long wait for the lock.
// So each time that patience runs out, the server is asked on a new connection.
func (p *pipeline) exchange(ctx context.Context, trip func(context.Context) error) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	server, backend := p.server, p.conn.PgConn().PID()
	watch := time.AfterFunc(server.patience, func() {
		for server.isWorking(ctx, backend) && wait.For(ctx, server.patience) {
			continue
		}
		// An answer that was finished just now gets the time to arrive.
		wait.For(ctx, answerGrace)
		cancel(errSilent)
	})
	defer watch.Stop()
	err := trip(ctx)
	if err != nil && errors.Is(context.Cause(ctx), errSilent) {
		return fmt.Errorf("%w: %w", errSilent, err)
	}
	return err
}

// isWorking reports whether a server process is known to be running a statement, and not waiting for its client.
func (p *postgres) isWorking(ctx context.Context, backend uint32) (working bool) {
	ctx, cancel := context.WithTimeout(ctx, p.config.ConnectTimeout)
	defer cancel()
	conn, err := p.connect(ctx)
	if err != nil {
		return false
	}
	defer conn.Close(ctx)
	err = conn.QueryRow(ctx, `SELECT true FROM pg_stat_activity
		WHERE pid = $1 AND state = 'active' AND wait_event_type IS DISTINCT FROM 'Client'`, backend).Scan(&working)
	return err == nil && working
}
