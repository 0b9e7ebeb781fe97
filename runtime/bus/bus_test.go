package bus

import (
	"bytes"
	"errors"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"

	"ravi/runtime/bus/bustest"
	"ravi/schema"
)

func TestEmbeddedServerIsPrivateAndSynced(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	b := open(t, Config{Dir: dir})
	if !strings.HasPrefix(b.URL(), "nats://127.0.0.1:") {
		t.Errorf("URL() = %s", b.URL())
	}
	if _, err := nats.Connect(b.URL()); !errors.Is(err, nats.ErrAuthorization) {
		t.Errorf("connecting with no token: %v", err)
	}
	file, err := os.Stat(filepath.Join(dir, URLFile))
	check(t, err)
	equal(t, file.Mode().Perm(), 0o600)
	equal(t, ownClient(t, dir).Conn().MaxPayload(), 1<<20)
	equal(t, b.embedded.server.Load().JetStreamConfig().SyncAlways, true)
}

func TestEmbeddedServerKeepsItsAddressAndEvents(t *testing.T) {
	t.Parallel()
	dir, sink, since := t.TempDir(), newRecorder(), time.Now()
	first := open(t, Config{Dir: dir})
	follow(t, first, sink, since, "a.*").Stop()
	client := ownClient(t, dir)
	store(t, client, "a.b", "stored")
	check(t, first.Close())

	second := open(t, Config{Dir: dir})
	equal(t, second.URL(), first.URL())
	intake := follow(t, second, sink, since, "a.*")
	bustest.Eventually(t, "the client to reconnect", func() bool { return client.Conn().Stats().Reconnects > 0 && client.Conn().IsConnected() })
	announce(t, client, "a.b", "after reconnecting")
	sink.expect(t, "a.*", "stored", "after reconnecting")
	intake.Stop()
	client.Conn().Close()
	check(t, second.Close())

	squatter, err := net.Listen("tcp", strings.TrimPrefix(first.URL(), "nats://"))
	check(t, err)
	defer squatter.Close()
	follow(t, open(t, Config{Dir: dir}), sink, since, "a.*")
	store(t, ownClient(t, dir), "a.b", "on a new port")
	sink.expect(t, "a.*", "stored", "after reconnecting", "on a new port")
	equal(t, sink.gaps("a.*"), nil)
}

// It is not parallel: the limit on file size holds for the whole process.
func TestEmbeddedServerRecoversFromAFailedWrite(t *testing.T) {
	dir, sink, since := t.TempDir(), newRecorder(), time.Now()
	b := open(t, Config{Dir: dir})
	follow(t, b, sink, since, "a")
	var usual syscall.Rlimit
	check(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &usual))
	check(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 1 << 20, Max: usual.Max}))
	makeRoom := func() { check(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &usual)) }
	defer makeRoom()

	large := strings.Repeat("x", 700<<10)
	publish(t, b, messages("a", large)...)
	if sent, err := b.Publish(t.Context(), messages("a", large)); sent != 0 || err == nil {
		t.Fatalf("Publish = %d, %v", sent, err)
	}
	sink.expectDown(t, "a", "file too large")
	makeRoom()
	sink.expectUp(t, "a", schema.IntakeCapture)
	store(t, ownClient(t, dir), "a", "with room")
	sink.expect(t, "a", large, "with room")
	equal(t, sink.gaps("a"), nil)
}

func TestEmbeddedServerSaysWhyItCannotStart(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	check(t, os.Mkdir(filepath.Join(dir, "nats"), 0o700))
	check(t, os.WriteFile(filepath.Join(dir, "nats", "jetstream"), nil, 0o600))
	if _, err := Open(t.Context(), Config{Dir: dir, StoreID: "store"}); err == nil || !strings.Contains(err.Error(), "not a directory") {
		t.Fatalf("Open: %v", err)
	}
}

func TestURLsAreShownWithoutCredentials(t *testing.T) {
	for given, want := range map[string]string{
		"nats://me:secret@127.0.0.1:1":                 "nats://127.0.0.1:1",
		"secret@127.0.0.1:1":                           "nats://127.0.0.1:1",
		"tls://secret@127.0.0.1:1, nats://127.0.0.1:2": "tls://127.0.0.1:1,nats://127.0.0.1:2",
		"nats://me:sec%2Fret@127.0.0.1:1,127.0.0.1:2":  "nats://127.0.0.1:1,nats://127.0.0.1:2",
		"wss://127.0.0.1:1/nats?token=secret":          "wss://127.0.0.1:1",
		"nats://sec/ret@127.0.0.1:1":                   "",
		"nats://me:12#secret@127.0.0.1:1":              "",
		"nats://sec,ret@127.0.0.1:1":                   "",
		"nats://me:secret@127.0.0.1:port":              "",
		"http://127.0.0.1:1":                           "",
		"nats://":                                      "",
	} {
		if got, err := withoutCredentials(given); got != want || (err != nil) != (want == "") {
			t.Errorf("%s gives %q, %v; want %q", given, got, err, want)
		}
	}
}

func TestOpenRefusesBadSettings(t *testing.T) {
	t.Parallel()
	url, garbage := bustest.Start(t).URL, filepath.Join(t.TempDir(), "garbage.creds")
	check(t, os.WriteFile(garbage, []byte("secret"), 0o600))
	for want, c := range map[string]Config{
		"not of the form":             {URL: "nats://me:secret@127.0.0.1:port"},
		"no such file":                {URL: url, CredsFile: garbage + ".missing"},
		"not a NATS credentials file": {URL: url, CredsFile: garbage},
		"needs a NATS URL":            {CredsFile: garbage},
	} {
		c.StoreID = "store"
		if _, err := Open(t.Context(), c); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "secret") {
			t.Errorf("Open: %v; want %q", err, want)
		}
	}
}

func TestWrongPasswordIsReportedAndNotShown(t *testing.T) {
	t.Parallel()
	s := bustest.StartWith(t, &server.Options{Username: "me", Password: "right"})
	var log lockedBuffer
	b := open(t, Config{URL: strings.Replace(s.URL, "//", "//me:secret@", 1), Logger: slog.New(slog.NewTextHandler(&log, nil))})
	sink := newRecorder()
	follow(t, b, sink, time.Now(), "a")
	sink.expectDown(t, "a", "refuses the credentials")
	if said := b.URL() + sink.health("a").Down + log.String(); strings.Contains(said, "secret") {
		t.Error(said)
	}
}

func TestOpenWhileTheServerIsDown(t *testing.T) {
	t.Parallel()
	s, sink := bustest.Start(t), newRecorder()
	s.Stop()
	b := open(t, Config{URL: s.URL})
	follow(t, b, sink, time.Now(), "a")
	equal(t, sink.health("a"), Health{Down: "no connection to NATS at " + s.URL})
	if sent, err := b.Publish(t.Context(), []Message{{Subject: "a"}}); sent != 0 || err == nil {
		t.Errorf("Publish = %d, %v", sent, err)
	}
	s.Restart()
	sink.expectUp(t, "a", schema.IntakeCapture)
	store(t, s.JetStream(), "a", "1")
	sink.expect(t, "a", "1")
}

type lockedBuffer struct {
	mu     sync.Mutex
	buffer bytes.Buffer
}

func (b *lockedBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buffer.Write(p)
}

func (b *lockedBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buffer.String()
}
