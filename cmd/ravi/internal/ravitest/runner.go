package ravitest

import (
	"bytes"
	"os"
	"os/exec"
	"regexp"
	"sync"
	"syscall"
	"testing"
	"time"
)

// Runner is a ravi serve process. It is stopped when its test ends, and its log
// is shown if that failed.
type Runner struct {
	Process *os.Process

	t      testing.TB
	mu     sync.Mutex
	log    bytes.Buffer
	exited chan struct{}
	code   int
}

// Serve starts a runner, and returns once it is ready.
func (h *Home) Serve(args ...string) *Runner {
	h.t.Helper()
	r := Start(h.t, h.Command(append([]string{"serve"}, args...)...))
	r.AwaitLog("ready")
	return r
}

// Start starts a command that runs a runner, and does not wait for it.
func Start(t testing.TB, command *exec.Cmd) *Runner {
	t.Helper()
	r := &Runner{t: t, exited: make(chan struct{})}
	command.Stdout, command.Stderr = r, r
	// A killed runner's supervisor keeps its output open for a moment.
	command.WaitDelay = time.Millisecond
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	r.Process = command.Process
	go func() {
		_ = command.Wait() // the exit code says it all
		r.code = command.ProcessState.ExitCode()
		close(r.exited)
	}()
	t.Cleanup(func() {
		const shown = 8000
		r.Stop()
		if log := r.Log(); t.Failed() {
			t.Logf("the log of runner %d ends:\n%s", r.Process.Pid, log[max(0, len(log)-shown):])
		}
	})
	return r
}

func (r *Runner) Write(p []byte) (int, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.log.Write(p)
}

// Log returns all that the runner has printed.
func (r *Runner) Log() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.log.String()
}

// AwaitLog waits until the runner has printed some text as a word of its own.
func (r *Runner) AwaitLog(text string) {
	r.t.Helper()
	word := regexp.MustCompile(`(^|\W)` + regexp.QuoteMeta(text) + `(\W|$)`)
	Await(r.t, "the runner's log", text, func() string {
		hasExited := r.HasExited()
		if word.MatchString(r.Log()) {
			return text
		} else if hasExited {
			r.t.Fatalf("the runner exited %d before it said %q", r.code, text)
		}
		return "no such text"
	})
}

// HasExited reports whether the process is gone.
func (r *Runner) HasExited() bool {
	select {
	case <-r.exited:
		return true
	default:
		return false
	}
}

// Stop sends SIGTERM, waits, and returns the exit code.
func (r *Runner) Stop() int {
	r.t.Helper()
	_ = r.Process.Signal(syscall.SIGTERM) // it may be gone already
	select {
	case <-r.exited:
	case <-time.After(Patience):
		said := len(r.Log())
		_ = r.Process.Signal(syscall.SIGQUIT) // Go then prints its goroutines, and exits
		<-r.exited
		r.t.Errorf("the runner did not stop:\n%s", r.Log()[said:])
	}
	return r.code
}

// Kill ends the runner as kill -9 does, and waits.
func (r *Runner) Kill() {
	_ = r.Process.Kill() // it may be gone already
	<-r.exited
}
