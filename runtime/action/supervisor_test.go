package action

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"ravi/runtime/action/internal/process"
	"ravi/schema"
)

// lingering writes the ids of the supervisor, its own shell and a child, and waits.
func lingering(file pidFile) string {
	return "sleep 600 & echo $PPID $$ $! >" + string(file) + "; wait"
}

func startRunnerProcess(t *testing.T, dir, step string) *exec.Cmd {
	t.Helper()
	runner := exec.Command(os.Args[0], "serve", dir, step)
	must(t, runner.Start())
	t.Cleanup(func() { kill(runner) })
	return runner
}

func kill(c *exec.Cmd) {
	_ = c.Process.Kill()
	_ = c.Wait()
}

func TestTimeoutEndsTheWholeGroup(t *testing.T) {
	t.Parallel()
	req := sh("sleep 600 & wait")
	req.Step.Timeout = schema.Duration(time.Second)
	result := newRunner(t).Run(t.Context(), req)
	expect(t, result, unknown, "timed out after 1s")
	equal(t, result.Signal, "SIGTERM")
}

func TestCancelEndsTheGroupAndStaysInDoubt(t *testing.T) {
	t.Parallel()
	r, file := newRunner(t), newPidFile(t)
	ctx, cancel := context.WithCancel(t.Context())
	results := background(ctx, r, sh("trap 'echo bye; exit 0' TERM; "+lingering(file)))
	pids := file.await(t)
	cancel()
	result := <-results
	expect(t, result, unknown, "stopped")
	equal(t, string(result.Logs.Stdout), "bye\n")
	expectGone(t, pids[1:]...)
	expect(t, r.Run(ctx, sh("true")), retryable, "cannot start")
}

func TestCancelReachesAChildInAGroupOfItsOwn(t *testing.T) {
	t.Parallel()
	r, file := newRunner(t), newPidFile(t)
	ctx, cancel := context.WithCancel(t.Context())
	results := background(ctx, r, sh("ravi regroup & echo $! >"+string(file)+"; wait"))
	child := file.await(t)[0]
	eventually(t, "the child has its own group", func() bool {
		group, _ := syscall.Getpgid(child)
		return group == child
	})
	cancel()
	<-results
	expectGone(t, child)
}

// The cases that wait out the grace share one wait.
func TestProcessesThatIgnoreTermAreKilled(t *testing.T) {
	t.Parallel()
	const deaf = "trap '' TERM; "
	r, cancelled, leftBehind, orphaned := newRunner(t), newPidFile(t), newPidFile(t), newPidFile(t)
	ctx, cancel := context.WithCancel(t.Context())
	cancelledResult := background(ctx, r, sh(deaf+lingering(cancelled)))
	leftResult := background(t.Context(), r, sh(deaf+"sleep 600 & echo $! >"+string(leftBehind)))
	dir := t.TempDir()
	earlier := startRunnerProcess(t, dir, deaf+lingering(orphaned))
	cancelledPids, orphans := cancelled.await(t), orphaned.await(t)

	start := time.Now()
	cancel()
	kill(earlier)
	open(t, configFor(dir))
	expectGone(t, orphans...)
	equal(t, (<-cancelledResult).Signal, "SIGKILL")
	expectGone(t, cancelledPids[1:]...)
	expect(t, <-leftResult, succeeded, "")
	expectGone(t, leftBehind.await(t)...)
	if waited := time.Since(start); waited < process.Grace {
		t.Errorf("KILL came after only %s", waited)
	}
}

func TestStepEndsWithItsShellThoughAChildHoldsThePipes(t *testing.T) {
	t.Parallel()
	file := newPidFile(t)
	req := shell(schema.Shell{Command: "exec 3<&0; sleep 600 <&3 & echo $! >" + string(file) + "; echo done", Stdin: text(strings.Repeat("x", 1<<20))})
	equal(t, stdout(t, newRunner(t), req), "done")
	expectGone(t, file.await(t)...)
}

func TestKilledRunnerLeavesNothing(t *testing.T) {
	t.Parallel()
	file := newPidFile(t)
	runner := startRunnerProcess(t, t.TempDir(), lingering(file))
	pids := file.await(t)
	kill(runner)
	for _, pid := range pids {
		eventually(t, "the supervisor and its step have ended", func() bool { return !alive(pid) })
	}
}

