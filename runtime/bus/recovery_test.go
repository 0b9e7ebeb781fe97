package bus

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"ravi/runtime/bus/bustest"
	"ravi/schema"
)

// shop is someone else's stream, of which we follow "shop.paid".
type shop struct {
	server *bustest.Server
	js     jetstream.JetStream
	config jetstream.StreamConfig
	bus    *Bus
	sink   *recorder
	since  time.Time
}

const paid = "shop.paid"

func newShop(t *testing.T, maxMsgs int64) *shop {
	t.Parallel()
	s := &shop{server: bustest.Start(t), sink: newRecorder(), since: time.Now()}
	s.js, s.config = s.server.JetStream(), jetstream.StreamConfig{Name: "SHOP", Subjects: []string{"shop.>"}, MaxMsgs: maxMsgs}
	makeStream(t, s.js, s.config)
	s.bus = open(t, Config{URL: s.server.URL})
	return s
}

func (s *shop) follow(t *testing.T) *Intake { return follow(t, s.bus, s.sink, s.since, paid) }

func TestBatchesAreBoundedAndAcknowledgedAfterDelivery(t *testing.T) {
	s := newShop(t, 0)
	want := slices.Concat(numbers(0, 6000), slices.Repeat([]string{strings.Repeat("x", 1<<20)}, 12), []string{"last"})
	store(t, s.js, paid, want...)
	_, release := s.sink.hold()
	held := s.sink.before
	var largest atomic.Int64
	s.sink.before = func(ctx context.Context, events []Delivery) error {
		size := 0
		for _, event := range events {
			size += len(event.Data)
		}
		if len(events) > batchEvents || size > batchBytes {
			t.Errorf("a batch of %d events and %d bytes", len(events), size)
		}
		largest.Store(max(largest.Load(), int64(len(events))))
		return held(ctx, events)
	}
	s.follow(t)
	bustest.Eventually(t, "the prefetch", func() bool { return consumersOf(t, s.js, "SHOP")[0].NumAckPending == unacknowledged })
	equal(t, consumersOf(t, s.js, "SHOP")[0].AckFloor.Consumer, 0)
	release()
	s.sink.expect(t, paid, want...)
	bustest.Eventually(t, "the acknowledgements", func() bool { return consumersOf(t, s.js, "SHOP")[0].NumAckPending == 0 })
	equal(t, largest.Load(), batchEvents)
}

func TestGoesOnOnceTheSinkWorksAgain(t *testing.T) {
	s := newShop(t, 0)
	var room atomic.Bool
	s.sink.before = func(context.Context, []Delivery) error {
		if !room.Load() {
			return errors.New("disk full")
		}
		return nil
	}
	s.follow(t)
	store(t, s.js, paid, numbers(0, 100)...)
	s.sink.expectDown(t, paid, "disk full")
	equal(t, consumersOf(t, s.js, "SHOP")[0].AckFloor.Consumer, 0)
	room.Store(true)
	s.sink.expect(t, paid, numbers(0, 100)...)
	s.sink.expectUp(t, paid, schema.IntakeStream)
}

func TestMessagesThatWentAstrayLeaveNoHole(t *testing.T) {
	s := newShop(t, 0)
	s.follow(t)
	name := consumersOf(t, s.js, "SHOP")[0].Name
	consumer, err := s.js.Consumer(t.Context(), "SHOP", name)
	check(t, err)
	stray, err := consumer.Fetch(3)
	check(t, err)
	bustest.Eventually(t, "both pulls to wait", func() bool { return consumersOf(t, s.js, "SHOP")[0].NumWaiting == 2 })
	store(t, s.js, paid, numbers(0, 50)...)
	if <-stray.Messages() == nil {
		t.Fatal("no message went astray")
	}
	s.sink.expect(t, paid, numbers(0, 50)...)
	equal(t, s.sink.gaps(paid), nil)
	equal(t, len(consumersOf(t, s.js, "SHOP")), 1)
}

func TestResumesAfterItsConsumerIsDeleted(t *testing.T) {
	s := newShop(t, 0)
	s.follow(t)
	store(t, s.js, paid, "1")
	s.sink.expect(t, paid, "1")
	check(t, s.js.DeleteConsumer(t.Context(), "SHOP", consumersOf(t, s.js, "SHOP")[0].Name))
	store(t, s.js, paid, "2")
	s.sink.expect(t, paid, "1", "2")
}

