package store

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/ncruces/go-sqlite3"
	"github.com/ncruces/go-sqlite3/driver"

	"golang.org/x/sync/errgroup"
)

func create(t *testing.T, dir string) *Store {
	t.Helper()
	s, err := Create(t.Context(), dir)
	check(t, err)
	t.Cleanup(func() { _ = s.Close() })
	return s
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestStoreIsDurableAndPrivate(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "odd name?#%&é")
	if _, err := Open(t.Context(), dir); !errors.Is(err, ErrNoStore) {
		t.Fatalf("opening nothing gave %v", err)
	}
	check(t, create(t, dir).Write(t.Context(), func(tx *Tx) error {
		tx.AddBlob("h", nil)
		const full = "2"
		if mode, sync := first(tx, column[string], `PRAGMA journal_mode`), first(tx, column[string], `PRAGMA synchronous`); mode != "wal" || sync != full {
			t.Errorf("the journal is %s, and synchronous is %s", mode, sync)
		}
		return nil
	}))
	entries, err := os.ReadDir(dir)
	check(t, err)
	for _, entry := range entries {
		info, err := entry.Info()
		check(t, err)
		// The shared-memory file holds page numbers, and no data.
		if info.Mode().Perm() != 0o600 && entry.Name() != FileName+"-shm" {
			t.Errorf("%s has mode %s", entry.Name(), info.Mode())
		}
	}
}

func TestProcessesThatStartTogetherShareOneStore(t *testing.T) {
	dir := t.TempDir()
	var group errgroup.Group
	for range 8 {
		group.Go(func() error {
			s, err := Create(t.Context(), dir)
			if err != nil {
				return err
			}
			return errors.Join(s.Write(t.Context(), func(tx *Tx) error { tx.NewRunID(); return nil }), s.Close())
		})
	}
	check(t, group.Wait())
	check(t, create(t, dir).Read(t.Context(), func(tx *Tx) error {
		if tx.Control.lastRun != 8 {
			t.Errorf("the store counts %d of 8 writes", tx.Control.lastRun)
		}
		return nil
	}))
}

func TestStoreFromANewerReleaseIsRefusedUntouched(t *testing.T) {
	dir := t.TempDir()
	s := create(t, dir)
	check(t, s.Write(t.Context(), func(tx *Tx) error { tx.exec(`INSERT INTO migrations VALUES (99)`); return nil }))
	check(t, s.Close())
	before, err := os.ReadFile(filepath.Join(dir, FileName))
	check(t, err)
	if _, err := Create(t.Context(), dir); err == nil || !strings.Contains(err.Error(), "format 99") {
		t.Fatalf("got %v", err)
	}
	after, err := os.ReadFile(filepath.Join(dir, FileName))
	if check(t, err); !bytes.Equal(before, after) {
		t.Error("the file was changed")
	}
}

func size(t *testing.T, path string) int64 {
	t.Helper()
	info, err := os.Stat(path)
	check(t, err)
	return info.Size()
}

func TestPruningGivesSpaceBack(t *testing.T) {
	dir := t.TempDir()
	s := create(t, dir)
	fill(t, s, 20)
	check(t, s.Write(t.Context(), func(tx *Tx) error { tx.PruneSpareEvents(time.Time{}, 0, 100); return nil }))
	check(t, s.Tidy(t.Context()))
	if got := size(t, filepath.Join(dir, FileName)); got > 1<<20 {
		t.Errorf("an emptied store takes %d bytes", got)
	}
}

func fill(t *testing.T, s *Store, megabytes int) {
	t.Helper()
	check(t, s.Write(t.Context(), func(tx *Tx) error {
		for range megabytes {
			tx.AddEvent(&Event{ID: tx.NewEventID(), StoredAt: time.Unix(1, 0), Data: make([]byte, 1<<20)}, true)
		}
		return nil
	}))
}

func TestLogStaysBoundedUnderReadersThatAlwaysOverlap(t *testing.T) {
	dir := t.TempDir()
	s := create(t, dir)
	var readers errgroup.Group
	stop := make(chan struct{})
	for range mostReaders {
		readers.Go(func() (err error) {
			for isStopped := false; !isStopped && err == nil; {
				err = s.Read(t.Context(), func(*Tx) error {
					select {
					case <-stop:
						isStopped = true
					case <-time.After(100 * time.Millisecond):
					}
					return nil
				})
			}
			return err
		})
	}
	var largest int64
	for range 50 {
		fill(t, s, 4)
		largest = max(largest, size(t, filepath.Join(dir, FileName+"-wal")))
	}
	close(stop)
	if check(t, readers.Wait()); largest > 2*walLimit {
		t.Errorf("the log grew to %d MiB", largest>>20)
	}
}

// The hot queries must cost the same however much is stored.
func TestQueriesUseTheirIndexes(t *testing.T) {
	s, now := create(t, t.TempDir()), time.Unix(1, 0)
	check(t, s.Write(t.Context(), func(tx *Tx) error {
		clear(tx.session.statements)
		job := JobID(1)
		tx.RunByIdentity(job, "")
		tx.OpenRun(job, 1)
		tx.HasQueuedRun(job, 1, 1)
		tx.QueueHead(job, Ready)
		tx.FirstWaiter("", job)
		tx.DueRun(now)
		tx.RunningIDs()
		tx.UnsettledRuns(job, 1)
		tx.DueJobs(now, 1)
		tx.ReadyJobs(true, 1)
		tx.Unlock(1)
		tx.Claimants(1)
		tx.IsEarly(EarlyEvent{})
		tx.Rows(1, 0, 1)
		tx.RowsWith(IndexKey{}, 0, 1)
		tx.Runs(RunFilter{Job: &job}, 1, 0)
		tx.Runs(RunFilter{State: Failed}, 1, 0)
		tx.Runs(RunFilter{Job: &job, State: Failed}, 1, 0)
		tx.OldRuns(now, 1, 0)
		for query := range tx.session.statements {
			if plan := explain(t, tx, query); strings.Contains(plan, "SCAN") || strings.Contains(plan, "TEMP B-TREE") ||
				strings.Contains(plan, "runs_by_job") && strings.Contains(query, " AND state") {
				t.Errorf("%s\nis answered by: %s", query, plan)
			}
		}
		return tx.session.conn.Raw(func(conn any) error {
			for statement := range conn.(driver.Conn).Raw().Stmts() {
				if strings.Contains(statement.SQL(), "?") && statement.Status(sqlite3.STMTSTATUS_REPREPARE, false) > 0 {
					t.Errorf("%s\nis compiled again at each use", statement.SQL())
				}
			}
			return nil
		})
	}))
}

func explain(t *testing.T, tx *Tx, query string) (plan string) {
	t.Helper()
	rows, err := tx.session.conn.QueryContext(t.Context(), "EXPLAIN QUERY PLAN "+tx.dialect.rewrite(query))
	check(t, err)
	defer rows.Close()
	for rows.Next() {
		var id, parent, unused int
		var step string
		check(t, rows.Scan(&id, &parent, &unused, &step))
		plan += step + "; "
	}
	check(t, rows.Err())
	return plan
}
