package bustest

import (
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// The daemon's streams and its consumer of prompts.
const (
	EventStream    = "RAVI_EVENTS"
	PromptStream   = "SESSION_PROMPTS"
	PromptConsumer = "ravi-prompts"
)

// PromptLifetime is how long the real daemon's queue keeps a prompt.
const PromptLifetime = time.Minute

// Daemon plays the Ravi daemon's part on a server. It takes a prompt only when told to.
type Daemon struct {
	// JetStream is its client, for publishing events.
	JetStream jetstream.JetStream

	t       testing.TB
	prompts jetstream.Consumer
}

// Prompt is a message that the daemon took.
type Prompt struct {
	Subject string
	Data    []byte
}

// StartDaemon makes the daemon's streams and consumer. As with the real one, a
// restart of the server loses the queue of prompts until this is called again.
func (s *Server) StartDaemon(promptLifetime time.Duration) *Daemon {
	s.t.Helper()
	d, ctx := &Daemon{JetStream: s.JetStream(), t: s.t}, s.t.Context()
	_, err := d.JetStream.CreateOrUpdateStream(ctx, jetstream.StreamConfig{
		Name: EventStream, MaxAge: 7 * 24 * time.Hour, MaxBytes: 512 << 20,
		Subjects: []string{
			"ravi.inbound.>", "ravi.outbound.>", "ravi.approval.>", "ravi.audit.>", "ravi.contacts.>", "ravi.instances.>",
			"ravi.whatsapp.>", "ravi.triggers.>", "ravi.cron.>", "ravi.heartbeat.>", "ravi._cli.cli.>",
			"ravi.sessions.followup.>", "ravi.media.send", "ravi.stickers.send", "ravi.config.changed",
			"ravi.session.*.response", "ravi.session.*.runtime", "ravi.session.*.tool", "ravi.session.*.stream",
			"ravi.session.*.delivery",
		},
	})
	check(s.t, err)
	queue, err := d.JetStream.CreateOrUpdateStream(ctx, jetstream.StreamConfig{
		Name: PromptStream, Subjects: []string{"ravi.session.*.prompt"},
		Retention: jetstream.WorkQueuePolicy, Storage: jetstream.MemoryStorage, MaxAge: promptLifetime,
	})
	check(s.t, err)
	d.prompts, err = queue.CreateOrUpdateConsumer(ctx, jetstream.ConsumerConfig{Durable: PromptConsumer, AckPolicy: jetstream.AckExplicitPolicy})
	check(s.t, err)
	return d
}

// Take waits for the next prompt and acknowledges it.
func (d *Daemon) Take() Prompt {
	d.t.Helper()
	m, err := d.prompts.Next(jetstream.FetchMaxWait(patience))
	check(d.t, err)
	check(d.t, m.DoubleAck(d.t.Context()))
	return Prompt{Subject: m.Subject(), Data: m.Data()}
}

// Queue returns the state of the queue of prompts: Msgs are waiting, and LastSeq were ever queued.
func (d *Daemon) Queue() jetstream.StreamState {
	d.t.Helper()
	queue, err := d.JetStream.Stream(d.t.Context(), PromptStream)
	check(d.t, err)
	return queue.CachedInfo().State
}
