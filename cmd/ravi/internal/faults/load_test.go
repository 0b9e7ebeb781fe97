package faults

import (
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nats-io/nats.go"

	"ravi/cmd/ravi/internal/ravitest"
	"ravi/runtime/bus"
	"ravi/runtime/bus/bustest"
)

// loadRoutines gives each event to two jobs. Each has a shell and an HTTP step
// that add a line to the note "ledger", and then a write to the store. Only one
// can ask the ledger what happened, and only that one has a key of its own.
const loadRoutines = `
variable "edition" { default = "0" }

base "items" {
  field "work" { type = "text" }
}

locals {
  record = "echo \"$EFFECT $RAVI_IDEMPOTENCY_KEY\" >> ~/ledger"
  verify = "if grep -q \"$RAVI_IDEMPOTENCY_KEY\" ~/ledger; then echo done; else echo absent; fi"
}

routine "r" {
  trigger "plain" {
    topic       = "test.load"
    concurrency = 4

    shell "shell" {
      command = local.record
      env     = { EFFECT = "plain ${data.eventId} shell", EDITION = var.edition }
    }
    http "http" {
      url  = %[1]q
      body = "plain ${data.eventId} http"
    }
    insert "row" {
      base   = base.items
      values = { work = "plain ${data.eventId} row" }
    }
  }

  trigger "verified" {
    topic           = "test.load"
    concurrency     = 4
    idempotency_key = data.eventId

    shell "shell" {
      command = local.record
      env     = { EFFECT = "verified ${data.eventId} shell", EDITION = var.edition }
      verify  = local.verify
    }
    http "http" {
      url    = %[1]q
      body   = "verified ${data.eventId} http"
      verify = local.verify
    }
    insert "row" {
      base   = base.items
      values = { work = "verified ${data.eventId} row" }
    }
  }
}
`

// load is a stream of events whose effects are recorded outside the store. It
// knows nothing of runners, so any number of them may serve it.
type load struct {
	*site
	random *rand.Rand
	// ids names each event once, and unsent lists what is left to send, repeats included.
	ids, unsent []string
	// outside is nil where runners have their own NATS server.
	outside *bustest.Server

	destination *httptest.Server
	connections atomic.Int64

	sending sync.WaitGroup
	// lastSend is closed once all that was handed to send is acknowledged.
	lastSend chan struct{}
}

// newLoad plans so many events, and a second copy of every fifth. Nothing is applied yet.
func newLoad(t *testing.T, events int, outside *bustest.Server) *load {
	t.Helper()
	l := &load{random: seeded(t), outside: outside, lastSend: make(chan struct{})}
	close(l.lastSend)
	l.destination = httptest.NewUnstartedServer(http.HandlerFunc(l.record))
	l.destination.Config.ConnState = l.countConnection
	l.destination.Start()
	t.Cleanup(l.destination.Close)
	l.site = draftSite(t, fmt.Sprintf(loadRoutines, l.destination.URL))
	l.writeNote("ledger", "")
	t.Cleanup(l.sending.Wait)

	for i := range events {
		l.ids = append(l.ids, "e"+strconv.Itoa(i))
	}
	l.unsent = slices.Concat(l.ids, l.ids[:events/5])
	l.random.Shuffle(len(l.unsent), func(i, j int) { l.unsent[i], l.unsent[j] = l.unsent[j], l.unsent[i] })
	return l
}

func seeded(t *testing.T) *rand.Rand {
	t.Helper()
	seed := uint64(sized(1, rand.Int()))
	if text := os.Getenv("RAVI_SEED"); text != "" {
		var err error
		seed, err = strconv.ParseUint(text, 10, 64)
		must(t, err)
	}
	t.Logf("RAVI_SEED=%d", seed)
	return rand.New(rand.NewPCG(seed, 0))
}

// onEachBus runs a test with the built-in NATS server, and with one outside the runner.
func onEachBus(t *testing.T, test func(t *testing.T, outside *bustest.Server)) {
	t.Run("built-in", func(t *testing.T) {
		t.Parallel()
		test(t, nil)
	})
	t.Run("outside", func(t *testing.T) {
		t.Parallel()
		test(t, bustest.Start(t))
	})
}

