package engine_test

import (
	"testing"
	"time"

	"ravi/runtime/engine"
	"ravi/schema"
	"ravi/schema/expr"
)

func ticking(change func(*schema.Job)) schema.Job {
	return with(cron("a", time.Hour, shell("work", callOf("formatdate", text("hh:mm"), ref("run.scheduled_at")))), change)
}

func catchUp(mode schema.CatchUp) schema.Job {
	return ticking(func(j *schema.Job) { j.CatchUp = mode })
}

func TestTicksThatCouldNotStartFollowCatchUp(t *testing.T) {
	for mode, c := range map[schema.CatchUp]struct{ calls, alerts string }{
		"":                 {"work 13:00", "missed r.a 2"},
		schema.CatchUpAll:  {"work 11:00, work 12:00, work 13:00", ""},
		schema.CatchUpNone: {"", "missed r.a 3"},
	} {
		t.Run("after downtime "+string(mode), func(t *testing.T) {
			r := newRig(t, catchUp(mode))
			r.always(succeeded)
			r.advance(time.Hour)
			r.wantCalls("work 10:00")
			r.crash()
			r.advance(3*time.Hour + time.Second)
			r.restart()
			r.wantCalls(c.calls)
			r.wantAlerts(c.alerts)
			r.advance(time.Hour)
			r.wantCalls("work 14:00")
		})
		t.Run("behind a slow run "+string(mode), func(t *testing.T) {
			r := newRig(t, catchUp(mode))
			r.advance(4*time.Hour + time.Minute)
			r.wantCalls("work 10:00")
			r.always(succeeded)
			r.wantCalls(c.calls)
		})
	}
}

func TestCatchUpAllRunsTheLastThousand(t *testing.T) {
	r := newRig(t, with(cron("a", time.Second, insert(ref("run.id"))), func(j *schema.Job) { j.CatchUp = schema.CatchUpAll }))
	r.jump(start.Add(1500 * time.Second))
	counters := r.counters("a")
	want(t, "missed", counters.Missed, 500)
	want(t, "runs and the missed record", counters.Runs, 1001)
}

func TestClockThatReads2037ForAMinute(t *testing.T) {
	r := newRig(t, with(ticking(func(*schema.Job) {}), func(j *schema.Job) { j.Every, j.Schedule = 0, "0 * * * *" }))
	r.env.Retain = 30 * 24 * time.Hour
	r.always(succeeded)
	r.advance(90 * time.Minute)
	r.jump(time.Date(2037, 1, 1, 0, 30, 0, 0, time.UTC))
	r.advance(time.Minute)
	r.jump(start.Add(91 * time.Minute))
	r.advance(29 * time.Minute)
	r.wantCalls("work 10:00, work 00:00, work 11:00")
	r.wantRuns("a", "succeeded missed succeeded succeeded")
}

func TestClockThatGoesBackRepeatsNoTick(t *testing.T) {
	once := with(cron("once", 0, shell("once")), func(j *schema.Job) { j.At = start.Add(90 * time.Minute) })
	r := newRig(t, catchUp(""), once)
	r.always(succeeded)
	r.advance(130 * time.Minute)
	r.wantCalls("work 10:00, once, work 11:00")
	r.jump(start.Add(-10 * time.Minute))
	r.advance(190 * time.Minute)
	r.wantCalls("work 09:00, work 12:00")
}

func TestApplyWhileATickIsOwed(t *testing.T) {
	for name, c := range map[string]struct {
		change func(*schema.Job)
		runs   string
	}{
		"other change":     {func(j *schema.Job) { j.Description = "changed" }, "succeeded"},
		"changed schedule": {func(j *schema.Job) { j.Every = dur(2 * time.Hour) }, "missed"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, catchUp(""))
			r.always(succeeded)
			r.crash()
			r.advance(90 * time.Minute)
			r.apply(manifest(ticking(c.change)))
			r.restart()
			r.wantRuns("a", c.runs)
		})
	}
}

func TestAtFiresOnceAndThenBlocksNothing(t *testing.T) {
	once := ticking(func(j *schema.Job) { j.Every, j.At = 0, start.Add(time.Minute) })
	r := newRig(t, once)
	r.always(succeeded)
	r.advance(time.Hour)
	r.apply(manifest(with(once, func(j *schema.Job) { j.Description = "changed" })))
	r.advance(time.Hour)
	r.wantCalls("work 09:01")
}

func TestUnknownRunStopsNoLaterTick(t *testing.T) {
	r := newRig(t, catchUp(""))
	r.always(unknown)
	r.advance(2 * time.Hour)
	r.wantCalls("work 10:00, work 11:00")
}

func TestKeyReadsTheDayOfTheTick(t *testing.T) {
	daily := with(overRows(cron("a", time.Hour, shell("work")), "new"), func(j *schema.Job) {
		j.Timezone, j.IdempotencyKey = "America/Sao_Paulo", &expr.Expr{Op: expr.OpTemplate, Args: []*expr.Expr{ref("row.id"), text(":"), ref("today")}}
	})
	r := newRig(t, daily)
	r.always(succeeded)
	r.add("x")
	r.advance(17*time.Hour + 59*time.Minute)
	r.wantCalls("work")
	r.advance(time.Minute)
	r.wantCalls("work")
}

func TestExpectNoticesRunsThatNeverCame(t *testing.T) {
	r := newRig(t, flowing(func(j *schema.Job) { j.Expect = dur(2 * time.Hour) }))
	r.always(succeeded)
	r.advance(time.Hour)
	r.send("x")
	r.advance(119 * time.Minute)
	r.wantAlerts("")
	r.advance(time.Minute)
	r.wantAlerts("late r.a 1")
	r.send("y")
	r.wantAlerts("recovered r.a 1")
}

func TestRunNowWithNoRunnerWaitsForOne(t *testing.T) {
	r := newRig(t, overRows(cron("a", time.Hour, shell("work")), "new"))
	r.add("x")
	r.crash()
	r.onJob("a", func(t *engine.Turn, j *engine.Job) { r.check(t.RunNow(j, "ops")) })
	r.wantCalls("")
	r.restart()
	r.wantCalls("work")
}
