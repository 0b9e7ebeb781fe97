package storetest

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"syscall"
	"time"

	"github.com/jackc/pgx/v5"
)

// ErrNotInstalled says that this machine has no PostgreSQL server to start.
var ErrNotInstalled = errors.New("PostgreSQL is not installed")

// Server is a throw-away PostgreSQL on loopback.
type Server struct {
	// URL has a password in it, and stays the same across restarts.
	URL string

	programs, dir, port string
	syncs               bool
	// owner is set for root, whom PostgreSQL refuses.
	owner   *syscall.Credential
	process *exec.Cmd
}

// StartServer returns a server that is taking connections, and never syncs to disk. End it with Close.
func StartServer() (*Server, error) { return startServer(false) }

// StartSyncingServer is StartServer with PostgreSQL's own durability, for benchmarks.
func StartSyncingServer() (*Server, error) { return startServer(true) }

func startServer(syncs bool) (*Server, error) {
	programs, err := findPrograms()
	if err != nil {
		return nil, err
	}
	s := &Server{programs: programs, syncs: syncs}
	// Not in TMPDIR, which another user may be unable to reach.
	if s.dir, err = os.MkdirTemp("/tmp", "ravi-postgres-"); err != nil {
		return nil, err
	}
	if err = s.create(); err == nil {
		err = s.Start()
	}
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

func findPrograms() (string, error) {
	if debian, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb"); len(debian) > 0 {
		return filepath.Dir(debian[len(debian)-1]), nil
	}
	path, err := exec.LookPath("postgres")
	if err != nil {
		return "", ErrNotInstalled
	}
	return filepath.Dir(path), nil
}

func (s *Server) create() error {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	password, passwordFile := rand.Text(), filepath.Join(s.dir, "password")
	s.port = strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
	s.URL = fmt.Sprintf("postgres://ravi:%s@%s/postgres?sslmode=disable", password, listener.Addr())
	if err := errors.Join(listener.Close(), os.WriteFile(passwordFile, []byte(password), 0o644), s.chooseOwner()); err != nil {
		return err
	}
	output, err := s.command("initdb", "--no-sync", "--username=ravi", "--auth=password", "--pwfile="+passwordFile,
		"--encoding=UTF8", "--locale=C").CombinedOutput()
	if err != nil {
		return fmt.Errorf("initdb: %w\n%s", err, output)
	}
	return nil
}

func (s *Server) chooseOwner() error {
	if os.Getuid() != 0 {
		return nil
	}
	nobody, err := user.Lookup("nobody")
	if err != nil {
		return err
	}
	s.owner = &syscall.Credential{}
	if _, err := fmt.Sscan(nobody.Uid+" "+nobody.Gid, &s.owner.Uid, &s.owner.Gid); err != nil {
		return err
	}
	return os.Chown(s.dir, int(s.owner.Uid), int(s.owner.Gid))
}

func (s *Server) command(program string, args ...string) *exec.Cmd {
	command := exec.Command(filepath.Join(s.programs, program), append(args, "-D", filepath.Join(s.dir, "data"))...)
	command.Dir, command.Env = s.dir, []string{"LC_ALL=C", "PATH=" + os.Getenv("PATH")}
	command.SysProcAttr = &syscall.SysProcAttr{Credential: s.owner}
	return command
}

// Start starts a server that was stopped, and waits for it.
func (s *Server) Start() error {
	log, err := os.Create(filepath.Join(s.dir, "log"))
	if err != nil {
		return err
	}
	defer log.Close()
	process := s.command("postgres", "-c", fmt.Sprint("fsync=", s.syncs), "-h", "127.0.0.1", "-p", s.port, "-k", "", "-N", "300")
	process.Stderr = log
	if err := process.Start(); err != nil {
		return err
	}
	s.process = process
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	for {
		conn, err := pgx.Connect(ctx, s.URL)
		if err == nil {
			return conn.Close(ctx)
		}
		select {
		case <-time.After(20 * time.Millisecond):
		case <-ctx.Done():
			said, _ := os.ReadFile(log.Name())
			return fmt.Errorf("PostgreSQL did not start: %w\n%s", err, said)
		}
	}
}

// Stop ends the server as a crash would: the next start replays its log.
func (s *Server) Stop() {
	if s.process != nil {
		_ = s.process.Process.Signal(syscall.SIGQUIT) // it may be gone already
		_ = s.process.Wait()
		s.process = nil
	}
}

// Close stops the server and removes its data.
func (s *Server) Close() error {
	s.Stop()
	return os.RemoveAll(s.dir)
}
