package store

import (
	"context"
	"database/sql"
	"errors"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/ncruces/go-sqlite3"
	"github.com/ncruces/go-sqlite3/driver"

	"ravi/schema/fault"
)

// FileName is the SQLite database within a state directory.
const FileName = "ravi.db"

const (
	// walLimit is the size past which the write-ahead log is emptied by force.
	walLimit = 64 << 20

	busyTimeout       = "busy_timeout(10000)"
	connectionPragmas = "_pragma=" + busyTimeout + "&_pragma=synchronous(full)&_pragma=cache_size(-16000)" +
		"&_pragma=temp_store(memory)&_pragma=wal_autocheckpoint(4000)&_pragma=journal_size_limit(33554432)"
)

// createFile links a ready database into place, so that processes which start
// together never race to set its journal mode.
func createFile(ctx context.Context, dir string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	draft, err := os.CreateTemp(dir, FileName+".new-*")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	path, err := filepath.Abs(draft.Name())
	if err := errors.Join(err, draft.Close()); err != nil {
		return err
	}
	s, err := openSQLite(ctx, fileURL(path)+"?_pragma=auto_vacuum(incremental)&_pragma=journal_mode(wal)", path, 0)
	if err != nil {
		return err
	}
	if err := s.Close(); err != nil {
		return err
	}
	if err := os.Link(path, filepath.Join(dir, FileName)); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}

// InMemory returns an empty store that lasts until it is closed.
func InMemory(ctx context.Context) (*Store, error) {
	return openSQLite(ctx, "file::memory:", "", 0)
}

func fileURL(path string) string {
	return (&url.URL{Scheme: "file", Path: filepath.ToSlash(path)}).String()
}

// planOnce keeps SQLite from planning with bound values, for which it would
// compile a prepared statement again at each use.
func planOnce(conn *sqlite3.Conn) error {
	_, err := conn.Config(sqlite3.DBCONFIG_ENABLE_QPSG, true)
	return err
}

func openSQLite(ctx context.Context, source, path string, readers int) (*Store, error) {
	// With modeof, the log files are as private as the database.
	if path != "" {
		source += "&modeof=" + strings.ReplaceAll(url.QueryEscape(path), "+", "%20")
	}
	db, err := driver.Open(source, planOnce)
	if err != nil {
		return nil, err
	}
	s := newStore(db, dialect{
		beginWrite:   "BEGIN IMMEDIATE",
		beginMigrate: "BEGIN IMMEDIATE",
		now:          "NULL",
		beginRead:    "BEGIN",
		rewrite:      func(query string) string { return strings.ReplaceAll(query, "$", "?") },
		tidy:         tidySQLite,
		afterWrite:   (&writeAheadLog{path: path + "-wal"}).bound,
	}, readers)
	if err := s.migrate(ctx, `SELECT count(*) FROM sqlite_schema WHERE name = 'migrations'`); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

func tidySQLite(ctx context.Context, conn *sql.Conn) error {
	// A little free space is cheaper to reuse than to give back and take again.
	const slack = 256
	var free int
	if err := conn.QueryRowContext(ctx, `PRAGMA freelist_count`).Scan(&free); err != nil || free <= slack {
		return err
	}
	_, err := conn.ExecContext(ctx, `PRAGMA incremental_vacuum(8192); PRAGMA wal_checkpoint(PASSIVE)`)
	return err
}

// writeAheadLog keeps SQLite's log from growing without end, as it does under
// readers that always overlap.
type writeAheadLog struct {
	path string
	// triedAt is its size when it last could not be emptied: a reader in another
	// process may stay for hours, and must not slow down every write.
	triedAt int64
}

func (w *writeAheadLog) bound(ctx context.Context, conn *sql.Conn) {
	log, err := os.Stat(w.path)
	if err != nil || log.Size() <= walLimit {
		w.triedAt = 0
		return
	}
	if log.Size() > w.triedAt+walLimit/2 {
		w.triedAt = log.Size()
		// The write is committed whatever comes of this.
		_, _ = conn.ExecContext(ctx, `PRAGMA busy_timeout(1000); PRAGMA wal_checkpoint(TRUNCATE)`)
		_, _ = conn.ExecContext(ctx, `PRAGMA `+busyTimeout)
	}
}

// Backup writes a consistent copy of the store to a new file, which works as
// the ravi.db of a state directory.
func (s *Store) Backup(ctx context.Context, path string) error {
	if s.Shared() {
		return fault.New(fault.Usage, "backup copies a SQLite store, and this one is in PostgreSQL").Try("Use pg_dump.")
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	if err = file.Close(); err == nil {
		err = s.withSession(ctx, s.readers, func(session *session) error {
			return session.conn.Raw(func(conn any) error { return conn.(driver.Conn).Raw().Backup("main", fileURL(path)) })
		})
	}
	if err != nil {
		return errors.Join(err, os.Remove(path))
	}
	return nil
}
