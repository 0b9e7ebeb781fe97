package bus

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
)

// URLFile is the file in the state directory that holds the embedded server's
// URL, token included, for the user's own clients.
const URLFile = "nats.url"

const (
	loopback   = "127.0.0.1"
	maxPayload = 1 << 20
)

func (b *Bus) startEmbedded(ctx context.Context, dir string) error {
	storeDir, urlFile := filepath.Join(dir, "nats"), filepath.Join(dir, URLFile)
	if err := os.MkdirAll(storeDir, 0o700); err != nil {
		return fmt.Errorf("start the embedded NATS server: %w", err)
	}
	earlier, err := os.ReadFile(urlFile)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("start the embedded NATS server: %w", err)
	}
	token, port := reuseAddress(string(earlier))
	if err := b.runServer(ctx, storeDir, token, port); err != nil {
		return fmt.Errorf("start the embedded NATS server in %s: %w", storeDir, err)
	}
	b.url = b.embedded.ClientURL()
	if current := fmt.Sprintf("nats://%s@%s\n", token, b.embedded.Addr()); current != string(earlier) {
		if err := replaceFile(urlFile, current); err != nil {
			return fmt.Errorf("record the embedded NATS server's address: %w", err)
		}
	}
	return b.connect(b.url, nats.InProcessServer(b.embedded), nats.Token(token))
}

// reuseAddress keeps the token of an earlier URL, and its port while that is
// free, so that the user's clients find the server again after a restart.
func reuseAddress(earlier string) (token string, port int) {
	u, err := url.Parse(strings.TrimSpace(earlier))
	if err != nil || u.User.Username() == "" {
		return rand.Text(), server.RANDOM_PORT
	}
	port, err = strconv.Atoi(u.Port())
	if err != nil || !portIsFree(u.Port()) {
		port = server.RANDOM_PORT
	}
	return u.User.Username(), port
}

func portIsFree(port string) bool {
	listener, err := net.Listen("tcp", net.JoinHostPort(loopback, port))
	return err == nil && listener.Close() == nil
}

func replaceFile(name, content string) error {
	if err := os.WriteFile(name+".new", []byte(content), 0o600); err != nil {
		return err
	}
	return os.Rename(name+".new", name)
}

func (b *Bus) runServer(ctx context.Context, storeDir, token string, port int) (err error) {
	b.embedded, err = server.NewServer(&server.Options{
		ServerName:    "ravi",
		Host:          loopback,
		Port:          port,
		Authorization: token,
		MaxPayload:    maxPayload,
		NoSigs:        true,
		JetStream:     true,
		StoreDir:      storeDir,
		SyncAlways:    true,
		// Streams bound themselves. By default the limit follows the free
		// space, and a stream that no longer fits it is not loaded.
		JetStreamMaxStore:  1 << 50,
		JetStreamMaxMemory: 1 << 30,
		JetStreamLimits:    server.JSLimitOpts{DefaultMaxConsumers: -1},
	})
	if err != nil {
		return err
	}
	failure := make(fatalLogger, 1)
	b.embedded.SetLogger(failure, false, false)
	b.embedded.Start()
	for {
		ready := b.embedded.ReadyForConnections(time.Millisecond)
		select {
		case err := <-failure:
			return err
		default:
		}
		if ready || ctx.Err() != nil {
			return ctx.Err()
		}
	}
}

// fatalLogger keeps the reason why the server could not start, which it tells
// only to its logger, and drops all else.
type fatalLogger chan error

func (l fatalLogger) Fatalf(format string, v ...any) {
	select {
	case l <- fmt.Errorf(format, v...):
	default:
	}
}

func (fatalLogger) Noticef(string, ...any) {}
func (fatalLogger) Warnf(string, ...any)   {}
func (fatalLogger) Errorf(string, ...any)  {}
func (fatalLogger) Debugf(string, ...any)  {}
func (fatalLogger) Tracef(string, ...any)  {}
