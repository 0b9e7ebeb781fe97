package faults

import (
	"fmt"
	"slices"
	"strings"
	"syscall"
	"testing"

	"ravi/runtime/api"
	"ravi/runtime/bus/bustest"
	"ravi/runtime/store"
)

func TestStopLetsStepsEndAndStartsNoMore(t *testing.T) {
	t.Parallel()
	s := newSite(t, routine(trigger("work", shell("first", "echo first >> ~/done; "+untilOpen), shell("second", "echo second >> ~/done"))))
	runner := s.Serve("--grace", "10m")
	s.emit("work", "{}", "{}")
	s.awaitNote("done", "first")
	must(t, runner.Process.Signal(syscall.SIGTERM))
	runner.AwaitLog("waiting for steps to end")
	s.writeNote("open", "")
	awaitTrue(t, "the runner to exit", runner.HasExited)
	wantEqual(t, "exit code", runner.Stop(), 0)
	s.wantNote("done", "first")

	s.Serve()
	s.awaitRuns("work", store.Succeeded, store.Succeeded)
	s.wantNote("done", "first", "second", "first", "second")
}

func TestStepThatOutlastsTheGraceIsUnknown(t *testing.T) {
	t.Parallel()
	s := newSite(t, routine(trigger("work", shell("send", "echo $$ >> ~/pids; exec sleep 600"))))
	runner := s.Serve("--grace", "100ms")
	s.emit("work", "{}")
	pid := s.awaitPID()
	wantEqual(t, "exit code", runner.Stop(), 0)
	wantEqual(t, "the step is alive", isAlive(pid), false)
	s.awaitRuns("work", store.Unknown)
	s.Serve()
	s.awaitNote("alerts", "unknown r.work")
}

func TestWorkersBoundTheStepsAtOnce(t *testing.T) {
	t.Parallel()
	s := newSite(t, routine(trigger("work", "concurrency = 10", shell("wait", untilOpen))))
	s.Serve("--workers", "2")
	s.emit("work", "{}", "{}", "{}", "{}")
	s.awaitRuns("work", store.Running, store.Running, store.Queued, store.Queued)
	s.writeNote("open", "")
	s.AwaitTotal(4, "runs", "list", "--state", "succeeded")
}

func TestRetainPrunesEndedRunsButKeepsKeysAndDoubts(t *testing.T) {
	t.Parallel()
	s := newSite(t, routine(trigger("work", "idempotency_key = data.n", shell("note", "echo $N >> ~/done; [ $N = 1 ] || kill -9 $$", "env = { N = data.n }"))))
	s.Serve("--retain", "1s")
	s.emit("work", `{"n": 1}`, `{"n": 2}`)
	s.awaitRuns("work", store.Unknown)
	s.emit("work", `{"n": 1}`)
	wantEqual(t, "duplicates", s.summary("work").Counters.Duplicate, 1)
	s.wantNote("done", "1", "2")
}

func TestHeartbeatIsSentOnlyWhileAllIsWell(t *testing.T) {
	t.Parallel()
	monitor, server := newDestination(t, reply{status: 200}), bustest.Start(t)
	s := newSite(t, routine(trigger("work", shell("nothing", "true"))))
	flags := []string{"--nats", server.URL, "--heartbeat", monitor.URL}
	runner := s.Serve(flags...)
	awaitTrue(t, "a heartbeat", func() bool { return len(monitor.calls()) == 1 })
	runner.Stop()

	server.Stop()
	s.Serve(flags...).AwaitLog("no events are being taken")
	wantEqual(t, "heartbeats", len(monitor.calls()), 1)
}

func TestSecondRunnerIsRefused(t *testing.T) {
	t.Parallel()
	s := newSite(t, routine(trigger("work", shell("nothing", "true"))))
	s.Serve()
	second := s.Try("", "serve")
	wantEqual(t, "exit code", second.Code, 1)
	wantText(t, second.Stderr, "another runner")
	s.emit("work", "{}")
	s.awaitRuns("work", store.Succeeded)
	wantEqual(t, "the first runner is lost to status", s.hasProblem(api.NoRunner), false)
}

func TestStepEnvironmentIsExactlyTheAllowList(t *testing.T) {
	t.Parallel()
	s := newSite(t, routine(trigger("work", block("shell", "show", `argv = ["env"]`, `env = { OWN = "1" }`))))
	s.Env = append(s.Env, "LANG=C", "LC_TIME=C", "TZ=UTC", "TMPDIR="+t.TempDir(), "PASSED=1", "CLOUD_KEY=1", "RAVI_SECRET_TOKEN=0123456789abcdef", "RAVI_VAR_x=1")
	s.Serve("--pass-env", "PASSED,RAVI_SECRET_TOKEN")
	s.emit("work", "{}")

	var names []string
	for line := range strings.Lines(s.Run("runs", "logs", s.awaitRuns("work", store.Succeeded)[0].ID)) {
		if name, _, found := strings.Cut(line, "="); found && name != "" && !strings.HasPrefix(name, "RAVI_TRIGGER_") {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	wantEqual(t, "variables", fmt.Sprint(names),
		"[HOME LANG LC_TIME OWN PASSED PATH RAVI_ATTEMPT RAVI_FILES RAVI_IDEMPOTENCY_KEY RAVI_JOB RAVI_RUN_ID RAVI_SERVER RAVI_TOKEN TMPDIR TZ USER]")
}
