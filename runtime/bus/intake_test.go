package bus

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go/jetstream"
	"pgregory.net/rapid"

	"ravi/runtime/bus/bustest"
	"ravi/schema"
	"ravi/schema/subject"
)

const reaction = "ravi.inbound.reaction"

func TestKindsOfIntake(t *testing.T) {
	t.Parallel()
	s := bustest.Start(t)
	js := s.StartDaemon(bustest.PromptLifetime).JetStream
	makeStream(t, js, jetstream.StreamConfig{Name: "JOBS", Subjects: []string{"jobs.>"}, Retention: jetstream.WorkQueuePolicy})
	makeStream(t, js, jetstream.StreamConfig{Name: "PART", Subjects: []string{"part.one"}})
	before, err := js.Stream(t.Context(), bustest.EventStream)
	check(t, err)
	b, sink := open(t, Config{URL: s.URL}), newRecorder()
	cases := []struct {
		pattern, subject string
		kind             schema.IntakeKind
	}{
		{reaction, reaction, schema.IntakeStream},
		{"shop.*", "shop.paid", schema.IntakeCapture},
		{"ravi.console.inbox.item", "ravi.console.inbox.item", schema.IntakeLive},
		{"ravi.*.cli.*.*", "ravi.main.cli.a.b", schema.IntakeLive},
		{"jobs.new", "jobs.new", schema.IntakeLive},
		{"part.*", "part.two", schema.IntakeLive},
		{"*.any", "some.any", schema.IntakeLive},
	}
	patterns, all := []string{">"}, []string(nil)
	for _, c := range cases {
		kind, err := b.KindOf(t.Context(), c.pattern)
		check(t, err)
		equal(t, kind, c.kind)
		patterns = append(patterns, c.pattern)
	}
	if _, err := js.Stream(t.Context(), b.captureName()); err == nil {
		t.Fatal("KindOf made a stream")
	}
	follow(t, b, sink, time.Now(), patterns...)
	for _, c := range cases {
		equal(t, sink.health(c.pattern), Health{Kind: c.kind})
		announce(t, js, c.subject, c.subject)
		sink.expect(t, c.pattern, c.subject)
		all = append(all, c.subject)
	}
	sink.expect(t, ">", all...)
	after, err := js.Stream(t.Context(), bustest.EventStream)
	check(t, err)
	equal(t, after.CachedInfo().Config, before.CachedInfo().Config)
	equal(t, len(consumersOf(t, js, "JOBS")), 0)
}

func TestServersThatCannotCapture(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		options *server.Options
		kind    schema.IntakeKind
	}{
		"no JetStream": {&server.Options{}, schema.IntakeLive},
		"no room":      {&server.Options{JetStream: true, JetStreamMaxStore: 1 << 20, JetStreamMaxMemory: 1 << 20}, schema.IntakeLive},
		"little room":  {&server.Options{JetStream: true, JetStreamMaxStore: 100 << 20, JetStreamMaxMemory: 1 << 20}, schema.IntakeCapture},
	} {
		t.Run(name, func(t *testing.T) {
			s, sink := bustest.StartWith(t, c.options), newRecorder()
			follow(t, open(t, Config{URL: s.URL}), sink, time.Now(), "a", "a..b", strings.Repeat("long", 2000))
			equal(t, sink.health("a"), Health{Kind: c.kind})
			sink.expectDown(t, "a..b", "a..b")
			sink.expectDown(t, strings.Repeat("long", 2000), "longer than")
			announce(t, s.JetStream(), "a", "1")
			sink.expect(t, "a", "1")
		})
	}
}

func TestStartsAtSinceThenAtThePosition(t *testing.T) {
	t.Parallel()
	s, sink := bustest.Start(t), newRecorder()
	js, b := s.StartDaemon(bustest.PromptLifetime).JetStream, open(t, Config{URL: s.URL})
	store(t, js, reaction, "backlog")
	since := time.Now()
	store(t, js, reaction, "1")
	intake := follow(t, b, sink, since, reaction)
	sink.expect(t, reaction, "1")
	intake.Stop()

	store(t, js, reaction, "2")
	intake = follow(t, b, sink, since, reaction)
	sink.expect(t, reaction, "1", "2")
	intake.Stop()

	store(t, js, reaction, "while no trigger listened")
	follow(t, b, sink, time.Now(), reaction)
	store(t, js, reaction, "3")
	sink.expect(t, reaction, "1", "2", "3")
	equal(t, sink.gaps(reaction), nil)
}

func TestOverlappingPatternsComeAndGoWithoutLoss(t *testing.T) {
	t.Parallel()
	dir, sink, since := t.TempDir(), newRecorder(), time.Now()
	b := open(t, Config{Dir: dir})
	js := ownClient(t, dir)
	follow(t, b, sink, since, "a.*.c", "a.b", "gone").Stop()
	store(t, js, "a.b.c", "abc")
	store(t, js, "a.b", "ab")

	intake := follow(t, b, sink, since, "a.*.c", "a.b.*", "a.*", "a.b", reaction)
	store(t, js, "a.b.x", "abx")
	store(t, js, "a.x.c", "axc")
	store(t, js, "a.x", "ax")
	store(t, js, reaction, "reaction")
	for pattern, want := range map[string][]string{
		"a.*.c": {"abc", "axc"}, "a.b.*": {"abc", "abx"}, "a.*": {"ab", "ax"}, "a.b": {"ab"}, reaction: {"reaction"},
	} {
		sink.expect(t, pattern, want...)
		equal(t, sink.health(pattern), Health{Kind: schema.IntakeCapture})
	}
	equal(t, len(consumersOf(t, js, b.captureName())), 5)

	intake.Follow(t.Context(), subscriptions(since, "a.b"))
	equal(t, len(consumersOf(t, js, b.captureName())), 1)
	store(t, js, "a.b", "again")
	sink.expect(t, "a.b", "ab", "again")

	intake.Follow(t.Context(), nil)
	stream, err := js.Stream(t.Context(), b.captureName())
	check(t, err)
	equal(t, stream.CachedInfo().Config.Subjects, []string{b.captureName()})
	equal(t, stream.CachedInfo().State.Msgs, 7)
}

