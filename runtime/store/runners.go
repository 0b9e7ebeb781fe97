package store

import (
	"context"
	"database/sql"
	"time"
)

// Runner is a runner of a shared store, for as long as it keeps one lease.
type Runner struct {
	Name      string    `json:"-"`
	UpSince   time.Time `json:"-"`
	ExpiresAt time.Time `json:"-"`

	Host string `json:"host"`
	PID  int    `json:"pid"`
	NATS string `json:"nats"`
}

// Runners returns those whose steps nobody has taken over, the oldest first.
func (tx *Tx) Runners() []Runner {
	return list(tx, func(rows *sql.Rows) (r Runner, err error) {
		err = rows.Scan(&r.Name, timeColumn{&r.UpSince}, timeColumn{&r.ExpiresAt}, jsonColumn{&r})
		return r, err
	}, `SELECT name, up_since, expires_at, detail FROM runners ORDER BY up_since, name`)
}

// LiveRunners returns those whose lease has not run out. A SQLite store has none.
func (tx *Tx) LiveRunners() (live []Runner) {
	for _, r := range tx.Runners() {
		if r.ExpiresAt.After(tx.began) {
			live = append(live, r)
		}
	}
	return live
}

// DropRunner forgets a runner, and reports false if it has renewed its lease since it was read.
func (tx *Tx) DropRunner(r Runner) bool {
	return tx.touch(`DELETE FROM runners WHERE name = $1 AND expires_at = $2`, r.Name, micros(r.ExpiresAt)) > 0
}

// TakeLease adds a runner under a name that was never used.
func (s *Store) TakeLease(ctx context.Context, r Runner, length time.Duration) error {
	return s.outsideLock(ctx, func(tx *Tx) {
		tx.touch(`INSERT INTO runners VALUES ($1, `+postgresNow+`, `+postgresNow+` + $2, $3)`, r.Name, length.Microseconds(), tx.encode(r))
	})
}

// RenewLease reports false for a lease that has run out, which nothing brings back.
func (s *Store) RenewLease(ctx context.Context, name string, length time.Duration) (held bool, err error) {
	err = s.outsideLock(ctx, func(tx *Tx) {
		held = tx.touch(`UPDATE runners SET expires_at = `+postgresNow+` + $2 WHERE name = $1 AND expires_at > `+postgresNow,
			name, length.Microseconds()) > 0
	})
	return held, err
}

// GiveUpLease lets others take over at once from a runner whose steps have all
// ended, by putting its expiry at the start of time.
func (s *Store) GiveUpLease(ctx context.Context, name string) error {
	return s.outsideLock(ctx, func(tx *Tx) {
		tx.loadControl()
		tx.Announce()
		tx.touch(`UPDATE runners SET expires_at = 1 WHERE name = $1`, name)
	})
}

// EvictSilent ends the session of a writer that has fallen silent in the middle
// of a message. The server's own timeout covers only the time between two.
func (s *Store) EvictSilent(ctx context.Context) error {
	return s.outsideLock(ctx, func(tx *Tx) {
		tx.touch(`SELECT pg_terminate_backend(pid) FROM pg_stat_activity JOIN pg_locks USING (pid)
			WHERE database = datid AND datname = current_database() AND usename = current_user
			AND relation = 'control'::regclass AND mode = 'ExclusiveLock' AND granted
			AND state = 'active' AND wait_event_type = 'Client' AND state_change < clock_timestamp() - $1::bigint * interval '1 microsecond'`,
			s.dialect.shared.patience.Microseconds())
	})
}

// outsideLock runs statements that commit as they are sent, on a connection of
// their own, so that no lease waits for a writer or a reader.
func (s *Store) outsideLock(ctx context.Context, work func(*Tx)) error {
	return s.withSession(ctx, s.leases, func(session *session) error {
		tx := &Tx{ctx: ctx, session: session, dialect: &s.dialect}
		if work(tx); tx.err != nil {
			session.close()
			return &Failure{tx.err}
		}
		return nil
	})
}
