package engine_test

import (
	"strings"
	"testing"
	"time"

	"ravi/runtime/bus"
	"ravi/runtime/engine"
	"ravi/runtime/store"
	"ravi/schema"
	"ravi/schema/expr"
)

func flowing(change func(*schema.Job)) schema.Job {
	return with(onEvent("a", shell("work", ref("data.n"))), change)
}

func TestGroupGoesOneAtATimeInOrder(t *testing.T) {
	r := newRig(t, flowing(func(j *schema.Job) { j.Group = ref("data.g") }))
	r.send("a1", "a2", "a3", "a4", "b1")
	r.wantCalls("work a1, work b1")
	r.check(r.onRun(2, (*engine.Turn).Cancel))
	r.finish("work a1", failed)
	r.send("a5")
	r.always(succeeded)
	r.wantCalls("work a3, work a4, work a5")
}

func TestCooldownModes(t *testing.T) {
	for mode, calls := range map[schema.CooldownMode][]string{
		"":                    {"work a1", "work a2", "work a3"},
		schema.CooldownLatest: {"work a1", "work a3", ""},
		schema.CooldownDrop:   {"work a1", "", ""},
	} {
		for _, group := range []*expr.Expr{nil, ref("data.g")} {
			r := newRig(t, flowing(func(j *schema.Job) { j.Cooldown, j.OnCooldown, j.Group = dur(time.Minute), mode, group }))
			r.always(succeeded)
			r.send("a1", "a2", "a3")
			for _, call := range calls {
				r.advance(59 * time.Second)
				r.wantCalls(call)
				r.advance(time.Second)
			}
			counters := r.counters("a")
			want(t, "events accounted for", counters.Runs+counters.Merged+counters.Dropped, 3)
		}
	}
}

func TestCooldownCountsPerGroup(t *testing.T) {
	r := newRig(t, flowing(func(j *schema.Job) { j.Cooldown, j.Group = dur(time.Minute), ref("data.g") }))
	r.always(succeeded)
	r.send("a1", "a2", "b1")
	r.wantCalls("work a1, work b1")
}

func TestDebounceStartsTheLatestOnceQuietOrAtTenTimes(t *testing.T) {
	r := newRig(t, flowing(func(j *schema.Job) { j.Debounce = dur(10 * time.Second) }))
	r.always(succeeded)
	for _, name := range numbered("a", 20) {
		r.send(name)
		r.advance(9 * time.Second)
	}
	r.wantCalls("work a-11")
	r.advance(time.Second)
	r.wantCalls("work a-19")
}

func TestWorkPastItsDeadlineIsMissed(t *testing.T) {
	r := newRig(t, flowing(func(j *schema.Job) { j.Deadline = dur(time.Minute) }))
	r.send("x", "y")
	r.advance(61 * time.Second)
	r.send("z")
	r.always(succeeded)
	r.wantRuns("a", "succeeded missed succeeded")
	r.wantAlerts("missed r.a 1")
}

func TestPauseKeepsTheQueueCountsTheRestAndSurvivesApply(t *testing.T) {
	a, tick := flowing(func(*schema.Job) {}), cron("tick", time.Minute, insert(ref("run.id")))
	r := newRig(t, a, tick)
	r.send("x", "y")
	before := r.stored(topic, "", `{"n":"before"}`)
	r.advance(time.Second)
	r.pause("a", true)
	r.pause("tick", true)
	r.always(succeeded)
	r.deliver(before)
	r.send("during")
	late := r.stored(topic, "", `{"n":"late"}`)
	r.apply(manifest(with(a, func(j *schema.Job) { j.Description = "changed" }), tick))
	r.advance(3 * time.Hour)
	r.wantCalls("work x")
	r.wantAlerts("")

	r.pause("a", false)
	r.pause("tick", false)
	r.deliver(late)
	r.wantCalls("work y, work before")
	want(t, "counters", r.counters("a"), store.Counters{Runs: 3, Paused: 2})
	want(t, "counters", r.counters("tick"), store.Counters{Paused: 180})
}

func TestFloodOfSlowStepsLeavesWorkersForOthers(t *testing.T) {
	r := newRig(t, flowing(func(j *schema.Job) { j.Concurrency = 1000 }), cron("tick", time.Minute, shell("tick")))
	var flood []bus.Delivery
	for range 200 {
		flood = append(flood, r.stored(topic, "", `{"n":"x"}`))
	}
	r.deliver(flood...)
	want(t, "steps going", len(r.going), 56)
	r.calls = nil
	r.advance(time.Minute)
	r.wantCalls("tick")
}

func TestScarceWorkersGoRoundTheJobs(t *testing.T) {
	wide := func(label string) schema.Job {
		return with(onEvent(label, shell(label)), func(j *schema.Job) { j.Concurrency = 9 })
	}
	r := newRig(t, wide("a"), wide("b"), wide("c"))
	r.env.Workers = 1
	r.send("1", "2", "3", "4")
	for range 6 {
		want(t, "steps going", len(r.going), 1)
		r.advance(time.Second)
		r.finish("", succeeded)
	}
	for _, label := range []string{"a", "b", "c"} {
		if count := strings.Count(strings.Join(r.calls, ""), label); count < 2 {
			t.Errorf("%s got %d of the starts %q", label, count, r.calls)
		}
	}
}

func TestRunQueuedForAnHourIsLate(t *testing.T) {
	r := newRig(t, flowing(func(*schema.Job) {}))
	r.send("x", "y")
	r.advance(59 * time.Minute)
	r.wantAlerts("")
	r.advance(time.Minute)
	r.wantAlerts("late r.a 1")
}
