// Package bustest runs real NATS servers on loopback for tests, and sets them
// up as the Ravi daemon does.
package bustest

import (
	"net"
	"net/url"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// ProgramVariable names the environment variable that makes Start run another
// release: it holds the path of a nats-server program.
const ProgramVariable = "RAVI_TEST_NATS_SERVER"

const (
	loopback = "127.0.0.1"
	patience = 90 * time.Second
)

// Server is a NATS server that ends with its test.
type Server struct {
	// URL stays the same across restarts.
	URL string

	t     testing.TB
	start func() (stop func())
	stop  func()
}

// Start runs a server with JetStream and no streams.
func Start(t testing.TB) *Server {
	t.Helper()
	if program := os.Getenv(ProgramVariable); program != "" {
		return StartProgram(t, program)
	}
	return StartWith(t, &server.Options{JetStream: true})
}

// StartWith runs a server in this process. It fills in the address and the directory.
func StartWith(t testing.TB, options *server.Options) *Server {
	t.Helper()
	options.Host, options.Port, options.StoreDir, options.NoSigs = loopback, freePort(t), t.TempDir(), true
	return launch(t, options.Port, func() func() {
		s, err := server.NewServer(options.Clone())
		check(t, err)
		s.Start()
		return func() {
			s.Shutdown()
			s.WaitForShutdown()
		}
	})
}

// StartProgram runs a nats-server program with JetStream.
func StartProgram(t testing.TB, program string) *Server {
	t.Helper()
	port, dir := freePort(t), t.TempDir()
	return launch(t, port, func() func() {
		cmd := exec.Command(program, "--jetstream", "--store_dir", dir, "--addr", loopback, "--port", strconv.Itoa(port))
		check(t, cmd.Start())
		return func() {
			check(t, cmd.Process.Signal(syscall.SIGINT))
			if err := cmd.Wait(); err != nil {
				t.Logf("%s: %v", program, err)
			}
		}
	})
}

// StartCluster runs three servers in this process, and waits until they have a leader.
func StartCluster(t testing.TB) []*Server {
	t.Helper()
	ports := []int{freePort(t), freePort(t), freePort(t)}
	var routes []*url.URL
	for _, port := range ports {
		routes = append(routes, &url.URL{Scheme: "nats", Host: address(port)})
	}
	var servers []*Server
	for n, port := range ports {
		servers = append(servers, StartWith(t, &server.Options{
			ServerName: "node" + strconv.Itoa(n), JetStream: true, Routes: routes,
			Cluster: server.ClusterOpts{Name: "test", Host: loopback, Port: port},
		}))
	}
	js, err := jetstream.New(servers[0].Connect(), jetstream.WithDefaultTimeout(2*time.Second))
	check(t, err)
	tries := 0
	Eventually(t, "the cluster to place a stream on all its nodes", func() bool {
		// A stream that was placed while the cluster formed may never answer, so each try has its own.
		tries++
		name := "READY" + strconv.Itoa(tries)
		_, err := js.CreateStream(t.Context(), jetstream.StreamConfig{Name: name, Replicas: len(servers)})
		_ = js.DeleteStream(t.Context(), name) // one that is left takes no test's subject
		return err == nil
	})
	return servers
}

func launch(t testing.TB, port int, start func() func()) *Server {
	s := &Server{URL: "nats://" + address(port), t: t, start: start}
	t.Cleanup(s.Stop)
	s.Restart()
	return s
}

// Stop ends the server, if it runs.
func (s *Server) Stop() {
	if s.stop != nil {
		s.stop()
		s.stop = nil
	}
}

// Restart stops the server if it runs, and starts it on the same port and directory.
func (s *Server) Restart() {
	s.t.Helper()
	s.Stop()
	s.stop = s.start()
	Eventually(s.t, "NATS to listen at "+s.URL, func() bool {
		conn, err := net.Dial("tcp", strings.TrimPrefix(s.URL, "nats://"))
		return err == nil && conn.Close() == nil
	})
}

// Connect returns a new client of the server.
func (s *Server) Connect() *nats.Conn {
	s.t.Helper()
	return Connect(s.t, s.URL)
}

// JetStream returns a new JetStream client of the server.
func (s *Server) JetStream() jetstream.JetStream {
	s.t.Helper()
	js, err := jetstream.New(s.Connect())
	check(s.t, err)
	return js
}

// Connect returns a client that outlives restarts and ends with the test.
func Connect(t testing.TB, url string) *nats.Conn {
	t.Helper()
	conn, err := nats.Connect(url, nats.MaxReconnects(-1), nats.ReconnectWait(20*time.Millisecond), nats.ReconnectJitter(0, 0))
	check(t, err)
	t.Cleanup(conn.Close)
	return conn
}

// Eventually waits until a condition holds, or fails the test naming what it waited for.
func Eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	deadline := time.After(patience)
	for !holds() {
		select {
		case <-deadline:
			t.Fatalf("gave up waiting for %s", what)
		case <-time.After(5 * time.Millisecond):
		}
	}
}

func address(port int) string { return net.JoinHostPort(loopback, strconv.Itoa(port)) }

func freePort(t testing.TB) int {
	listener, err := net.Listen("tcp", address(0))
	check(t, err)
	defer listener.Close()
	return listener.Addr().(*net.TCPAddr).Port
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
