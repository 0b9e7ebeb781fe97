package engine_test

import (
	"errors"
	"slices"
	"testing"
	"time"

	"ravi/runtime/action"
	"ravi/runtime/engine"
	"ravi/runtime/store"
	"ravi/schema"
)

func TestRetriesBackOffUnderOneKey(t *testing.T) {
	r := newRig(t, onEvent("a", with(shell("work"), func(s *schema.Step) { s.Retries = new(3) })))
	var times []time.Duration
	var keys []string
	r.answer = func(s engine.Start) action.Result {
		times, keys = append(times, r.env.Now.Sub(start)), append(keys, s.Request.Key)
		return with(failed, func(result *action.Result) { result.RetryAfter = time.Duration(len(times)/3) * time.Minute })
	}
	r.send("x")
	r.advance(time.Hour)
	want(t, "tries", len(times), 4)
	for i, least := range []time.Duration{5 * time.Second, 10 * time.Second, time.Minute} {
		if wait := times[i+1] - times[i]; wait < least || wait > least*5/4 {
			t.Errorf("wait %d is %s, want %s and up to a quarter more", i+1, wait, least)
		}
	}
	r.wantAlerts("failed r.a 1")
	r.send("y")
	want(t, "distinct keys", len(slices.Compact(keys)), 2)
}

func TestFailureThatCannotPassIsNotRetried(t *testing.T) {
	r := newRig(t, onEvent("a", with(shell("work"), func(s *schema.Step) { s.Retries = new(3) })))
	r.always(action.Result{Outcome: action.Failed, Error: "status 404"})
	r.send("x")
	r.wantRuns("a", "failed")
}

func TestSuccessConditionFailsAStep(t *testing.T) {
	r := newRig(t, onEvent("a", with(shell("work"), func(s *schema.Step) { s.Success = ref("result.json.ok") })))
	r.send("x", "y")
	r.finish("work", printed(`{"ok":false}`))
	r.finish("work", printed(`{"ok":true}`))
	r.wantRuns("a", "failed succeeded")
}

func TestStepCutOffByACrashIsUnknownAndNotRepeated(t *testing.T) {
	r := newRig(t, keyed(onEvent("a", shell("work", ref("data.n")), insert(ref("step.work.stdout"))), "data.n"))
	r.send("x", "y")
	stale := r.going[0].Try
	r.restart()
	r.do(func(t *engine.Turn) { t.StepEnded(stale, printed("late"), false) })
	r.send("x")
	r.wantCalls("work x, work y")
	r.wantRuns("a", "unknown running")
	r.wantAlerts("unknown r.a 1")

	r.finish("work y", unknown)
	x, y := r.runs("a")[0].ID, r.runs("a")[1].ID
	r.wantError(r.onRun(x, (*engine.Turn).Retry), "may have had its effect")
	r.check(r.onRun(x, resolve(true, "by hand")))
	r.check(r.onRun(y, resolve(false, "")))
	r.wantCalls("work y")
	want(t, "the name", r.field("r_1", "name"), "by hand")
}

func TestUnknownRunIsRemindedOfEachDay(t *testing.T) {
	r := newRig(t, onEvent("a", shell("work")))
	r.always(unknown)
	r.send("x")
	r.advance(49 * time.Hour)
	r.wantAlerts("unknown r.a 1, unknown r.a 1, unknown r.a 1")
	r.check(r.onRun(1, resolve(true, "")))
	r.advance(49 * time.Hour)
	r.wantAlerts("recovered r.a 1")
}

func TestIdempotentStepRunsAgainWithinBounds(t *testing.T) {
	r := newRig(t, onEvent("a", with(shell("work"), func(s *schema.Step) { s.Idempotent = true })))
	r.send("x")
	r.restart()
	r.wantCalls("work, work")
	r.always(unknown)
	r.advance(time.Hour)
	r.wantCalls("work, work")
	r.wantRuns("a", "failed")
}

func TestVerifySettlesAStepInDoubt(t *testing.T) {
	for answer, c := range map[string]struct{ calls, state string }{
		"done\nreceipt": {"after receipt", "running"},
		"absent\r\n":    {"work", "running"},
		"maybe":         {"", "unknown"},
	} {
		r := newRig(t, onEvent("a", with(shell("work"), func(s *schema.Step) { s.Verify = "check" }), shell("after", ref("step.work.stdout"))))
		r.send("x")
		key := r.going[0].Request.Key
		r.restart()
		r.restart()
		r.wantCalls("work, verify work, verify work")
		want(t, "verify's key", r.going[0].Request.Key, key)
		r.finish("verify", printed(answer))
		r.wantCalls(c.calls)
		r.wantRuns("a", c.state)
	}
}