// flags returns what a runner needs to serve the load.
func (l *load) flags() []string {
	if l.outside == nil {
		return nil
	}
	return []string{"--nats", l.outside.URL}
}

// record is the destination of the HTTP steps. It ignores their key, as many do.
func (l *load) record(_ http.ResponseWriter, r *http.Request) {
	effect, err := io.ReadAll(r.Body)
	if err != nil || len(effect) == 0 {
		return
	}
	ledger, err := os.OpenFile(l.notePath("ledger"), os.O_WRONLY|os.O_APPEND, 0)
	if err == nil {
		defer ledger.Close()
		_, err = fmt.Fprintf(ledger, "%s %s\n", effect, r.Header.Get("Idempotency-Key"))
	}
	if err != nil {
		l.t.Error(err)
	}
}

func (l *load) countConnection(_ net.Conn, state http.ConnState) {
	switch state {
	case http.StateNew:
		l.connections.Add(1)
	case http.StateClosed:
		l.connections.Add(-1)
	}
}

// awaitQuietDestination waits until a dead runner's last requests are in the
// ledger, since verify can be no more right than what it reads.
func (l *load) awaitQuietDestination() {
	l.t.Helper()
	// Connections are accepted in order, so after this one all are counted.
	response, err := l.destination.Client().Get(l.destination.URL)
	must(l.t, err)
	must(l.t, response.Body.Close())
	awaitTrue(l.t, "the destination to be quiet", func() bool {
		l.destination.Client().CloseIdleConnections()
		return l.connections.Load() == 0
	})
}

// send sends the next events in the background, in small batches, by NATS or by
// ravi emit. As a careful sender does, it repeats a batch until it is acknowledged.
func (l *load) send(count int) {
	const batchSize = 6
	count = min(count, len(l.unsent))
	for batch := range slices.Chunk(l.unsent[:count], batchSize) {
		way := []func([]string) error{l.publish, l.publish, l.emitBatch}[l.random.IntN(3)]
		var payloads []string
		for _, id := range batch {
			payloads = append(payloads, fmt.Sprintf(`{"eventId":%q}`, id))
		}
		l.insist(func() error { return way(payloads) })
	}
	l.unsent = l.unsent[count:]
}

// reapply changes both jobs, in its turn among the events.
func (l *load) reapply() {
	edition := l.random.Int()
	l.insist(func() error { return l.attempt("", "apply", "--var", fmt.Sprint("edition=", edition)) })
}

// insist does something after all that came before it, until it works.
func (l *load) insist(do func() error) {
	before, done := l.lastSend, make(chan struct{})
	l.lastSend = done
	l.sending.Go(func() {
		defer close(done)
		<-before
		ctx, cancel := context.WithTimeout(l.t.Context(), ravitest.Patience)
		defer cancel()
		for !l.t.Failed() && l.t.Context().Err() == nil {
			err := do()
			if err == nil {
				return
			}
			select {
			case <-time.After(20 * time.Millisecond):
			case <-ctx.Done():
				l.t.Errorf("never acknowledged: %v", err)
			}
		}
	})
}

func (l *load) emitBatch(payloads []string) error {
	return l.attempt(strings.Join(payloads, "\n"), "emit", "test.load", "-")
}

func (l *load) attempt(stdin string, args ...string) error {
	if result := l.Try(stdin, args...); result.Code != 0 {
		return fmt.Errorf("ravi %s: %s", args[0], result.Stderr)
	}
	return nil
}

// publish sets no Nats-Msg-Id, or the stream would drop the repeats before a runner saw them.
func (l *load) publish(payloads []string) error {
	url, err := l.natsURL()
	if err != nil {
		return err
	}
	conn, err := nats.Connect(url, nats.NoReconnect())
	if err != nil {
		return err
	}
	defer conn.Close()
	stream, err := conn.JetStream()
	for _, payload := range payloads {
		if err == nil {
			_, err = stream.Publish("test.load", []byte(payload))
		}
	}
	return err
}

func (l *load) natsURL() (string, error) {
	if l.outside != nil {
		return l.outside.URL, nil
	}
	url, err := os.ReadFile(filepath.Join(l.State, bus.URLFile))
	return strings.TrimSpace(string(url)), err
}
