package bus

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"

	"ravi/internal/wait"
)

// URLFile is the file in the state directory that holds the embedded server's
// URL, token included, for the user's own clients.
const URLFile = "nats.url"

// roomToRestart is how much the disk must take before a failed server is started again.
const roomToRestart = 4 << 20

// embedded is the server in this process. After one failed write, as on a full
// disk, a stream refuses all others until its server restarts, so we see to that.
type embedded struct {
	dir    string
	log    *slog.Logger
	server atomic.Pointer[server.Server]
	// failure is why the server is stopped, or nil.
	failure atomic.Pointer[error]
	stop    context.CancelFunc
	tending sync.WaitGroup

	// Only the goroutine that starts the server uses these.
	token    string
	failures failureLog
}

func (b *Bus) startEmbedded(ctx context.Context, dir string) error {
	e := &embedded{dir: dir, log: b.log}
	if err := e.start(ctx); err != nil {
		return fmt.Errorf("start the embedded NATS server in %s: %w", e.storeDir(), err)
	}
	b.embedded, b.url = e, e.server.Load().ClientURL()
	token := e.token
	ctx, e.stop = context.WithCancel(context.WithoutCancel(ctx))
	e.tending.Go(func() { e.tend(ctx) })
	return b.connect(b.url, nats.InProcessServer(e), nats.Token(token))
}

// InProcessConn connects to whichever server is running.
func (e *embedded) InProcessConn() (net.Conn, error) { return e.server.Load().InProcessConn() }

func (e *embedded) storeDir() string { return filepath.Join(e.dir, "nats") }

func (e *embedded) close() {
	e.stop()
	e.tending.Wait()
	shutDown(e.server.Load())
}

func shutDown(s *server.Server) {
	s.Shutdown()
	s.WaitForShutdown()
}

// start runs a server and records its address.
func (e *embedded) start(ctx context.Context) error {
	if err := os.MkdirAll(e.storeDir(), 0o700); err != nil {
		return err
	}
	urlFile := filepath.Join(e.dir, URLFile)
	recorded, err := os.ReadFile(urlFile)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	token, port := reuseAddress(string(recorded))
	e.token = cmp.Or(e.token, token)
	e.failures = make(failureLog, 1)
	s, err := runServer(ctx, serverOptions(e.storeDir(), e.token, port), e.failures)
	if err != nil {
		return err
	}
	if current := fmt.Sprintf("nats://%s@%s\n", e.token, s.Addr()); current != string(recorded) {
		if err := replaceFile(urlFile, current); err != nil {
			shutDown(s)
			return err
		}
	}
	e.server.Store(s)
	return nil
}

// tend stops the server after a failed write, and starts it once there is room.
func (e *embedded) tend(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case cause := <-e.failures:
			err := fmt.Errorf("the embedded NATS server is stopped until it can write again: %w", cause)
			e.log.Error("NATS failed", "error", err)
			e.failure.Store(&err)
		}
		shutDown(e.server.Load())
		for {
			if !wait.For(ctx, time.Second) {
				return
			}
			if e.hasRoom() && e.start(ctx) == nil {
				break
			}
		}
		e.failure.Store(nil)
	}
}

func (e *embedded) hasRoom() bool {
	probe := filepath.Join(e.storeDir(), "probe")
	return errors.Join(os.WriteFile(probe, make([]byte, roomToRestart), 0o600), os.Remove(probe)) == nil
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
