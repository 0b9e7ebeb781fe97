package bus

import (
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go/jetstream"

	"ravi/runtime/bus/bustest"
)

func messages(subject string, payloads ...string) (all []Message) {
	for _, payload := range payloads {
		all = append(all, Message{Subject: subject, Data: []byte(payload)})
	}
	return all
}

func publish(t *testing.T, b *Bus, all ...Message) {
	t.Helper()
	sent, err := b.Publish(t.Context(), all)
	check(t, err)
	equal(t, sent, len(all))
}

func TestPublishedMessagesComeBackAsEchoes(t *testing.T) {
	t.Parallel()
	s, sink := bustest.Start(t), newRecorder()
	b := open(t, Config{URL: s.URL})
	follow(t, b, sink, time.Now(), "stored", "ravi.live")
	for _, subject := range []string{"stored", "ravi.live"} {
		all := messages(subject, numbers(0, 1200)...)
		all[0].ID, all[0].Headers = "id", map[string]string{"Trace": "a\r\nNats-Rollup: all", "nats-rollup": "all"}
		publish(t, b, all...)
		announce(t, s.JetStream(), subject, "1200")
		sink.expect(t, subject, numbers(0, 1201)...)
		got := sink.delivered(subject)
		equal(t, got[0].Message, Message{Subject: subject, Data: []byte("0"), ID: "id", Headers: map[string]string{"Trace": "a  Nats-Rollup: all"}})
		equal(t, []bool{got[0].Echo, got[1199].Echo, got[1200].Echo}, []bool{true, true, false})
	}
}

func TestHopelessMessagesBlockNothing(t *testing.T) {
	t.Parallel()
	s := bustest.Start(t)
	daemon := s.StartDaemon(bustest.PromptLifetime)
	makeStream(t, daemon.JetStream, jetstream.StreamConfig{Name: "SMALL", Subjects: []string{"small"}, MaxMsgSize: 100})
	makeStream(t, daemon.JetStream, jetstream.StreamConfig{Name: "MUTE", Subjects: []string{"mute"}, NoAck: true})
	var log lockedBuffer
	b, sink := open(t, Config{URL: s.URL, Logger: slog.New(slog.NewTextHandler(&log, nil))}), newRecorder()
	follow(t, b, sink, time.Now(), "small")
	hopeless := []Message{
		{Subject: "small", Data: make([]byte, 200)},
		{Subject: "small", Data: make([]byte, 2<<20)},
		{Subject: "free", Data: make([]byte, 2<<20)},
		{Subject: "small", Headers: map[string]string{"not a name:": "x"}},
		{Subject: "two words"},
		{Subject: "a.*"},
		{Subject: strings.Repeat("x", 5000)},
		{Subject: "ravi.session.main.prompt"},
		{Subject: "$JS.API.STREAM.DELETE.SMALL"},
	}
	publish(t, b, append(hopeless, Message{Subject: "mute"}, Message{Subject: "small", Data: []byte("fits")})...)
	sink.expect(t, "small", "fits")
	equal(t, daemon.Queue().LastSeq, 0)
	equal(t, strings.Count(log.String(), "never accept"), len(hopeless))
}

func TestForbiddenSubjects(t *testing.T) {
	t.Parallel()
	deny := &server.SubjectPermission{Deny: []string{"a.denied", "ravi.denied"}}
	s := bustest.StartWith(t, &server.Options{JetStream: true, Users: []*server.User{
		{Username: "me", Password: "pw", Permissions: &server.Permissions{Publish: deny, Subscribe: deny}},
	}})
	b, sink := open(t, Config{URL: strings.Replace(s.URL, "//", "//me:pw@", 1)}), newRecorder()
	follow(t, b, sink, time.Now(), "a.*", "ravi.denied")
	sink.expectDown(t, "ravi.denied", "Permissions Violation")
	publish(t, b, Message{Subject: "a.denied"}, Message{Subject: "a.allowed", Data: []byte("1")})
	sink.expect(t, "a.*", "1")
}

func TestPublishStopsAtWhatMayWorkLater(t *testing.T) {
	t.Parallel()
	s := bustest.Start(t)
	stream := makeStream(t, s.JetStream(), jetstream.StreamConfig{Name: "FULL", Subjects: []string{"a"}, MaxMsgs: 2, Discard: jetstream.DiscardNew})
	b, all := open(t, Config{URL: s.URL}), messages("a", "1", "2", "3", "4")
	sent, err := b.Publish(t.Context(), all)
	if sent != 2 || err == nil {
		t.Fatalf("Publish = %d, %v", sent, err)
	}
	check(t, stream.Purge(t.Context()))
	publish(t, b, all[sent:]...)
}

func TestPublishWaitsWhileJetStreamIsAway(t *testing.T) {
	t.Parallel()
	b := open(t, Config{Dir: t.TempDir()})
	follow(t, b, newRecorder(), time.Now(), "a")
	check(t, b.embedded.server.Load().ShutdownJetStream())
	if sent, err := b.Publish(t.Context(), messages("a", "1")); sent != 0 || err == nil {
		t.Fatalf("Publish = %d, %v", sent, err)
	}
}
