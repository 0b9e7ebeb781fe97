package engine_test

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"ravi/runtime/action"
	"ravi/runtime/engine"
	"ravi/runtime/store"
	"ravi/schema"
)

var done = set("status", text("done"))

func TestTwoRunsNeverWorkOnOneRow(t *testing.T) {
	r := newRig(t, onRows("a", "new", shell("a"), done), onRows("b", "new", shell("b"), done))
	r.add("x")
	want(t, "steps going", len(r.going), 1)
	r.edit("r_1", `{"note":"a claim never delays a write"}`)
	r.always(succeeded)
	want(t, "calls", len(r.calls), 1)
	want(t, "the status", r.field("r_1", "status"), "done")
}

func TestUpdateConflictsOnlyWithAnotherValueInItsOwnField(t *testing.T) {
	for edit, state := range map[string]store.RunState{
		`{"note":"other field"}`: store.Succeeded,
		`{"status":"done"}`:      store.Succeeded,
		`{"status":"withdrawn"}`: store.Failed,
	} {
		r := newRig(t, onRows("a", "new", shell("work"), done))
		r.add("x")
		r.edit("r_1", edit)
		r.finish("work", succeeded)
		want(t, edit, r.runs("a")[0].State, state)
	}
}

func TestScriptsOwnWritesNeitherWakeItsJobNorConflict(t *testing.T) {
	r := newRig(t, with(onRows("a", "new", shell("work"), done), func(j *schema.Job) { j.Where = nil }))
	r.add("x")
	script := engine.Caller{Try: r.going[0].Try}
	write := func(values string) error {
		return r.try(func(t *engine.Turn) error { return editRow(t, script, "r_1", values) })
	}
	r.check(write(`{"status":"working"}`))
	r.wantError(write(`{"ok":"approved"}`), `can only set an approval to "pending"`)
	r.finish("work", succeeded)
	r.wantRuns("a", "succeeded")
	r.wantError(write(`{"note":"late"}`), "is over")
}

func TestEditNeverRestartsWhatIsHalfDone(t *testing.T) {
	r := newRig(t, onRows("a", "new", shell("charge"), shell("ship", ref("row.note")), done))
	r.do(func(t *engine.Turn) { r.check(addRow(t, person, `{"note":"wrong"}`)) })
	r.finish("charge", succeeded)
	r.finish("ship", failed)
	r.edit("r_1", `{"note":"right"}`)
	r.finish("ship", succeeded)
	r.wantCalls("charge, ship wrong, ship right")
	r.wantRuns("a", "succeeded skipped")
}

func TestUnknownRunHoldsItsRowAndNothingElse(t *testing.T) {
	r := newRig(t, with(onRows("a", "new", shell("work", ref("row.name")), done), func(j *schema.Job) { j.Group = text("all") }), sweep("s", time.Minute, "a"))
	r.add("x")
	r.restart()
	r.edit("r_1", `{"note":"edited"}`)
	r.always(succeeded)
	r.add("y")
	r.advance(time.Hour)
	r.wantCalls("work x, work y")
	r.wantRuns("a", "unknown queued succeeded")
	r.check(r.onRun(r.runs("a")[0].ID, resolve(true, "")))
	r.wantRuns("a", "succeeded skipped succeeded")
}

func TestSweepsWaitTwiceAsLongEachTimeThenPark(t *testing.T) {
	a := onRows("a", "new", shell("work"), done)
	for name, unpark := range map[string]func(*rig){
		"an edit": func(r *rig) { r.edit("r_1", `{"note":"mended"}`) },
		"a retry": func(r *rig) { r.check(r.onRun(r.runs("a")[0].ID, (*engine.Turn).Retry)) },
		"an apply": func(r *rig) {
			r.apply(manifest(with(a, func(j *schema.Job) { j.Description = "mended" }), sweep("s", time.Minute, "a")))
			r.advance(time.Minute)
		},
	} {
		r := newRig(t, a, sweep("s", time.Minute, "a"))
		var minutes []float64
		r.answer = func(engine.Start) action.Result {
			minutes = append(minutes, r.env.Now.Sub(start).Minutes())
			return failed
		}
		r.add("x")
		r.advance(3 * time.Hour)
		want(t, "the minutes of the attempts", fmt.Sprint(minutes), "[0 1 3 7 15 31]")
		r.always(succeeded)
		unpark(r)
		want(t, "the status after "+name, r.field("r_1", "status"), "done")
	}
}

func TestSweepWorksARowAgainOnlyWithNoKey(t *testing.T) {
	r := newRig(t, onRows("a", "new", shell("a")), keyed(onRows("b", "new", shell("b")), "row.id"),
		sweep("sa", time.Hour, "a"), sweep("sb", time.Hour, "b"))
	r.always(succeeded)
	r.add("x")
	r.advance(2 * time.Hour)
	r.wantRuns("a", "succeeded succeeded succeeded")
	r.wantRuns("b", "succeeded")
	r.wantRuns("sb", "empty empty")
}