func TestOpenEndsWhatARunnerAndItsSupervisorLeft(t *testing.T) {
	t.Parallel()
	for name, step := range map[string]string{
		"its shell":                  "sleep 600 & echo $PPID $$ $! >$out; wait",
		"a bare environment":         `echo $PPID $$ >$out; exec env -i "$(command -v sleep)" 600`,
		"a child that started after": `echo $PPID $$ >$out; until [ -e $out.dead ]; do sleep 0.01; done; sleep 0.05; sleep 600 & echo $! >$out.late`,
	} {
		t.Run(name, func(t *testing.T) {
			dir, file := t.TempDir(), newPidFile(t)
			runner := startRunnerProcess(t, dir, "out="+string(file)+"; "+step)
			pids := file.await(t)
			if strings.Contains(step, "env -i") {
				record := filepath.Join(dir, "steps", "supervisor")
				before, _ := os.ReadFile(record)
				eventually(t, "the runner has renewed its record", func() bool {
					after, _ := os.ReadFile(record)
					return string(after) != string(before)
				})
			}
			// Neither may see the other die. A stop takes a moment, and only a parent can wait for it.
			must(t, runner.Process.Signal(syscall.SIGSTOP))
			_, err := syscall.Wait4(runner.Process.Pid, nil, syscall.WUNTRACED, nil)
			must(t, err)
			must(t, syscall.Kill(pids[0], syscall.SIGKILL))
			kill(runner)
			if strings.Contains(step, ".late") {
				must(t, os.WriteFile(string(file)+".dead", nil, 0o600))
				eventually(t, "the shell has exited", func() bool { return !alive(pids[1]) })
				pids = (file + ".late").await(t)
			}
			equal(t, alive(pids[len(pids)-1]), true)
			open(t, configFor(dir))
			expectGone(t, pids...)
		})
	}
}

func TestOpenSparesAStrangerWhoGotTheRecordedID(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	must(t, open(t, configFor(dir)).Close())
	stranger := exec.Command("sleep", "600")
	stranger.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	must(t, stranger.Start())
	defer kill(stranger)
	path := filepath.Join(dir, "steps", "supervisor")
	record, err := os.ReadFile(path)
	must(t, err)
	for _, rest := range []string{"1 " + strings.Fields(string(record))[2], "9000000000000000000 another-boot"} {
		must(t, os.WriteFile(path, fmt.Appendln(nil, stranger.Process.Pid, rest), 0o600))
		must(t, open(t, configFor(dir)).Close())
		equal(t, alive(stranger.Process.Pid), true)
	}
}

func TestSecondRunnerInOneDirectoryIsRefused(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	first := open(t, configFor(dir))
	if _, err := Open(t.Context(), configFor(dir)); err == nil || !strings.Contains(err.Error(), "another runner") {
		t.Errorf("got %v", err)
	}
	equal(t, stdout(t, first, sh("ravi version")), "this ravi")
}

func TestDeadSupervisorIsReplaced(t *testing.T) {
	t.Parallel()
	r, file := newRunner(t), newPidFile(t)
	results := background(t.Context(), r, sh(lingering(file)))
	pids := file.await(t)
	must(t, syscall.Kill(pids[0], syscall.SIGKILL))
	expect(t, <-results, unknown, "supervised it died")
	expectGone(t, pids...)

	idle := newPidFile(t)
	stdout(t, r, sh("echo $PPID >"+string(idle)))
	second := idle.await(t)[0]
	must(t, syscall.Kill(second, syscall.SIGKILL))
	eventually(t, "the supervisor is reaped", func() bool { return syscall.Kill(second, 0) != nil })
	r.Renew(time.Now())
	expect(t, r.Run(t.Context(), sh("true")), retryable, "lease")
}

func TestLapsedLeaseEndsStepsUntilItIsRenewed(t *testing.T) {
	t.Parallel()
	r, file := newRunner(t), newPidFile(t)
	r.Renew(time.Now().Add(time.Hour))
	results := background(t.Context(), r, sh(lingering(file)))
	pids := file.await(t)
	r.Renew(time.Now().Add(time.Millisecond))
	expect(t, <-results, unknown, "lease")
	expectGone(t, pids[1:]...)
	expect(t, r.Run(t.Context(), sh("true")), retryable, "lease")
	r.Renew(time.Now().Add(time.Hour))
	equal(t, stdout(t, r, sh("echo back")), "back")
}

func TestCloseEndsStepsAndTheSupervisor(t *testing.T) {
	t.Parallel()
	r, file := newRunner(t), newPidFile(t)
	results := background(t.Context(), r, sh(lingering(file)))
	pids := file.await(t)
	must(t, r.Close())
	expectGone(t, pids...)
	expect(t, <-results, unknown, "the runner is stopping")
	expect(t, r.Run(t.Context(), sh("true")), retryable, "the runner is stopping")
}

func TestStepsAtOnceKeepTheirOwnStreams(t *testing.T) {
	t.Parallel()
	r := newRunner(t)
	var steps sync.WaitGroup
	for i := range 128 {
		steps.Go(func() {
			// Large orders reach the supervisor in several reads.
			env := schema.Exprs{"A": text(strings.Repeat("a", i*900)), "B": text(strings.Repeat("b", i*900))}
			s := schema.Shell{Command: fmt.Sprintf("cat; echo ${#A} >&2; exit %d", i), Env: env, Stdin: text(strings.Repeat("in", i%3*i))}
			result := r.Run(t.Context(), shell(s))
			equal(t, string(result.Output.Text), strings.Repeat("in", i%3*i))
			equal(t, string(result.Logs.Stderr), fmt.Sprintln(i*900))
			equal(t, result.Output.Code, i)
		})
	}
	steps.Wait()
}
