package bus

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/nats-io/nats.go"

	"ravi/runtime/bus/bustest"
)

const shortLife = 2 * time.Second

type prompter struct {
	*testing.T
	server *bustest.Server
	daemon *bustest.Daemon
	bus    *Bus
}

func newPrompter(t *testing.T, lifetime time.Duration) *prompter {
	t.Parallel()
	s := bustest.Start(t)
	return &prompter{T: t, server: s, daemon: s.StartDaemon(lifetime), bus: open(t, Config{URL: s.URL})}
}

func (p *prompter) send(id string) string {
	p.Helper()
	receipt, err := p.bus.Send(p.Context(), "main", []byte(`{"prompt":"hello"}`), id)
	check(p, err)
	return receipt
}

// await asks as a new process would.
func (p *prompter) await(receipt string) string {
	return outcome(open(p, Config{URL: p.server.URL}).Await(p.Context(), receipt))
}

// outlive waits until all that was queued so far would have expired.
func (p *prompter) outlive() {
	store(p, p.daemon.JetStream, promptSubject("other"), "{}")
	bustest.Eventually(p, "the queue to empty", func() bool { return p.daemon.Queue().Msgs == 0 })
}

func (p *prompter) takeAnother() {
	store(p, p.daemon.JetStream, promptSubject("other"), "{}")
	p.daemon.Take()
}

func outcome(err error) string {
	switch {
	case err == nil:
		return "taken"
	case errors.Is(err, ErrNotDelivered):
		return "not delivered"
	}
	return "unknown"
}

func TestPromptCountsOnlyOnceTaken(t *testing.T) {
	p := newPrompter(t, bustest.PromptLifetime)
	has, err := p.bus.HasDaemon(t.Context())
	check(t, err)
	equal(t, has, true)
	receipt := p.send("1")
	brief, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	equal(t, outcome(p.bus.Await(brief, receipt)), "unknown")
	equal(t, p.daemon.Take(), bustest.Prompt{Subject: "ravi.session.main.prompt", Data: []byte(`{"prompt":"hello"}`)})
	equal(t, p.await(receipt), "taken")
	equal(t, p.daemon.Queue().Consumers, 1)
}

func TestOneIDIsQueuedOnce(t *testing.T) {
	p := newPrompter(t, bustest.PromptLifetime)
	p.send("1")
	whileWaiting := p.send("1")
	p.daemon.Take()
	equal(t, p.await(whileWaiting), "taken")
	equal(t, p.await(p.send("1")), "taken")
	equal(t, p.daemon.Queue().LastSeq, 1)
}

func TestExpiredPromptIsNotDeliveredAndCanBeSentAgain(t *testing.T) {
	p := newPrompter(t, shortLife)
	p.takeAnother()
	receipt := p.send("1")
	equal(t, p.await(receipt), "not delivered")
	equal(t, p.await(receipt), "not delivered")
	again := p.send("1")
	p.daemon.Take()
	equal(t, p.await(again), "taken")
	// The consumer is now past the first prompt, which it never had.
	equal(t, p.await(receipt), "unknown")
}

func TestPromptExpiresBehindOneThatIsTaken(t *testing.T) {
	p := newPrompter(t, shortLife)
	p.send("1")
	receipt := p.send("2")
	p.daemon.Take()
	equal(t, p.await(receipt), "not delivered")
	equal(t, p.await(receipt), "unknown")
}

func TestTakenPromptIsKnownAfterItsLifetime(t *testing.T) {
	p := newPrompter(t, shortLife)
	receipt := p.send("1")
	p.daemon.Take()
	p.outlive()
	equal(t, p.await(receipt), "taken")
}

func TestPromptHandedOutButNeverAcknowledgedIsUnknown(t *testing.T) {
	p := newPrompter(t, shortLife)
	receipt := p.send("1")
	consumer, err := p.daemon.JetStream.Consumer(t.Context(), promptStream, promptConsumer)
	check(t, err)
	_, err = consumer.Next()
	check(t, err)
	equal(t, p.await(receipt), "unknown")
}

func TestPurgedPromptIsNotDelivered(t *testing.T) {
	p := newPrompter(t, bustest.PromptLifetime)
	receipt := p.send("1")
	queue, err := p.daemon.JetStream.Stream(t.Context(), promptStream)
	check(t, err)
	check(t, queue.Purge(t.Context()))
	equal(t, p.await(receipt), "not delivered")
}

func TestPromptLostToARestart(t *testing.T) {
	p := newPrompter(t, bustest.PromptLifetime)
	receipt := p.send("1")
	looks, err := p.daemon.JetStream.Conn().SubscribeSync("$JS.API.STREAM.MSG.GET." + promptStream)
	check(t, err)
	check(t, p.daemon.JetStream.Conn().Flush())
	watched := make(chan error)
	go func() { watched <- p.bus.Await(t.Context(), receipt) }()
	for range 2 {
		_, err := looks.NextMsg(time.Minute)
		check(t, err)
	}
	check(t, looks.Unsubscribe())
	p.server.Restart()
	p.daemon = p.server.StartDaemon(bustest.PromptLifetime)
	p.takeAnother()
	equal(t, outcome(<-watched), "not delivered")
	// Whoever did not watch cannot know that it was unread.
	equal(t, p.await(receipt), "unknown")
}

func TestPromptWithNowhereToGo(t *testing.T) {
	p := newPrompter(t, bustest.PromptLifetime)
	for _, session := range []string{"", "a.b", "a b", "*"} {
		_, err := p.bus.Send(t.Context(), session, nil, "")
		equal(t, outcome(err), "not delivered")
	}
	equal(t, p.await("nonsense"), "unknown")
	p.server.Stop()
	bustest.Eventually(t, "the disconnection", func() bool { return p.bus.conn.Status() == nats.RECONNECTING })
	_, err := p.bus.Send(t.Context(), "main", nil, "")
	equal(t, outcome(err), "not delivered")

	alone := open(t, Config{Dir: t.TempDir()})
	follow(t, alone, newRecorder(), time.Now(), "ravi.>")
	has, err := alone.HasDaemon(t.Context())
	check(t, err)
	equal(t, has, false)
	_, err = alone.Send(t.Context(), "main", nil, "")
	equal(t, err.Error(), "prompt not delivered: no Ravi daemon takes prompts on NATS at "+alone.URL())
}
