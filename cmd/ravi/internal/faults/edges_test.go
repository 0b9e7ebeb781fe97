package faults

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/nats-io/nats.go/jetstream"

	"ravi/runtime/api"
	"ravi/runtime/bus/bustest"
	"ravi/runtime/store"
)

// listener is a runner on someone else's stream, which notes each event's n.
type listener struct {
	*site
	server *bustest.Server
	client jetstream.JetStream
	stream jetstream.Stream
}

func newListener(t *testing.T) *listener {
	t.Helper()
	l := &listener{server: bustest.Start(t), site: newSite(t, routine(trigger("work", shell("note", "echo $N >> ~/done", "env = { N = data.n }"))))}
	l.client = l.server.JetStream()
	l.makeStream()
	return l
}

func (l *listener) makeStream() {
	var err error
	l.stream, err = l.client.CreateStream(l.t.Context(), jetstream.StreamConfig{Name: "THEIRS", Subjects: []string{"test.>"}})
	must(l.t, err)
}

func (l *listener) publish(payload string) {
	l.t.Helper()
	_, err := l.client.Publish(l.t.Context(), "test.work", []byte(payload))
	must(l.t, err)
}

func TestIntakeOutlivesItsConsumerAndItsStream(t *testing.T) {
	t.Parallel()
	l := newListener(t)
	l.Serve("--nats", l.server.URL)
	l.publish(`{"n": 1}`)
	l.awaitNote("done", "1")

	must(t, l.stream.DeleteConsumer(t.Context(), <-l.stream.ConsumerNames(t.Context()).Name()))
	l.publish(`{"n": 2}`)
	l.awaitNote("done", "1", "2")

	must(t, l.client.DeleteStream(t.Context(), "THEIRS"))
	l.awaitProblem(api.IntakeDown, true)
	awaitTrue(t, "an alert", func() bool { return slices.Contains(l.note("alerts"), "late r.work") })
	l.makeStream()
	l.publish(`{"n": 3}`)
	l.awaitNote("done", "1", "2", "3")
	l.awaitProblem(api.IntakeDown, false)
}

func TestEventsDiscardedDuringDowntimeRaiseAnAlert(t *testing.T) {
	t.Parallel()
	l := newListener(t)
	runner := l.Serve("--nats", l.server.URL)
	l.publish(`{"n": 1}`)
	l.awaitRuns("work", store.Succeeded)
	runner.Kill()
	l.publish(`{"n": 2}`)
	must(t, l.stream.Purge(t.Context()))
	l.publish(`{"n": 3}`)

	l.Serve("--nats", l.server.URL)
	l.awaitNote("done", "1", "3")
	l.awaitNote("alerts", "missed r.work")
	l.awaitProblem(api.IntakeGap, true)
}

func TestBadEventsAreCountedAndBlockNothing(t *testing.T) {
	t.Parallel()
	l := newListener(t)
	l.Serve("--nats", l.server.URL)
	for _, payload := range []string{"not JSON", "\x00\xff", "", `{"n": 1}`} {
		l.publish(payload)
	}
	l.awaitNote("done", "1")
	wantEqual(t, "invalid events", l.summary("work").Counters.Invalid, 3)
}

func TestNULAndBrokenUTF8AreKept(t *testing.T) {
	t.Parallel()
	s := newSite(t, routine(trigger("work", shell("print", `cat "$RAVI_TRIGGER_DATA_FILE" > ~/data; printf 'a\000b\377c' >&2; exit 1`))))
	s.Serve()
	const payload = `{"value":"a\u0000b"}`
	s.emit("work", payload)
	run := s.awaitRuns("work", store.Failed)[0]
	s.wantNote("data", payload)
	s.awaitNote("alerts", "failed r.work")
	wantEqual(t, "the log", string(s.storedLog(run).Stderr), "a\x00b\xffc")
}

// storedLog returns the bytes that are kept of a run's first try.
func (s *site) storedLog(run api.Run) (log store.Log) {
	s.t.Helper()
	must(s.t, s.openStore().Read(s.t.Context(), func(tx *store.Tx) error {
		log = tx.Logs(store.ParseRunID(run.ID), 0)[0]
		return nil
	}))
	return log
}

func TestProcessThatCannotStartFailsWithItsCause(t *testing.T) {
	t.Parallel()
	s := newSite(t, routine(
		trigger("missing", block("shell", "start", `argv = ["no-such-program"]`)),
		trigger("theirs", shell("start", "true", `env = { BIG = "${data.value}${data.value}${data.value}" }`)),
		trigger("ours", shell("start", "true"))))
	s.Serve()
	for _, name := range []string{"missing", "theirs", "ours"} {
		s.emit(name, fmt.Sprintf(`{"value": %q}`, strings.Repeat("x", 900<<10)))
	}
	wantText(t, s.awaitRuns("missing", store.Failed)[0].Error, "no-such-program", "no such program")
	wantText(t, s.awaitRuns("theirs", store.Failed)[0].Error, "the variable BIG")
	s.awaitRuns("ours", store.Succeeded)
}
