package store_test

import (
	"context"
	"errors"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgproto3"
	"pgregory.net/rapid"

	"ravi/runtime/action"
	"ravi/runtime/bus"
	"ravi/runtime/bus/bustest"
	"ravi/runtime/store"
	"ravi/runtime/store/storetest"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func openAt(t *testing.T, location string) *store.Store {
	t.Helper()
	s, err := store.Create(t.Context(), location)
	must(t, err)
	t.Cleanup(func() { must(t, s.Close()) })
	return s
}

func impatient(t *testing.T, url string) *store.Store {
	t.Helper()
	s, err := store.CreateShared(t.Context(), url, time.Second)
	must(t, err)
	t.Cleanup(func() { must(t, s.Close()) })
	return s
}

func TestAnyTextComesBackAsItWent(t *testing.T) {
	s := storetest.New(t)
	rapid.Check(t, func(rt *rapid.T) {
		text := strings.Join(rapid.SliceOf(rapid.SampledFrom([]string{"\x00", "\x01", "\xff", "ff", `\`, "é"})).Draw(rt, "text"), "")
		write(t, s, func(tx *store.Tx) {
			run := tx.NewRunID()
			tx.Lock(text, run, 0)
			if holder, names := tx.Holder(text), tx.Unlock(run); holder != run || len(names) != 1 || names[0] != text {
				rt.Errorf("%s has the lock, which came back as %q", holder, names)
			}
		})
	})
}

func TestPostgresWritersTakeTurnsFromTheirFirstStart(t *testing.T) {
	t.Parallel()
	const writers, each = 4, 25
	url := storetest.PostgresURL(t)
	if _, err := store.Open(t.Context(), url); !errors.Is(err, store.ErrNoStore) {
		t.Fatalf("an empty database gave %v", err)
	}
	var group sync.WaitGroup
	for range writers {
		group.Go(func() {
			s := openAt(t, url)
			for range each {
				write(t, s, func(tx *store.Tx) { tx.NewRunID() })
			}
		})
	}
	group.Wait()
	write(t, openAt(t, url), func(tx *store.Tx) {
		if next := tx.NewRunID(); next != writers*each+1 {
			t.Errorf("the next run is %s", next)
		}
	})
}

func TestPostgresReadIsASnapshot(t *testing.T) {
	t.Parallel()
	s := openAt(t, storetest.PostgresURL(t))
	must(t, s.Read(t.Context(), func(tx *store.Tx) error {
		write(t, s, func(tx *store.Tx) { tx.SetMark("later", noon, noon) })
		if !tx.Mark("later").IsZero() {
			t.Error("a read saw a later write")
		}
		return nil
	}))
}

func TestFrozenWriterLosesTheControlLock(t *testing.T) {
	t.Parallel()
	url := storetest.PostgresURL(t)
	frozen, other := impatient(t, url), openAt(t, url)
	err := frozen.Write(t.Context(), func(tx *store.Tx) error {
		tx.SetMark("stale", noon, noon)
		write(t, other, func(*store.Tx) {})
		return nil
	})
	// From where the writer stands, the server may have ended it before or after the commit.
	if failure, is := errors.AsType[*store.Failure](err); !is || !failure.InDoubt() {
		t.Fatalf("the frozen write ended with %v", err)
	}
	write(t, frozen, func(tx *store.Tx) {
		if !tx.Mark("stale").IsZero() {
			t.Error("the frozen write was kept")
		}
	})
}

func TestWriterFrozenInTheMiddleOfAMessageIsEvicted(t *testing.T) {
	t.Parallel()
	url := storetest.PostgresURL(t)
	s := impatient(t, url)
	frozen, err := pgx.Connect(t.Context(), url)
	must(t, err)
	defer frozen.Close(t.Context())
	_, err = frozen.Exec(t.Context(), "BEGIN; SET LOCAL idle_in_transaction_session_timeout = '1h'; LOCK TABLE control IN EXCLUSIVE MODE")
	must(t, err)
	frozen.PgConn().Frontend().Send(&pgproto3.Parse{Query: "SELECT 1"})
	must(t, frozen.PgConn().Frontend().Flush())

	written := make(chan error, 1)
	go func() { written <- s.Write(t.Context(), func(*store.Tx) error { return nil }) }()
	bustest.Eventually(t, "the lock to be free", func() bool {
		must(t, s.EvictSilent(t.Context()))
		return len(written) > 0
	})
	must(t, <-written)
}

func TestLeaseIsRenewedOutsideTheLockAndNeverOnceItHasRunOut(t *testing.T) {
	t.Parallel()
	s := openAt(t, storetest.PostgresURL(t))
	must(t, s.TakeLease(t.Context(), store.Runner{Name: "kept"}, time.Hour))
	must(t, s.TakeLease(t.Context(), store.Runner{Name: "lapsed"}, time.Microsecond))
	write(t, s, func(tx *store.Tx) {
		before := tx.Runners()
		for _, r := range before {
			if held, err := s.RenewLease(t.Context(), r.Name, time.Hour); err != nil || held != (r.Name == "kept") {
				t.Errorf("renewing %s: %v, %v", r.Name, held, err)
			}
		}
		if live := tx.LiveRunners(); len(live) != 1 || tx.DropRunner(before[0]) || !tx.DropRunner(before[1]) {
			t.Errorf("%v are live, and %v are left", live, tx.Runners())
		}
	})
}

func TestAnnouncementReachesOtherProcesses(t *testing.T) {
	t.Parallel()
	url := storetest.PostgresURL(t)
	listener, writer := openAt(t, url), openAt(t, url)
	var id string
	write(t, writer, func(tx *store.Tx) { id = tx.Control.StoreID })
	ctx, heard := context.WithCancel(t.Context())
	ended := make(chan error, 1)
	go func() { ended <- listener.Listen(ctx, id, heard) }()
	bustest.Eventually(t, "an announcement", func() bool {
		write(t, writer, (*store.Tx).Announce)
		return len(ended) > 0
	})
	if err := <-ended; !errors.Is(err, context.Canceled) {
		t.Error(err)
	}
}

func TestIdleConnectionsOutliveARestart(t *testing.T) {
	t.Parallel()
	server := storetest.OwnServer(t)
	s := openAt(t, server.URL)
	write(t, s, func(tx *store.Tx) { tx.SetMark("kept", noon, noon) })
	server.Stop()
	must(t, server.Start())
	write(t, s, func(tx *store.Tx) {
		if !tx.Mark("kept").Equal(noon) {
			t.Error("the mark is gone")
		}
	})
}

func TestServerThatDiesInATransactionFailsOnlyThat(t *testing.T) {
	t.Parallel()
	server := storetest.OwnServer(t)
	s := openAt(t, server.URL)
	for _, use := range []func(*store.Tx){
		func(tx *store.Tx) { tx.Runners() },
		func(tx *store.Tx) { tx.Release("a", 1) },
		func(tx *store.Tx) { tx.Lock("a", 1, 0); tx.Holder("a") },
	} {
		err := s.Write(t.Context(), func(tx *store.Tx) error {
			use(tx)
			server.Stop()
			use(tx)
			return nil
		})
		if _, failed := errors.AsType[*store.Failure](err); !failed {
			t.Errorf("the write gave %v", err)
		}
		must(t, server.Start())
		write(t, s, use)
	}
}

func TestCopyKeepsEveryValueAndRefusesATargetInUse(t *testing.T) {
	t.Parallel()
	source, target := openAt(t, t.TempDir()), openAt(t, storetest.PostgresURL(t))
	write(t, source, func(tx *store.Tx) {
		tx.AddBlob("empty", nil)
		tx.SaveLog(1, store.Log{Try: 1, Step: "2027-03-01T09:00:00.10Z", Logs: action.Logs{Stdout: []byte("\x00\xff")}})
		for range 3000 {
			tx.AddOutgoing(bus.Message{Subject: "a.b", ID: "\xff\x00", Data: []byte("{}")})
		}
	})
	contents := func(s *store.Store) (all []any) {
		must(t, s.Read(t.Context(), func(tx *store.Tx) error {
			all = []any{tx.Control, tx.HasBlob("empty"), tx.Logs(1, 0), tx.Outbox(5000, 1<<20)}
			return nil
		}))
		return all
	}
	_, err := source.CopyTo(t.Context(), target)
	must(t, err)
	if _, err := openAt(t, t.TempDir()).CopyTo(t.Context(), target); err == nil || !strings.Contains(err.Error(), "not empty") {
		t.Errorf("a second copy gave %v", err)
	}
	if diff := cmp.Diff(contents(source), contents(target), cmp.AllowUnexported(store.Control{})); diff != "" {
		t.Error(diff)
	}
}

func TestPasswordIsInNoMessage(t *testing.T) {
	t.Parallel()
	// No server listens in an empty directory.
	nowhere := "host=" + t.TempDir()
	for _, url := range []string{
		"postgres://u:hunter2@/db?" + nowhere,
		"postgres:///db?password=hunter2&" + nowhere,
		"postgres://u:hunter2%zz@/db?" + nowhere,
		"postgres://u:1/hunter2@/db?" + nowhere,
		"postgres://u:a@hunter2@/db?" + nowhere,
		"postgres://u:hunter2@/db?sslmode=wrong&" + nowhere,
	} {
		_, err := store.Create(t.Context(), url)
		if err == nil || strings.Contains(err.Error()+store.Describe(url), "hunter2") {
			t.Errorf("%s is described as %s, and gave %v", url, store.Describe(url), err)
		}
	}
}