func TestPromptWithAReceiptIsAwaitedNotSentAgain(t *testing.T) {
	r := newRig(t, onEvent("a", schema.Step{Label: "ask", Prompt: &schema.Prompt{Message: text("hello")}}))
	r.send("x")
	r.do(func(t *engine.Turn) { t.StepProgressed(r.going[0].Try, action.Progress{Receipt: "7"}) })
	r.restart()
	want(t, "the receipt", r.going[0].Request.Receipt, "7")
	r.finish("ask", failed)
	r.advance(time.Minute)
	want(t, "the receipt after it expired", r.going[0].Request.Receipt, "")
}

func TestSilentAgentEndsTheRunEmpty(t *testing.T) {
	r := newRig(t, onEvent("a", schema.Step{Label: "ask", Prompt: &schema.Prompt{Message: text("hello")}}, shell("after")))
	r.always(printed("@@SILENT@@\n"))
	r.send("x")
	r.wantCalls("ask")
	r.wantRuns("a", "empty")
}

func TestResultIsKeptWhenTheWriteAfterItFails(t *testing.T) {
	r := newRig(t, onEvent("a", shell("work"), insert(ref("step.work.stdout"))))
	r.add("taken")
	r.always(printed("taken"))
	r.send("x")
	r.wantRuns("a", "failed")
	r.edit("r_1", `{"name":"renamed"}`)
	r.check(r.onRun(r.runs("a")[0].ID, (*engine.Turn).Retry))
	r.wantCalls("work")
	want(t, "the name", r.field("r_2", "name"), "taken")
}

func TestInsertOfManyRowsIsWholeOrNothing(t *testing.T) {
	r := newRig(t, onEvent("a", schema.Step{Label: "add", Insert: &schema.Insert{Base: "items", Rows: ref("data")}}), onRows("b", "new", shell("work")))
	r.deliver(r.stored(topic, "", `[{"name":"a"},{"name":7}]`))
	r.wantError(errors.New(r.runs("a")[0].Error), `row 2 of 2: base items: field "name"`)
	r.wantCalls("")
	r.look(func(tx *store.Tx, w *engine.World) { want(t, "rows", tx.CountRows(w.Tables[0].ID), 0) })
}

func TestCancelledRunKeepsItsSlotUntilItsStepEnds(t *testing.T) {
	r := newRig(t, keyed(onEvent("a", shell("work", ref("data.n"))), "data.n"))
	r.send("x", "y", "z")
	r.check(r.onRun(1, (*engine.Turn).Cancel))
	r.check(r.onRun(2, (*engine.Turn).Cancel))
	want(t, "killed", len(r.killed), 1)
	r.wantRuns("a", "running cancelled queued")
	r.finish("work x", unknown)
	want(t, "the step that was cut short", r.runs("a")[0].Steps[0].State, store.Unknown)
	r.always(succeeded)
	r.send("x", "y")
	r.wantCalls("work x, work z, work y")
	r.wantAlerts("")
}

func TestStoppingRunnerStartsNoFurtherStep(t *testing.T) {
	r := newRig(t, onEvent("a", shell("first"), shell("second")))
	r.send("x", "y")
	r.env.Draining = true
	r.finish("first", succeeded)
	r.wantCalls("first")
	r.env.Draining = false
	r.restart()
	r.wantCalls("second")
	r.wantRuns("a", "running queued")
}

func TestAlertsOfOneKindAreMergedToOneAnHour(t *testing.T) {
	r := newRig(t, cron("a", 10*time.Minute, shell("work")))
	r.always(failed)
	r.advance(75 * time.Minute)
	r.wantAlerts("failed r.a 1, failed r.a 5")
	r.always(succeeded)
	r.advance(10 * time.Minute)
	r.wantAlerts("recovered r.a 1")
}

func TestBrokenNotifierIsTriedUntilItWorksAndDelaysNoOther(t *testing.T) {
	m := manifest(with(onEvent("a", shell("work")), func(j *schema.Job) {
		j.OnError = []schema.AlertTarget{{Notifier: "broken"}, {Notifier: "page"}}
	}))
	m.Notifiers = append([]schema.Notifier{{Name: "broken", Steps: []schema.Step{shell("mail")}}}, m.Notifiers...)
	r := newRig(t)
	r.apply(m)
	r.send("x")
	r.finish("work", failed)
	r.wantAlerts("failed r.a 1")
	r.finish("mail", failed)
	r.advance(time.Minute)
	r.restart()
	r.finish("mail", succeeded)
	r.advance(time.Hour)
	r.wantCalls("work, mail, mail, mail")
	r.wantAlerts("")
}

func TestShadowRunDoesNothingAndUsesUpNoKey(t *testing.T) {
	live := keyed(onEvent("a", shell("work", ref("data.n")), insert(ref("step.work.stdout"))), "data.n")
	r := newRig(t, with(live, func(j *schema.Job) { j.Shadow = true }))
	r.send("x", "x")
	r.wantCalls("")
	r.wantRuns("a", "succeeded")
	want(t, "what it would have done", r.runs("a")[0].Steps[0].Would.Raw(), `{"argv":["work","x"]}`)
	r.apply(manifest(live))
	r.send("x")
	r.wantCalls("work x")
}
