package faults

import (
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"ravi/runtime/api"
	"ravi/runtime/store"
)

func TestWhatEachHTTPOutcomeLeadsTo(t *testing.T) {
	t.Parallel()
	ok, lost := reply{status: 200, body: `{"ok": true}`}, reply{}
	cases := map[string]struct {
		setting string
		replies []reply
		state   store.RunState
		calls   int
	}{
		"busy":            {"retries = 2", []reply{{status: 503}, {status: 429}, ok}, store.Succeeded, 3},
		"busy_for_good":   {"retries = 2", []reply{{status: 503}}, store.Failed, 3},
		"no_retries":      {"", []reply{{status: 503}, ok}, store.Failed, 1},
		"refused":         {"retries = 2", []reply{{status: 400}, ok}, store.Failed, 1},
		"broken":          {"retries = 2", []reply{{status: 500}, ok}, store.Unknown, 1},
		"lost":            {"retries = 2", []reply{lost, ok}, store.Unknown, 1},
		"lost_idempotent": {"idempotent = true", []reply{lost, ok}, store.Succeeded, 2},
		"polite_refusal":  {"success = result.json.ok", []reply{{status: 200, body: `{"ok": false}`}}, store.Failed, 1},
		"real_success":    {"success = result.json.ok", []reply{ok}, store.Succeeded, 1},
		"verify_done":     {`verify = "echo done"`, []reply{lost, ok}, store.Succeeded, 1},
		"verify_absent":   {`verify = "echo absent"`, []reply{lost, ok}, store.Succeeded, 2},
		"verify_neither":  {`verify = "echo maybe"`, []reply{lost, ok}, store.Unknown, 1},
		"verify_broken":   {`verify = "echo absent; exit 1"`, []reply{lost, ok}, store.Unknown, 1},
	}
	destinations := map[string]*destination{}
	var jobs []string
	for name, c := range cases {
		destinations[name] = newDestination(t, c.replies...)
		jobs = append(jobs, block("trigger", name, `topic = "test.all"`, request("post", destinations[name].URL, `body = "x"`, `backoff = "10ms"`, c.setting)))
	}
	s := newSite(t, routine(jobs...))
	s.Serve()
	s.emit("all", "{}")

	jobOfKey := map[string]string{}
	for name, c := range cases {
		s.awaitRuns(name, c.state)
		calls := destinations[name].calls()
		wantEqual(t, "the requests of "+name, len(calls), c.calls)
		for _, call := range calls {
			jobOfKey[call.header.Get("Idempotency-Key")] = name
			wantEqual(t, "the key of each try of "+name, call.header.Get("Idempotency-Key"), calls[0].header.Get("Idempotency-Key"))
		}
	}
	wantEqual(t, "distinct keys", len(jobOfKey), len(cases))
}

func TestRetryAfterOutlastsTheRunner(t *testing.T) {
	t.Parallel()
	d := newDestination(t, reply{status: 429, retryAfter: "2"}, reply{status: 200})
	s := newSite(t, routine(trigger("work", request("post", d.URL, `body = "x"`, "retries = 1", `backoff = "1ms"`))))
	runner := s.Serve()
	s.emit("work", "{}")
	awaitTrue(t, "the first request", func() bool { return len(d.calls()) > 0 })
	runner.Stop()
	s.Serve()
	s.awaitRuns("work", store.Succeeded)
	if calls := d.calls(); calls[1].at.Sub(calls[0].at) < 2*time.Second {
		t.Errorf("the second request came after %s", calls[1].at.Sub(calls[0].at))
	}
}