func TestResumesAfterARestart(t *testing.T) {
	s := newShop(t, 0)
	follow(t, s.bus, s.sink, s.since, paid, "own", "ravi.live")
	store(t, s.js, paid, "1")
	store(t, s.js, "own", "1")
	s.sink.expect(t, paid, "1")
	s.sink.expect(t, "own", "1")
	s.server.Stop()
	for _, pattern := range []string{paid, "own", "ravi.live"} {
		s.sink.expectDown(t, pattern, "no connection")
	}
	s.server.Restart()
	js := s.server.JetStream()
	store(t, js, paid, "2")
	store(t, js, "own", "2")
	s.sink.expect(t, paid, "1", "2")
	s.sink.expect(t, "own", "1", "2")
	s.sink.expectUp(t, "ravi.live", schema.IntakeLive)
	announce(t, js, "ravi.live", "2")
	s.sink.expect(t, "ravi.live", "2")
	equal(t, append(s.sink.gaps(paid), s.sink.gaps("own")...), nil)
}

func TestLeavesADeletedStreamsSubjectsToItsOwner(t *testing.T) {
	s := newShop(t, 0)
	s.follow(t)
	store(t, s.js, paid, "1")
	s.sink.expect(t, paid, "1")
	check(t, s.js.DeleteStream(t.Context(), "SHOP"))
	s.sink.expectDown(t, paid, "stream SHOP no longer holds")
	announce(t, s.js, paid, "2")
	makeStream(t, s.js, s.config)
	store(t, s.js, paid, "3")
	s.sink.expectUp(t, paid, schema.IntakeStream)
	store(t, s.js, paid, "4")
	s.sink.expect(t, paid, "1", "2", "3", "4")
	equal(t, s.sink.gaps(paid), nil)
}

func TestMakesItsCaptureStreamAgain(t *testing.T) {
	s := newShop(t, 0)
	follow(t, s.bus, s.sink, s.since, "own")
	store(t, s.js, "own", "1")
	s.sink.expect(t, "own", "1")
	check(t, s.js.DeleteStream(t.Context(), s.bus.captureName()))
	bustest.Eventually(t, "a new stream", func() bool {
		_, err := s.js.Stream(t.Context(), s.bus.captureName())
		return err == nil
	})
	store(t, s.js, "own", "2")
	s.sink.expect(t, "own", "1", "2")
}

func TestStreamReplacedDuringDowntimeIsAGap(t *testing.T) {
	s := newShop(t, 0)
	intake := s.follow(t)
	store(t, s.js, paid, "1", "2")
	s.sink.expect(t, paid, "1", "2")
	intake.Stop()
	store(t, s.js, paid, "lost")
	check(t, s.js.DeleteStream(t.Context(), "SHOP"))
	makeStream(t, s.js, s.config)
	s.follow(t).Stop()
	store(t, s.js, paid, "3")
	s.follow(t)
	s.sink.expect(t, paid, "1", "2", "3")
	equal(t, len(s.sink.gaps(paid)), 1)
}

func TestDiscardedDuringDowntimeIsAGap(t *testing.T) {
	s := newShop(t, 5)
	intake := s.follow(t)
	store(t, s.js, paid, "0")
	s.sink.expect(t, paid, "0")
	intake.Stop()
	store(t, s.js, paid, numbers(1, 10)...)
	s.follow(t)
	s.sink.expect(t, paid, "0", "5", "6", "7", "8", "9")
	equal(t, s.sink.gaps(paid), []string{discarded("SHOP", 2, 5)})
}

func TestDiscardedBehindASlowSinkIsAGap(t *testing.T) {
	for _, next := range []string{paid, "shop.other"} {
		t.Run(next, func(t *testing.T) {
			s := newShop(t, 0)
			_, release := s.sink.hold()
			store(t, s.js, paid, numbers(0, 3000)...)
			s.follow(t)
			bustest.Eventually(t, "the prefetch", func() bool { return consumersOf(t, s.js, "SHOP")[0].NumAckPending == unacknowledged })
			stream, err := s.js.Stream(t.Context(), "SHOP")
			check(t, err)
			check(t, stream.Purge(t.Context()))
			store(t, s.js, next, "after")
			release()
			bustest.Eventually(t, "a gap", func() bool { return len(s.sink.gaps(paid)) > 0 })
			bustest.Eventually(t, "the end", func() bool { return s.sink.position(paid).Sequence == 3001 })
			equal(t, s.sink.gaps(paid), []string{discarded("SHOP", unacknowledged+1, 3000)})
		})
	}
}

