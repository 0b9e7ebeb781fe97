package bus

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"ravi/schema"
)

// requestTimeout bounds each question to the server.
const requestTimeout = 5 * time.Second

// Config says which server to use.
type Config struct {
	// Dir is the state directory.
	Dir string
	// URL names an outside server, or several with commas between. Without it
	// the server is embedded.
	URL       string
	CredsFile string
	// StoreID tells this store's streams, consumers and messages from others'.
	StoreID string
	Logger  *slog.Logger
}

// Bus is a connection to NATS, and the server too where it is embedded.
type Bus struct {
	conn     *nats.Conn
	js       jetstream.JetStream
	embedded *embedded
	url      string
	storeID  string
	log      *slog.Logger

	// link ends, and is replaced, each time the connection breaks.
	link atomic.Pointer[context.Context]

	// hadJetStream is set once the server is known to have it.
	hadJetStream atomic.Bool

	// publishing keeps the outbox in order.
	publishing sync.Mutex
	// denied has as keys the subjects that the server forbade during the current Publish.
	denied sync.Map
}

// Open starts the embedded server, or connects to an outside one. An outside
// server that is down is no error: the bus keeps trying.
func Open(ctx context.Context, c Config) (*Bus, error) {
	if c.StoreID == "" {
		return nil, errors.New("the bus needs a store id")
	}
	b := &Bus{storeID: c.StoreID, log: c.Logger}
	if b.log == nil {
		b.log = slog.New(slog.DiscardHandler)
	}
	var err error
	switch {
	case c.URL != "":
		err = b.connectOutside(c.URL, c.CredsFile)
	case c.CredsFile != "":
		err = errors.New("a NATS credentials file needs a NATS URL")
	default:
		err = b.startEmbedded(ctx, c.Dir)
	}
	if err != nil {
		return nil, errors.Join(err, b.Close())
	}
	return b, nil
}

func (b *Bus) connect(url string, options ...nats.Option) (err error) {
	breakLink := b.newLink()
	options = append(options,
		nats.DisconnectErrHandler(func(*nats.Conn, error) {
			broken := breakLink
			breakLink = b.newLink()
			broken()
		}),
		nats.Name("ravi"),
		nats.MaxReconnects(-1),
		nats.ReconnectWait(250*time.Millisecond),
		nats.IgnoreAuthErrorAbort(),
		nats.PingInterval(5*time.Second),
		// A publish with no connection must fail, not leave later unwatched.
		nats.ReconnectBufSize(-1),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) {
			b.noteDenial(err)
			b.log.Warn("NATS reported an error", "error", err)
		}),
	)
	if b.conn, err = nats.Connect(url, options...); err != nil {
		return fmt.Errorf("connect to NATS at %s: %w", b.url, err)
	}
	b.js, err = jetstream.New(b.conn,
		jetstream.WithDefaultTimeout(requestTimeout), jetstream.WithPublishAsyncTimeout(requestTimeout))
	return err
}

func (b *Bus) newLink() context.CancelFunc {
	link, cancel := context.WithCancel(context.Background())
	b.link.Store(&link)
	return cancel
}

// whileConnected also ends ctx when the connection breaks: a question that is
// under way then is never answered, and would wait out its timeout.
func (b *Bus) whileConnected(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(ctx)
	release := context.AfterFunc(*b.link.Load(), cancel)
	return ctx, func() {
		release()
		cancel()
	}
}

// Close ends the connection and the embedded server. Stop the intake first.
func (b *Bus) Close() error {
	if b.conn != nil {
		b.conn.Close()
	}
	if b.embedded != nil {
		b.embedded.close()
	}
	return nil
}

// URL is the server's address, with no credentials in it.
func (b *Bus) URL() string { return b.url }

// reachable returns why nothing can be asked of the server now, or nil.
func (b *Bus) reachable() error {
	if b.conn.IsConnected() {
		return nil
	}
	if b.embedded != nil {
		if failure := b.embedded.failure.Load(); failure != nil {
			return *failure
		}
	}
	if errors.Is(b.conn.LastError(), nats.ErrAuthorization) {
		return fmt.Errorf("NATS at %s refuses the credentials", b.url)
	}
	return fmt.Errorf("no connection to NATS at %s", b.url)
}

// flush waits until the server has read all that was written.
func (b *Bus) flush(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	return b.conn.FlushWithContext(ctx)
}

// digest makes any text fit into the name of a stream or a consumer.
func digest(text string) string { return schema.Digest([]byte(text))[:16] }