func TestRetryResumesAtTheFailedStepUnderItsKey(t *testing.T) {
	t.Parallel()
	s := newSite(t, routine(trigger("work",
		shell("first", "echo first >> ~/done"),
		shell("second", "echo $RAVI_IDEMPOTENCY_KEY >> ~/keys; [ -e ~/open ] || { echo closed >&2; exit 4; }", "retries = 1", `backoff = "10ms"`))))
	s.Serve()
	s.emit("work", "{}")
	run := s.awaitRuns("work", store.Failed)[0]
	s.awaitNote("alerts", "failed r.work")
	awaitTrue(t, "the alert's text", func() bool { return len(s.note("alert-texts")) > 0 })
	wantText(t, s.note("alert-texts")[0], "r.work", "step second", "exit code 4", "closed", run.ID)

	s.writeNote("open", "")
	wantEqual(t, "the exit code without --execute", s.Try("", "runs", "retry", run.ID).Code, 3)
	s.Run("runs", "retry", run.ID, "--execute")
	s.awaitRuns("work", store.Succeeded)
	key := s.note("keys")[0]
	s.wantNote("keys", key, key, key)
	s.wantNote("done", "first")
}

// stubborn is shell that notes its process id, and goes on through TERM.
const stubborn = `trap 'echo TERM >> ~/signals' TERM; echo $$ >> ~/pids; while :; do sleep 0.1; done`

func (s *site) awaitPID() int {
	s.t.Helper()
	awaitTrue(s.t, "a step to start", func() bool { return len(s.note("pids")) > 0 })
	pid, err := strconv.Atoi(s.note("pids")[0])
	must(s.t, err)
	return pid
}

func isAlive(pid int) bool { return syscall.Kill(pid, 0) == nil }

func TestVerifyIsAskedOnlyOnceADeadRunnersStepHasEnded(t *testing.T) {
	t.Parallel()
	s := newSite(t, routine(trigger("work",
		shell("send", stubborn, `verify = "kill -0 $(cat ~/pids) && echo alive || printf 'done\\nM1\\n'"`),
		shell("keep", "echo $RECEIPT >> ~/done", "env = { RECEIPT = step.send.stdout }"))))
	runner := s.Serve()
	s.emit("work", "{}")
	s.awaitPID()
	runner.Kill()
	s.Serve()
	s.awaitRuns("work", store.Succeeded)
	s.wantNote("done", "M1")
	wantEqual(t, "starts", len(s.note("pids")), 1)
}

func TestCancelledRunFreesItsSlotWhenItsProcessesAreGone(t *testing.T) {
	t.Parallel()
	s := newSite(t, routine(trigger("work",
		shell("send", `if [ -e ~/pids ]; then kill -0 $(cat ~/pids) || echo alone >> ~/done; else `+stubborn+`; fi`))))
	s.Serve()
	s.emit("work", "{}", "{}", "{}")
	s.awaitPID()
	runs := s.awaitRuns("work", store.Running, store.Queued, store.Queued)
	wantEqual(t, "the exit code without --execute", s.Try("", "runs", "cancel", runs[0].ID).Code, 3)
	s.Run("runs", "cancel", runs[1].ID, "--execute")
	s.Run("runs", "cancel", runs[0].ID, "--execute")

	wantText(t, s.awaitRuns("work", store.Cancelled, store.Cancelled, store.Succeeded)[0].Note, "may have had its effect")
	wantText(t, strings.Join(s.note("signals"), " "), "TERM")
	s.wantNote("done", "alone")
}

func TestAlertOutlastsABrokenNotifierAndACrash(t *testing.T) {
	t.Parallel()
	pager := newDestination(t, reply{status: 500}, reply{status: 200})
	s := newSite(t, block("notifier", "pager", request("page", pager.URL, "body = alert.text", `headers = { Kind = alert.kind }`, `backoff = "1s"`))+
		routine(trigger("work", "on_error = [notifier.pager, notifier.log]", shell("fail", "exit 1"))))
	runner := s.Serve()
	s.emit("work", "{}")
	awaitTrue(t, "both notifiers", func() bool { return len(pager.calls()) > 0 && len(s.note("alerts")) > 0 })
	runner.Kill()
	s.awaitProblem(api.NoRunner, true)
	s.Serve()
	awaitTrue(t, "the alert to be delivered", func() bool { return s.status().UndeliveredAlerts == 0 })
	wantEqual(t, "the kind in the second request", pager.calls()[1].header.Get("Kind"), "failed")
}