func TestOtherSubjectsAgeingOutIsNoGap(t *testing.T) {
	s := newShop(t, 5)
	store(t, s.js, paid, "backlog")
	s.since = time.Now()
	intake := s.follow(t)
	bustest.Eventually(t, "a first position", func() bool { return s.sink.position(paid).Sequence == 1 })
	store(t, s.js, "shop.other", numbers(0, 50)...)
	store(t, s.js, paid, "1")
	s.sink.expect(t, paid, "1")
	store(t, s.js, "shop.other", numbers(0, 50)...)
	bustest.Eventually(t, "the position to follow", func() bool { return s.sink.position(paid).Sequence == 102 })
	intake.Stop()
	store(t, s.js, paid, "2")
	s.follow(t)
	s.sink.expect(t, paid, "1", "2")
	equal(t, s.sink.gaps(paid), nil)
}

func TestResume(t *testing.T) {
	day := func(n int) time.Time { return time.Date(2026, 1, n, 0, 0, 0, 0, time.UTC) }
	stream := &jetstream.StreamInfo{
		Config: jetstream.StreamConfig{Name: "S", MaxAge: 7 * 24 * time.Hour}, Created: day(1), TimeStamp: day(20),
		State: jetstream.StreamState{Msgs: 11, FirstSeq: 10, FirstTime: day(16), LastSeq: 20, LastTime: day(19)},
	}
	at := func(sequence uint64, stored int) Position { return Position{"S", day(1), sequence, day(stored)} }
	for name, c := range map[string]struct {
		at    Position
		since time.Time
		want  start
	}{
		"just in time":          {at(9, 12), day(2), start{sequence: 10}},
		"one too late":          {at(8, 12), day(2), start{sequence: 9, gap: "9 to 9"}},
		"new, within the age":   {Position{}, day(15), start{time: day(15)}},
		"new, beyond the age":   {Position{}, day(10), start{time: day(10), gap: "no longer reaches"}},
		"followed again":        {at(2, 3), day(15), start{time: day(15)}},
		"the tail is lost":      {at(21, 19), day(2), start{time: day(19).Add(1), gap: "went back"}},
		"replaced before since": {Position{Stream: "S", Sequence: 50}, day(15), start{time: day(15)}},
	} {
		got := resume(stream, c.at, c.since, false)
		if got.sequence != c.want.sequence || !got.time.Equal(c.want.time) ||
			!strings.Contains(got.gap, c.want.gap) || (got.gap == "") != (c.want.gap == "") {
			t.Errorf("%s: got %+v, want %+v", name, got, c.want)
		}
	}
}

func TestClusterLosesTheNodeWithOurConsumer(t *testing.T) {
	t.Parallel()
	servers, sink := bustest.StartCluster(t), newRecorder()
	b := open(t, Config{URL: servers[0].URL + "," + servers[1].URL + "," + servers[2].URL})
	follow(t, b, sink, time.Now(), "a")
	sink.expectUp(t, "a", schema.IntakeCapture)
	js := servers[0].JetStream()
	store(t, js, "a", numbers(0, 100)...)
	sink.expect(t, "a", numbers(0, 100)...)
	stream, err := js.Stream(t.Context(), b.captureName())
	check(t, err)
	equal(t, stream.CachedInfo().Config.Replicas, 3)

	victim := slices.Index([]string{"node0", "node1", "node2"}, consumersOf(t, js, b.captureName())[0].Cluster.Leader)
	servers[victim].Stop()
	js = servers[(victim+1)%3].JetStream()
	bustest.Eventually(t, "the stream to take events again", func() bool {
		_, err := js.Publish(t.Context(), "a", []byte("100"), jetstream.WithMsgID("100"))
		return err == nil
	})
	sink.expect(t, "a", numbers(0, 101)...)
	equal(t, sink.gaps("a"), nil)
}
