package action

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"ravi/schema"
	"ravi/schema/expr"
)

// TestMain lets the test binary stand in for ravi.
func TestMain(m *testing.M) {
	var err error
	switch command := append(os.Args, "")[1]; command {
	case SupervisorCommand:
		err = Supervise(os.Args[2:])
	case "serve":
		err = serveOneStep(os.Args[2], os.Args[3])
	case "init":
		err = serveUnderInit()
	case "regroup":
		err = syscall.Setpgid(0, 0)
		<-time.After(10 * time.Minute)
	case "version":
		_, err = os.Stdout.WriteString("this ravi\n")
	default:
		os.Exit(m.Run())
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// serveOneStep is a runner process that prints the result of one command.
func serveOneStep(dir, command string) error {
	r, err := Open(context.Background(), configFor(dir))
	if err != nil {
		return err
	}
	return errors.Join(json.NewEncoder(os.Stdout).Encode(r.Run(context.Background(), sh(command))), r.Close())
}

func configFor(dir string, environ ...string) Config {
	executable, _ := os.Executable()
	// The race detector would otherwise keep each supervisor for a second.
	environ = append(environ, "PATH="+os.Getenv("PATH"), "GORACE=atexit_sleep_ms=0")
	return Config{Dir: dir, Executable: executable, Environ: environ, PassEnv: []string{"GORACE"}}
}

func open(t testing.TB, c Config) *Runner {
	t.Helper()
	r, err := Open(t.Context(), c)
	must(t, err)
	t.Cleanup(func() { must(t, r.Close()) })
	return r
}

func newRunner(t testing.TB, environ ...string) *Runner {
	t.Helper()
	return open(t, configFor(t.TempDir(), environ...))
}

func request(step schema.Step) Request {
	job := Job{ID: "0a1b2c3d", Project: "shop", Routine: "orders", Address: "orders.ship", Kind: schema.Cron}
	return Request{Step: &step, Job: job, RunID: "run-1", Attempt: 1, Key: "key-1"}
}

func sh(command string) Request { return shell(schema.Shell{Command: command}) }

func shell(s schema.Shell) Request { return request(schema.Step{Shell: &s}) }

func text(s string) *expr.Expr { return expr.Literal(expr.Text(s)) }

func literal(json string) *expr.Expr { return expr.Literal(expr.Raw(json)) }

func join(parts ...*expr.Expr) *expr.Expr { return &expr.Expr{Op: expr.OpTemplate, Args: parts} }

func escaped(manner string, x *expr.Expr) *expr.Expr {
	return &expr.Expr{Op: expr.OpEscape, Name: manner, Args: []*expr.Expr{x}}
}

func texts(words ...string) []*expr.Expr {
	var xs []*expr.Expr
	for _, word := range words {
		xs = append(xs, text(word))
	}
	return xs
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T comparable](t testing.TB, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got  %.600s\nwant %.600s", fmt.Sprintf("%#v", got), fmt.Sprintf("%#v", want))
	}
}

// verdict is an outcome together with whether retries apply.
type verdict string

const (
	succeeded verdict = "succeeded"
	failed    verdict = "failed"
	retryable verdict = "failed, retryable"
	unknown   verdict = "unknown"
)

func expect(t testing.TB, got Result, want verdict, errorHas string) {
	t.Helper()
	v := verdict(got.Outcome)
	if got.Retryable {
		v += ", retryable"
	}
	if v != want || !strings.Contains(got.Error, errorHas) {
		t.Errorf("got %s %q, want %s with %q; stderr: %.300s", v, got.Error, want, errorHas, got.Logs.Stderr)
	}
}

// stdout runs a step that must succeed.
func stdout(t testing.TB, r *Runner, req Request) string {
	t.Helper()
	result := r.Run(t.Context(), req)
	expect(t, result, succeeded, "")
	return strings.TrimSuffix(string(result.Output.Text), "\n")
}

func background(ctx context.Context, r *Runner, req Request) <-chan Result {
	results := make(chan Result, 1)
	go func() { results <- r.Run(ctx, req) }()
	return results
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); <-time.After(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("gave up waiting until " + what)
		}
	}
}

// pidFile is where a step writes one line of process ids.
type pidFile string

func newPidFile(t *testing.T) pidFile { return pidFile(filepath.Join(t.TempDir(), "pids")) }

func (f pidFile) await(t *testing.T) []int {
	t.Helper()
	var line []byte
	eventually(t, "the step has written its process ids", func() bool {
		line, _ = os.ReadFile(string(f))
		return strings.HasSuffix(string(line), "\n")
	})
	var pids []int
	for field := range strings.FieldsSeq(string(line)) {
		pid, err := strconv.Atoi(field)
		must(t, err)
		pids = append(pids, pid)
	}
	return pids
}

// alive does not count a zombie, which only waits for init.
func alive(pid int) bool {
	if _, err := os.Stat("/proc/self/stat"); err == nil {
		stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
		return err == nil && !strings.Contains(string(stat), ") Z ")
	}
	state, err := exec.Command("ps", "-o", "stat=", "-p", strconv.Itoa(pid)).Output()
	return err == nil && !strings.Contains(string(state), "Z")
}

func expectGone(t *testing.T, pids ...int) {
	t.Helper()
	for _, pid := range pids {
		if alive(pid) {
			t.Errorf("process %d is still there", pid)
		}
	}
}
