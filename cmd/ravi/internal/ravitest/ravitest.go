// Package ravitest drives the real ravi binary from tests, as a user would.
package ravitest

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"ravi/schema/expr"
)

// Patience is how long a test waits for a condition. It is generous, since only
// a test that fails ever waits it out.
const Patience = 90 * time.Second

// Main builds ravi, puts it first on the PATH, and runs a package's tests.
func Main(m *testing.M) int {
	dir, err := os.MkdirTemp("", "ravi-bin-")
	if err == nil {
		defer os.RemoveAll(dir)
		build := exec.Command("go", "build", "-buildvcs=false", "-ldflags=-s -w", "-o", filepath.Join(dir, "ravi"), "ravi/cmd/ravi")
		build.Env, build.Stderr = append(os.Environ(), "CGO_ENABLED=0"), os.Stderr
		err = errors.Join(build.Run(), os.Chmod(dir, 0o755), os.Setenv("PATH", dir+string(os.PathListSeparator)+os.Getenv("PATH")))
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "building ravi:", err)
		return 1
	}
	return m.Run()
}

// Home is a directory for a project, with a state of its own and a bare environment.
type Home struct {
	Dir, State string
	// Env is the whole environment of its commands.
	Env []string

	t testing.TB
}

// New returns a home with these files, by path.
func New(t testing.TB, files map[string]string) *Home {
	t.Helper()
	root := t.TempDir()
	h := &Home{t: t, Dir: filepath.Join(root, "project"), State: filepath.Join(root, "state")}
	h.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + root, "USER=tester", "RAVI_STATE=" + h.State}
	if err := os.MkdirAll(h.Dir, 0o755); err != nil {
		t.Fatal(err)
	}
	for path, content := range files {
		h.Write(path, content)
	}
	return h
}

// Write writes a file of the project.
func (h *Home) Write(path, content string) {
	h.t.Helper()
	path = filepath.Join(h.Dir, path)
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o644)); err != nil {
		h.t.Fatal(err)
	}
}

// Command returns a ravi command that has not started.
func (h *Home) Command(args ...string) *exec.Cmd {
	command := exec.Command("ravi", args...)
	command.Dir, command.Env = h.Dir, h.Env
	return command
}

// Shell returns a script that has not started. It ends at its first failing command.
func (h *Home) Shell(script string) *exec.Cmd {
	command := exec.Command("sh", "-ec", script)
	command.Dir, command.Env = h.Dir, h.Env
	return command
}

// RunShell returns all that a script prints, and fails the test unless it succeeds.
func (h *Home) RunShell(script string) string {
	h.t.Helper()
	output, err := h.Shell(script).CombinedOutput()
	if err != nil {
		h.t.Fatalf("%s: %v\n%s", script, err, output)
	}
	return string(output)
}

// Result is how a command ended.
type Result struct {
	Code           int
	Stdout, Stderr string
}

// Try runs ravi with some input, whatever it exits with.
func (h *Home) Try(stdin string, args ...string) Result {
	h.t.Helper()
	var stdout, stderr bytes.Buffer
	command := h.Command(args...)
	command.Stdin, command.Stdout, command.Stderr = strings.NewReader(stdin), &stdout, &stderr
	if err := command.Run(); command.ProcessState == nil {
		h.t.Fatal(err)
	}
	return Result{command.ProcessState.ExitCode(), stdout.String(), stderr.String()}
}

// Feed runs ravi with some input, and fails the test unless it succeeds.
func (h *Home) Feed(stdin string, args ...string) string {
	h.t.Helper()
	result := h.Try(stdin, args...)
	if result.Code != 0 {
		h.t.Fatalf("ravi %s exited %d\n%s%s", strings.Join(args, " "), result.Code, result.Stdout, result.Stderr)
	}
	return result.Stdout
}

// Run is Feed with no input.
func (h *Home) Run(args ...string) string {
	h.t.Helper()
	return h.Feed("", args...)
}

// JSON runs ravi with --json, and returns what it prints, whatever it exits with.
func (h *Home) JSON(args ...string) expr.Value {
	h.t.Helper()
	result := h.Try("", append(args, "--json")...)
	value, err := expr.Parse([]byte(result.Stdout))
	if err != nil {
		h.t.Fatalf("ravi %s printed no JSON: %v\n%s%s", strings.Join(args, " "), err, result.Stdout, result.Stderr)
	}
	return value
}

// Await waits until look, which says what it sees, sees what is wanted.
func Await(t testing.TB, what, want string, look func() string) {
	t.Helper()
	deadline := time.After(Patience)
	for wait := 5 * time.Millisecond; ; wait = min(2*wait, 200*time.Millisecond) {
		got := look()
		if got == want {
			return
		}
		select {
		case <-time.After(wait):
		case <-deadline:
			t.Fatalf("waiting for %s: got %s, want %s", what, got, want)
		}
	}
}

// AwaitTotal waits until a list command counts so many.
func (h *Home) AwaitTotal(want int, args ...string) {
	h.t.Helper()
	Await(h.t, "the total of ravi "+strings.Join(args, " "), fmt.Sprint(want), func() string {
		list := h.JSON(append(args, "--limit", "1")...)
		if total := list.Get("total"); total.Exists() {
			return total.Raw()
		}
		return list.Raw()
	})
}
