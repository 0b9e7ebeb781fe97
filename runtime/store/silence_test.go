package store_test

import (
	"errors"
	"io"
	"net"
	"net/url"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"ravi/runtime/store"
	"ravi/runtime/store/storetest"
)

// relay stands before a server, as a proxy or a firewall does.
type relay struct {
	url string
	// era is part of each connection. Those of an earlier one stay open, and carry nothing.
	era atomic.Int64
}

type relayedWriter struct {
	io.Writer
	relay *relay
	era   int64
}

func (w relayedWriter) Write(p []byte) (int, error) {
	if w.relay.era.Load() != w.era {
		return len(p), nil
	}
	return w.Writer.Write(p)
}

func newRelay(t *testing.T, server string) *relay {
	address, err := url.Parse(server)
	must(t, err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	t.Cleanup(func() { listener.Close() })
	target := address.Host
	address.Host = listener.Addr().String()
	r := &relay{url: address.String()}
	go func() {
		for near, err := listener.Accept(); err == nil; near, err = listener.Accept() {
			go r.carry(t, near, target)
		}
	}()
	return r
}

func (r *relay) carry(t *testing.T, near net.Conn, target string) {
	defer near.Close()
	far, err := net.Dial("tcp", target)
	if err != nil {
		return
	}
	defer far.Close()
	era := r.era.Load()
	go func() { _, _ = io.Copy(relayedWriter{far, r, era}, near) }()
	if _, _ = io.Copy(relayedWriter{near, r, era}, far); r.era.Load() != era {
		<-t.Context().Done()
	}
}

func TestConnectionThatFallsSilentIsGivenUp(t *testing.T) {
	t.Parallel()
	relay := newRelay(t, storetest.OwnServer(t).URL)
	s := impatient(t, relay.url)
	try := func(work func(*store.Tx)) error {
		ended := make(chan error, 1)
		go func() { ended <- s.Write(t.Context(), func(tx *store.Tx) error { work(tx); return nil }) }()
		select {
		case err := <-ended:
			return err
		case <-time.After(20 * time.Second):
			t.Fatal("the write still waits for an answer")
			return nil
		}
	}

	relay.era.Add(1)
	must(t, try(func(tx *store.Tx) { tx.SetMark("idle", noon, noon) }))

	err := try(func(tx *store.Tx) { relay.era.Add(1); tx.Mark("reading") })
	if failure, is := errors.AsType[*store.Failure](err); !is || failure.InDoubt() {
		t.Errorf("silence in a read gave %v", err)
	}
	err = try(func(tx *store.Tx) { relay.era.Add(1); tx.SetMark("committing", noon, noon) })
	if failure, is := errors.AsType[*store.Failure](err); !is || !failure.InDoubt() {
		t.Errorf("silence in a commit gave %v", err)
	}
	must(t, try(func(tx *store.Tx) {
		if !tx.Mark("idle").Equal(noon) {
			t.Error("the write on a new connection is gone")
		}
	}))
}

func TestLongWaitForTheLockIsNotTakenForSilence(t *testing.T) {
	t.Parallel()
	url := storetest.PostgresURL(t)
	s := impatient(t, url)
	// Unlike the lock at its start, a wait within a write cannot be begun again on a new connection.
	holder, err := pgx.Connect(t.Context(), url)
	must(t, err)
	defer holder.Close(t.Context())
	_, err = holder.Exec(t.Context(), "SET idle_in_transaction_session_timeout = '3s'; BEGIN; LOCK TABLE marks")
	must(t, err)
	write(t, s, func(tx *store.Tx) { tx.Mark("a") })
}
