package bus

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/nats-io/nats.go/jetstream"

	"ravi/runtime/bus/bustest"
	"ravi/schema"
)

// recorder is a sink in memory. It keeps repeats, so that tests see them.
type recorder struct {
	mu        sync.Mutex
	positions map[string]Position
	events    map[string][]Delivery
	reports   map[string][]Health
	// before is called at the start of each Deliver, and may block or fail it.
	before func(ctx context.Context, events []Delivery) error
}

func newRecorder() *recorder {
	return &recorder{positions: map[string]Position{}, events: map[string][]Delivery{}, reports: map[string][]Health{}}
}

func (r *recorder) Position(_ context.Context, pattern string) (Position, error) {
	return r.position(pattern), nil
}

func (r *recorder) Deliver(ctx context.Context, pattern string, events []Delivery) error {
	if r.before != nil {
		if err := r.before(ctx, events); err != nil {
			return err
		}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.events[pattern] = append(r.events[pattern], events...)
	if last := events[len(events)-1].Position; last.Stream != "" {
		r.positions[pattern] = last
	}
	return nil
}

func (r *recorder) Advance(_ context.Context, pattern string, position Position) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.positions[pattern] = position
	return nil
}

func (r *recorder) Report(_ context.Context, pattern string, health Health) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.reports[pattern] = append(r.reports[pattern], health)
	return nil
}

func (r *recorder) position(pattern string) Position {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.positions[pattern]
}

func (r *recorder) delivered(pattern string) []Delivery {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.events[pattern])
}

func (r *recorder) payloads(pattern string) (payloads []string) {
	for _, d := range r.delivered(pattern) {
		payloads = append(payloads, string(d.Data))
	}
	return payloads
}

func (r *recorder) health(pattern string) Health {
	r.mu.Lock()
	defer r.mu.Unlock()
	if reports := r.reports[pattern]; len(reports) > 0 {
		return reports[len(reports)-1]
	}
	return Health{}
}

func (r *recorder) gaps(pattern string) (gaps []string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, health := range r.reports[pattern] {
		if health.Gap != "" {
			gaps = append(gaps, health.Gap)
		}
	}
	return gaps
}

// expect waits for the last of want, and checks that exactly want came.
func (r *recorder) expect(t *testing.T, pattern string, want ...string) {
	t.Helper()
	last := want[len(want)-1]
	bustest.Eventually(t, fmt.Sprintf("event %q on %s", last, pattern), func() bool { return slices.Contains(r.payloads(pattern), last) })
	equal(t, r.payloads(pattern), want)
}

func (r *recorder) expectUp(t *testing.T, pattern string, kind schema.IntakeKind) {
	t.Helper()
	bustest.Eventually(t, fmt.Sprintf("%s to be heard as %s", pattern, kind), func() bool {
		health := r.health(pattern)
		return health.Kind == kind && health.Down == ""
	})
}

func (r *recorder) expectDown(t *testing.T, pattern, reason string) {
	t.Helper()
	bustest.Eventually(t, fmt.Sprintf("%s to be down for %q", pattern, reason), func() bool {
		return strings.Contains(r.health(pattern).Down, reason)
	})
}

// hold makes each Deliver wait until release is called. Entered closes at the first.
func (r *recorder) hold() (entered <-chan struct{}, release func()) {
	in, out := make(chan struct{}), make(chan struct{})
	enter := sync.OnceFunc(func() { close(in) })
	r.before = func(ctx context.Context, _ []Delivery) error {
		enter()
		select {
		case <-out:
			return nil
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return in, func() { close(out) }
}

func open(t testing.TB, c Config) *Bus {
	t.Helper()
	if c.StoreID == "" {
		c.StoreID = "store"
	}
	b, err := Open(t.Context(), c)
	check(t, err)
	t.Cleanup(func() { check(t, b.Close()) })
	return b
}

// ownClient connects to an embedded server as a user would.
func ownClient(t testing.TB, dir string) jetstream.JetStream {
	t.Helper()
	url, err := os.ReadFile(filepath.Join(dir, URLFile))
	check(t, err)
	js, err := jetstream.New(bustest.Connect(t, strings.TrimSpace(string(url))))
	check(t, err)
	return js
}

func follow(t testing.TB, b *Bus, sink Sink, since time.Time, patterns ...string) *Intake {
	t.Helper()
	i := b.Intake(sink)
	t.Cleanup(i.Stop)
	i.Follow(t.Context(), subscriptions(since, patterns...))
	return i
}

func subscriptions(since time.Time, patterns ...string) (subs []Subscription) {
	for _, pattern := range patterns {
		subs = append(subs, Subscription{Pattern: pattern, Since: since})
	}
	return subs
}

// store publishes and waits until a stream has it all.
func store(t testing.TB, js jetstream.JetStream, subject string, payloads ...string) {
	t.Helper()
	var acks []jetstream.PubAckFuture
	for _, payload := range payloads {
		ack, err := js.PublishAsync(subject, []byte(payload), jetstream.WithStallWait(time.Minute))
		check(t, err)
		acks = append(acks, ack)
	}
	for _, ack := range acks {
		check(t, awaitAck(t.Context(), ack))
	}
}

// announce publishes as the daemon does, with no acknowledgement.
func announce(t testing.TB, js jetstream.JetStream, subject string, payloads ...string) {
	t.Helper()
	for _, payload := range payloads {
		check(t, js.Conn().Publish(subject, []byte(payload)))
	}
	check(t, js.Conn().Flush())
}

func makeStream(t testing.TB, js jetstream.JetStream, config jetstream.StreamConfig) jetstream.Stream {
	t.Helper()
	stream, err := js.CreateStream(t.Context(), config)
	check(t, err)
	return stream
}

func consumersOf(t testing.TB, js jetstream.JetStream, name string) (consumers []*jetstream.ConsumerInfo) {
	t.Helper()
	stream, err := js.Stream(t.Context(), name)
	check(t, err)
	list := stream.ListConsumers(t.Context())
	for info := range list.Info() {
		consumers = append(consumers, info)
	}
	check(t, list.Err())
	return consumers
}

// numbers returns from up to, but not including, to.
func numbers(from, to int) (texts []string) {
	for n := from; n < to; n++ {
		texts = append(texts, strconv.Itoa(n))
	}
	return texts
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t testing.TB, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatalf("-want +got:\n%s", diff)
	}
}