func TestCaptureSubjectsCoverEveryPatternAndNeverOverlap(t *testing.T) {
	foreign := &jetstream.StreamInfo{Config: jetstream.StreamConfig{Subjects: []string{"b.a.a"}}}
	s := &survey{jetStream: true, streams: []*jetstream.StreamInfo{foreign}}
	pattern := rapid.StringMatching(`[ab](\.[ab*]){0,3}(\.>)?`)
	rapid.Check(t, func(t *rapid.T) {
		var subjects, accepted []string
		for _, p := range rapid.SliceOfN(pattern, 1, 8).Draw(t, "patterns") {
			var ok bool
			if subjects, ok = new(Bus).widen(s, subjects, p); ok {
				accepted = append(accepted, p)
			} else if p[0] == 'a' {
				t.Fatalf("%s was refused", p)
			}
		}
		for _, p := range accepted {
			if !slices.ContainsFunc(subjects, func(s string) bool { return subject.Covers(s, p) }) {
				t.Fatalf("%v do not cover %s", subjects, p)
			}
		}
		for n, a := range subjects {
			for _, b := range slices.Concat(subjects[:n], foreign.Config.Subjects) {
				if server.SubjectsCollide(a, b) {
					t.Fatalf("%s overlaps %s", a, b)
				}
			}
		}
	})
}

func TestAnotherStoresCaptureIsSomeoneElsesStream(t *testing.T) {
	t.Parallel()
	s, ours, theirs := bustest.Start(t), newRecorder(), newRecorder()
	other := open(t, Config{URL: s.URL, StoreID: "other"})
	follow(t, other, theirs, time.Now(), "a.*")
	intake := follow(t, open(t, Config{URL: s.URL}), ours, time.Now(), "a.b", "a.>")
	equal(t, ours.health("a.b").Kind, schema.IntakeStream)
	equal(t, ours.health("a.>").Kind, schema.IntakeLive)
	_, err := other.Publish(t.Context(), []Message{{Subject: "a.b", Data: []byte("1")}})
	check(t, err)
	ours.expect(t, "a.b", "1")
	equal(t, ours.delivered("a.b")[0].Echo, false)

	intake.Follow(t.Context(), nil)
	left := consumersOf(t, s.JetStream(), other.captureName())
	equal(t, len(left), 1)
	equal(t, left[0].Config.FilterSubject, "a.*")
}

func TestLiveIntakeMovesToAStreamWithNoLossOrRepeat(t *testing.T) {
	t.Parallel()
	s, sink := bustest.Start(t), newRecorder()
	js := s.JetStream()
	follow(t, open(t, Config{URL: s.URL}), sink, time.Now(), reaction)
	equal(t, sink.health(reaction).Kind, schema.IntakeLive)
	announce(t, js, reaction, "0")
	s.StartDaemon(bustest.PromptLifetime)
	sent := 1
	bustest.Eventually(t, "the upgrade", func() bool {
		announce(t, js, reaction, numbers(sent, sent+10)...)
		sent += 10
		return sink.health(reaction).Kind == schema.IntakeStream
	})
	store(t, js, reaction, "1", "last")
	sink.expect(t, reaction, append(numbers(0, sent), "1", "last")...)
}

func TestLiveOverflowIsAGap(t *testing.T) {
	t.Parallel()
	s, sink := bustest.Start(t), newRecorder()
	entered, release := sink.hold()
	b, js := open(t, Config{URL: s.URL}), s.JetStream()
	follow(t, b, sink, time.Now(), reaction)
	announce(t, js, reaction, "first")
	<-entered
	const flood = 48
	announce(t, js, reaction, slices.Repeat([]string{strings.Repeat("x", 1<<20)}, flood)...)
	check(t, b.flush(t.Context()))
	release()
	bustest.Eventually(t, "each event to be delivered or reported", func() bool {
		gaps := sink.gaps(reaction)
		return len(gaps) == 1 && strings.HasPrefix(gaps[0], fmt.Sprint(1+flood-len(sink.delivered(reaction)), " live events were dropped"))
	})
}

func TestManyPatterns(t *testing.T) {
	t.Parallel()
	dir, sink := t.TempDir(), newRecorder()
	var patterns []string
	for _, n := range numbers(0, 1100) {
		patterns = append(patterns, "topic"+n+".*")
	}
	follow(t, open(t, Config{Dir: dir}), sink, time.Now(), patterns...)
	for _, pattern := range patterns {
		equal(t, sink.health(pattern), Health{Kind: schema.IntakeCapture})
	}
	store(t, ownClient(t, dir), "topic1099.x", "1")
	sink.expect(t, "topic1099.*", "1")
}