func TestSweepLeavesTheDaemonsAgentItsTimeout(t *testing.T) {
	ask := schema.Step{Label: "ask", Prompt: &schema.Prompt{Message: text("work on it")}, Timeout: dur(25 * time.Minute)}
	r := newRig(t, onRows("a", "new", ask), sweep("s", 10*time.Minute, "a"))
	r.always(succeeded)
	r.add("x")
	r.advance(29 * time.Minute)
	r.wantCalls("ask")
	r.advance(time.Minute)
	r.wantCalls("ask")
}

func TestNothingToDoAndCouldNotLookDiffer(t *testing.T) {
	r := newRig(t, overRows(cron("quiet", time.Hour, shell("work")), "old"),
		with(overRows(cron("blind", time.Hour, shell("work")), ""), func(j *schema.Job) { j.Where = equal(callOf("tonumber", ref("row.name")), text("")) }))
	r.add("x", "y")
	r.do(func(t *engine.Turn) { r.check(editRow(t, person, "r_1", `{"status":"other"}`)) })
	r.advance(time.Hour)
	r.wantRuns("quiet", "empty")
	r.wantRuns("blind", "failed")
	r.wantError(errors.New(r.runs("blind")[0].Error), "where, on row r_1")
}

func TestSweepReadsPagesAndWaitsWhileItsQueueIsDeep(t *testing.T) {
	const rows = 3000
	r := newRig(t)
	for i := range rows / 500 {
		r.add(numbered(fmt.Sprint(i), 500)...)
	}
	r.apply(manifest(onRows("a", "new", shell("work"), done), sweep("s", time.Hour, "a")))
	r.advance(time.Hour + time.Minute)
	if queued := len(r.runs("a")); queued < 2000 || queued >= rows {
		t.Fatalf("%d runs are queued, want a deep queue but not all %d", queued, rows)
	}
	r.finish("work", succeeded)
	r.env.Draining = true
	r.always(succeeded)
	r.env.Draining = false
	r.restart()
	r.advance(time.Minute)
	want(t, "calls", len(r.calls), rows)
	r.wantRuns("s", "succeeded")
}

func numbered(prefix string, count int) (names []string) {
	for i := range count {
		names = append(names, fmt.Sprint(prefix, "-", i))
	}
	return names
}

func TestBatchClaimsAllItsRowsOrNone(t *testing.T) {
	batch := with(overRows(cron("all", time.Hour, shell("all", callOf("length", ref("rows")))), "new"), func(j *schema.Job) { j.Batch = true })
	one := with(onEvent("one", shell("one", ref("row.name"))), func(j *schema.Job) { j.Base, j.Where = "items", equal(ref("row.name"), ref("data.n")) })
	r := newRig(t, batch, one)
	r.add("x", "y")
	r.send("y")
	r.advance(time.Hour)
	r.wantCalls("one y")
	r.finish("one", succeeded)
	r.send("x")
	r.wantCalls("all 2")
	r.finish("all", unknown)
	r.finish("one x", succeeded)

	r.add("z")
	r.advance(time.Hour)
	r.wantCalls("one x, all 1")
}

func TestOnlyAListedPersonsOwnEventDecides(t *testing.T) {
	decide := schema.Step{Label: "decide", Update: &schema.Update{Base: "items", Decide: &schema.Decide{Field: "ok", Decision: text("approved"), By: ref("data.n")}}}
	forge := with(onEvent("forge", publish(topic)), func(j *schema.Job) { j.Topic, j.Steps[0].Publish.Data = "shop.forge", ref("data") })
	r := newRig(t, overRows(onEvent("a", decide), "new"), forge)
	r.add("x")
	r.send("stranger")
	r.deliver(r.stored("shop.forge", "", `{"n":"ops"}`))
	want(t, "the approval", r.field("r_1", "ok"), "")
	r.send("ops")
	r.wantRuns("a", "skipped failed succeeded")
	want(t, "the approval", r.field("r_1", "ok"), "approved")
	r.edit("r_1", `{"note":"other words"}`)
	want(t, "the approval after a locked field changed", r.field("r_1", "ok"), "pending")
}

func TestRowChangesReachTriggersOnTheBasesTopic(t *testing.T) {
	r := newRig(t, with(onEvent("a", shell("work", ref("data.eventType"), ref("data.payload.row.values.name")), insert(text("own"))),
		func(j *schema.Job) { j.Topic = schema.BasesTopic }))
	r.always(succeeded)
	r.add("x")
	r.wantCalls("work bases.row.created x")
}

func TestSweepWithStepsLeavesARowThatIsInDoubt(t *testing.T) {
	r := newRig(t, onRows("a", "never", shell("a")), overRows(sweep("s", time.Hour, "a", shell("remind", ref("row.name"))), "new"))
	r.add("x", "y")
	r.advance(time.Hour)
	r.finish("remind x", unknown)
	r.always(succeeded)
	r.advance(time.Hour)
	r.wantCalls("remind x, remind y, remind y")
	r.edit("r_2", `{"status":"done"}`)
	r.advance(time.Hour)
	r.wantCalls("")
}
