// Package store holds all of ravi's SQL: the schema, its migrations, and one
// named operation for each thing that the engine reads or writes.
package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// ErrNoStore says that nothing was ever written at a location.
var ErrNoStore = errors.New("no store")

const mostReaders = 4

// Store is an open database.
type Store struct {
	db      *sql.DB
	dialect dialect
	// Each pool is a fixed set of slots, which open their connection on first use.
	writers, readers, leases chan *session
}

// dialect is what differs between databases.
type dialect struct {
	beginWrite, beginRead, beginMigrate string
	// now is the database's clock, or NULL where it has none of its own.
	now string
	// rewrite adapts a statement that is written with $1 placeholders.
	rewrite func(query string) string
	// tidy gives unused space back, outside any transaction.
	tidy func(ctx context.Context, conn *sql.Conn) error
	// afterWrite, where set, follows each commit that wrote something.
	afterWrite func(ctx context.Context, conn *sql.Conn)
	// shared is nil for a database that only one runner can use.
	shared *postgres
}

func newStore(db *sql.DB, d dialect, readers int) *Store {
	s := &Store{db: db, dialect: d, writers: newPool(1), leases: newPool(1)}
	s.readers = s.writers
	if readers > 0 {
		s.readers = newPool(readers)
	}
	return s
}

func newPool(size int) chan *session {
	pool := make(chan *session, size)
	for range size {
		pool <- &session{}
	}
	return pool
}

// Write runs work in a transaction that excludes every other writer, and
// commits unless work or one of its statements fails.
func (s *Store) Write(ctx context.Context, work func(*Tx) error) error {
	return s.transact(ctx, s.writers, s.dialect.beginWrite, func(tx *Tx) error {
		tx.loadControl()
		before := tx.Control
		if err := work(tx); err != nil {
			return err
		}
		if tx.wrote || tx.Control != before {
			tx.saveControl()
		}
		return nil
	})
}

// Read runs work on a snapshot.
func (s *Store) Read(ctx context.Context, work func(*Tx) error) error {
	return s.transact(ctx, s.readers, s.dialect.beginRead, func(tx *Tx) error {
		tx.loadControl()
		tx.asker = ctx
		return work(tx)
	})
}

func (s *Store) transact(ctx context.Context, pool chan *session, begin string, work func(*Tx) error) error {
	return s.withSession(ctx, pool, func(session *session) error {
		// A statement that is cut short would leave the outcome of a commit open.
		tx := &Tx{ctx: context.WithoutCancel(ctx), session: session, dialect: &s.dialect}
		tx.script(begin)
		err := work(tx)
		if err == nil {
			tx.script("COMMIT")
		} else {
			tx.script("ROLLBACK")
		}
		if tx.err != nil {
			// Dropping the connection ends the transaction, whatever state it is in.
			session.close()
			return &Failure{tx.err}
		}
		if tx.wrote && s.dialect.afterWrite != nil {
			s.dialect.afterWrite(tx.ctx, session.conn)
		}
		return err
	})
}

func (s *Store) withSession(ctx context.Context, pool chan *session, use func(*session) error) error {
	select {
	case session := <-pool:
		defer func() { pool <- session }()
		if err := session.connect(ctx, s.db); err != nil {
			return &Failure{err}
		}
		hasReturned := false
		defer func() {
			// An HTTP server outlives a panic, and the transaction must not.
			if !hasReturned {
				session.abandon()
			}
		}()
		err := use(session)
		hasReturned = true
		return err
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// Tidy gives the space of deleted data back to the disk.
func (s *Store) Tidy(ctx context.Context) error {
	return s.withSession(ctx, s.writers, func(session *session) error { return s.dialect.tidy(ctx, session.conn) })
}

// Close waits for the open transactions and closes the database.
func (s *Store) Close() error {
	pools := []chan *session{s.writers, s.leases}
	if s.readers != s.writers {
		pools = append(pools, s.readers)
	}
	for _, pool := range pools {
		for range cap(pool) {
			session := <-pool
			session.close()
			// Late callers get the closed database's error and do not hang.
			defer func() { pool <- session }()
		}
	}
	return s.db.Close()
}

// Failure is an error of the database itself: nothing was written, unless it is
// InDoubt, and the same work may succeed later.
type Failure struct{ Err error }

func (f *Failure) Error() string { return fmt.Sprintf("the store failed: %v", f.Err) }
func (f *Failure) Unwrap() error { return f.Err }

// InDoubt reports whether the transaction may have been committed all the same.
func (f *Failure) InDoubt() bool { return errors.Is(f.Err, errCommitInDoubt) }

// Open opens the store in a state directory or at a PostgreSQL URL, or returns ErrNoStore.
func Open(ctx context.Context, dir string) (*Store, error) {
	if IsPostgres(dir) {
		return openPostgres(ctx, dir, defaultPatience, false)
	}
	path, err := filepath.Abs(filepath.Join(dir, FileName))
	if err != nil {
		return nil, err
	}
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		return nil, ErrNoStore
	}
	s, err := openSQLite(ctx, fileURL(path)+"?mode=rw&"+connectionPragmas, path, mostReaders)
	if err != nil {
		return nil, fmt.Errorf("opening %s: %w", path, err)
	}
	return s, nil
}

// Create is Open, but makes the directory and the store where there are none.
func Create(ctx context.Context, dir string) (*Store, error) {
	if IsPostgres(dir) {
		return CreateShared(ctx, dir, defaultPatience)
	}
	s, err := Open(ctx, dir)
	if !errors.Is(err, ErrNoStore) {
		return s, err
	}
	if err := createFile(ctx, dir); err != nil {
		return nil, fmt.Errorf("creating a store in %s: %w", dir, err)
	}
	return Open(ctx, dir)
}
