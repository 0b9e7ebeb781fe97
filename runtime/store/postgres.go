package store

import (
	"cmp"
	"context"
	"crypto/rand"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"net"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"ravi/schema/fault"
)

const (
	// defaultPatience is how long a command may hold the control lock in silence.
	defaultPatience = 30 * time.Second
	connectTimeout  = 10 * time.Second

	// postgresNow is the database's clock, as times are stored.
	postgresNow = `(extract(epoch FROM clock_timestamp()) * 1000000)::bigint`

	// Every query is written for an index. The planner would keep, for a table
	// that has since grown, the scan that it chose while that was empty.
	sessionSettings = `SET enable_seqscan = off; SET enable_bitmapscan = off; SET jit = off;
		SET plan_cache_mode = force_generic_plan; SET client_encoding = 'UTF8';
		SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off'`

	postgresFormat = `SELECT count(*) FROM pg_tables WHERE schemaname = current_schema() AND tablename = 'migrations'`
)

// IsPostgres reports whether a location is a PostgreSQL URL, and not a directory.
func IsPostgres(location string) bool {
	return strings.HasPrefix(location, "postgres://") || strings.HasPrefix(location, "postgresql://")
}

// Describe returns a location with no password in it.
func Describe(location string) string {
	if !IsPostgres(location) {
		return location
	}
	server, err := parsePostgres(location)
	if err != nil {
		return "postgres://"
	}
	return server.String()
}

// postgres is a database that several processes share.
type postgres struct {
	config *pgx.ConnConfig
	// self tells this store's announcements from those of others.
	self string
	// patience is how long either end of a connection may be silent within a transaction.
	patience time.Duration
}

func parsePostgres(location string) (*postgres, error) {
	config, err := pgx.ParseConfig(location)
	// The parser's message may quote a part of the password, and an @ out of
	// place means that it took such a part for something else.
	_, query, _ := strings.Cut(location, "?")
	if err != nil || strings.Contains(config.Host+config.Database+query, "@") {
		return nil, fault.New(fault.Usage, "the PostgreSQL URL, or a PG variable or file that goes with it, cannot be read").
			Try("Write postgres://USER@HOST:PORT/DATABASE?sslmode=MODE, with %XX for any of @ / ? # % in a value. PGPASSWORD or ~/.pgpass can hold the password.")
	}
	config.ConnectTimeout = cmp.Or(config.ConnectTimeout, connectTimeout)
	config.RuntimeParams["application_name"] = cmp.Or(config.RuntimeParams["application_name"], "ravi")
	return &postgres{config: config, self: rand.Text()}, nil
}

func (p *postgres) String() string {
	c := p.config
	return fmt.Sprintf("postgres://%s@%s/%s", c.User, net.JoinHostPort(c.Host, strconv.Itoa(int(c.Port))), c.Database)
}

func (p *postgres) connect(ctx context.Context) (*pgx.Conn, error) {
	conn, err := pgx.ConnectConfig(ctx, p.config)
	if err != nil {
		return nil, err
	}
	if encoding := conn.PgConn().ParameterStatus("server_encoding"); !slices.Contains([]string{"UTF8", "SQL_ASCII"}, encoding) {
		err = fmt.Errorf("the database has the encoding %s, and needs UTF8", encoding)
	} else {
		ctx, cancel := context.WithTimeout(ctx, p.config.ConnectTimeout)
		defer cancel()
		_, err = conn.Exec(ctx, sessionSettings)
	}
	if err != nil {
		return nil, errors.Join(err, conn.Close(ctx))
	}
	return conn, nil
}

// Connect, Open and Driver make it a driver.Connector.
func (p *postgres) Connect(ctx context.Context) (driver.Conn, error) {
	conn, err := p.connect(ctx)
	if err != nil {
		return nil, err
	}
	return &pipeline{server: p, conn: conn, held: &pgx.Batch{}}, nil
}

func (p *postgres) Open(string) (driver.Conn, error) { return nil, errors.ErrUnsupported }
func (p *postgres) Driver() driver.Driver            { return p }

// CreateShared is Create for a runner on PostgreSQL. A write whose process is
// silent for as long as patience is rolled back, which frees the control lock.
func CreateShared(ctx context.Context, location string, patience time.Duration) (*Store, error) {
	return openPostgres(ctx, location, patience, true)
}

func openPostgres(ctx context.Context, location string, patience time.Duration, create bool) (*Store, error) {
	server, err := parsePostgres(location)
	if err != nil {
		return nil, err
	}
	server.patience = patience
	// A writer's snapshots must be younger than its lock, whatever the server's default.
	begin := fmt.Sprintf("BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL idle_in_transaction_session_timeout = %d; ", patience.Milliseconds())
	s := newStore(sql.OpenDB(server), dialect{
		// Unlike a lock on its one row, a lock on the table is granted in order, and writes nothing.
		beginWrite:   begin + "LOCK TABLE control IN EXCLUSIVE MODE",
		beginMigrate: begin + "SELECT pg_advisory_xact_lock(hashtext('ravi'), hashtext(current_schema()))",
		beginRead:    "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY",
		now:          postgresNow,
		rewrite:      strings.NewReplacer(" INTEGER", " BIGINT", " BLOB", " BYTEA", " TEXT", ` TEXT COLLATE "C"`, " WITHOUT ROWID", "").Replace,
		// Autovacuum does that.
		tidy:   func(context.Context, *sql.Conn) error { return nil },
		shared: server,
	}, mostReaders)
	if !create {
		err = s.transact(ctx, s.readers, s.dialect.beginRead, func(tx *Tx) error {
			if first(tx, column[int], postgresFormat) == 0 {
				return ErrNoStore
			}
			return nil
		})
	}
	if err == nil {
		err = s.migrate(ctx, postgresFormat)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("opening %s: %w", server, err), s.Close())
	}
	return s, nil
}

// Shared reports whether several runners can use the store.
func (s *Store) Shared() bool { return s.dialect.shared != nil }

// Now returns the time at which the transaction began, on the database's clock
// where it has one, and else the time given.
func (tx *Tx) Now(local time.Time) time.Time {
	if tx.began.IsZero() {
		return local
	}
	return tx.began
}
