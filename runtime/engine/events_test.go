package engine_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"ravi/runtime/bus"
	"ravi/runtime/engine"
	"ravi/runtime/store"
	"ravi/schema"
	"ravi/schema/expr"
)

func keyed(j schema.Job, key string) schema.Job {
	j.IdempotencyKey = ref(key)
	return j
}

func TestRedeliveredEventRunsOnce(t *testing.T) {
	r := newRig(t, onEvent("a", shell("work", ref("data.n"))))
	r.always(succeeded)
	first := r.stored(topic, "", `{"n":"1"}`)
	r.deliver(first, first)
	r.restart()
	r.deliver(first, r.stored(topic, "", `{"n":"1"}`))
	r.wantCalls("work 1, work 1")

	first.Position.Created = start.Add(time.Hour)
	r.deliver(first)
	r.wantCalls("work 1")
}

func TestDefaultIdentities(t *testing.T) {
	for name, c := range map[string]struct{ subject, id, first, second, runs string }{
		"message id":            {topic, "m1", `{"n":1}`, `{"n":2}`, "succeeded"},
		"dedupeKey":             {topic, "", `{"dedupeKey":"k","n":1}`, `{"dedupeKey":"k","n":2}`, "succeeded"},
		"long numbers differ":   {topic, "", `{"eventId":9007199254740992}`, `{"eventId":9007199254740993}`, "succeeded succeeded"},
		"a blank id is none":    {topic, "", `{"eventId":" "}`, `{"eventId":" "}`, "succeeded succeeded"},
		"the catalog's path":    {"ravi.inbound.interaction", "", `{"envelopeId":"e","n":1}`, `{"envelopeId":"e","n":2}`, "succeeded"},
		"a kind is not an id":   {"ravi.audit.denied", "", `{"dedupeKey":"k"}`, `{"dedupeKey":"k"}`, "succeeded succeeded"},
		"NUL and broken UTF-8 ": {topic, "\x00\xff", `{}`, `{}`, "succeeded"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, with(onEvent("a", shell("work")), func(j *schema.Job) { j.Topic = c.subject }))
			r.always(succeeded)
			r.deliver(r.stored(c.subject, c.id, c.first))
			r.advance(time.Hour)
			r.deliver(r.stored(c.subject, c.id, c.second))
			r.wantRuns("a", c.runs)
		})
	}
}

func TestDaemonsDuplicateRuleGoesByStoredTime(t *testing.T) {
	const reactions = "ravi.inbound.reaction"
	r := newRig(t, with(onEvent("a", shell("work")), func(j *schema.Job) { j.Topic = reactions }))
	r.always(succeeded)
	r.crash()
	backlog := []bus.Delivery{r.stored(reactions, "", `{"a":1,"b":2}`)}
	r.advance(59 * time.Second)
	backlog = append(backlog, r.stored(reactions, "", `{"b":2, "a":1}`))
	r.advance(time.Second)
	backlog = append(backlog, r.stored(reactions, "", `{"a":1,"b":2}`))
	r.advance(48 * time.Hour)
	r.restart()
	r.deliver(backlog...)
	want(t, "counters", r.counters("a"), store.Counters{Runs: 2, Duplicate: 1})
}

func TestWhatIsNotRunIsCountedAndBlocksNothing(t *testing.T) {
	positive := &expr.Expr{Op: expr.OpGreater, Args: []*expr.Expr{callOf("tonumber", ref("data.n")), expr.Literal(expr.Int(0))}}
	a := with(onEvent("a", shell("work", ref("data.n"))), func(j *schema.Job) { j.Filter = positive })
	r := newRig(t)
	backlog := r.stored(topic, "", `{"n":"7"}`)
	r.advance(time.Second)
	r.apply(manifest(a))
	r.always(succeeded)
	r.deliver(backlog, r.stored(topic, "", `{"n":"0"}`), r.stored(topic, "", `not json`), r.stored(topic, "", `{"n":"many"}`),
		r.stored(topic, "", `{"n":"1","_trigger":true}`), r.stored(topic, "", `{"n":"2"}`))
	r.wantCalls("work 2")
	r.wantRuns("a", "failed succeeded")
	want(t, "counters", r.counters("a"), store.Counters{Runs: 2, Filtered: 1, Invalid: 1, Ignored: 2})
	r.wantAlerts("failed r.a 1, recovered r.a 1")

	broken := r.runs("a")[0].ID
	r.wantError(r.onRun(broken, (*engine.Turn).Retry), "the filter still breaks")
	r.apply(manifest(onEvent("a", shell("work", ref("data.n")))))
	r.check(r.onRun(broken, (*engine.Turn).Retry))
	r.wantCalls("work many")
}

func TestEmittedEventReachesEachJobOnceAndItsEchoNone(t *testing.T) {
	r := newRig(t, onEvent("a", shell("a")), with(onEvent("b", shell("b")), func(j *schema.Job) { j.Topic = "shop.>" }))
	r.always(succeeded)
	emit := func(data ...string) error {
		return r.try(func(t *engine.Turn) error {
			var messages []bus.Message
			for _, one := range data {
				messages = append(messages, bus.Message{Subject: topic, Data: []byte(one)})
			}
			_, err := t.Emit(messages, person)
			return err
		})
	}
	r.wantError(emit(`{}`, `{`), "event 2: the event cannot be read: not JSON")
	r.check(emit(`{}`))
	r.deliver(with(r.stored(topic, "", `{}`), func(d *bus.Delivery) { d.Echo = true }))
	r.wantCalls("a, b")
	r.look(func(tx *store.Tx, _ *engine.World) { want(t, "the outbox", tx.OutboxSize(), 1) })
}

func TestKeyThatIsAbsentOrNullFailsTheRun(t *testing.T) {
	r := newRig(t, keyed(onEvent("a", shell("work")), "data.id"))
	r.deliver(r.stored(topic, "", `{}`), r.stored(topic, "", `{"id":null}`))
	r.wantCalls("")
	r.wantError(errors.New(r.runs("a")[0].Error), "idempotency_key: data.id is absent")
	r.wantError(errors.New(r.runs("a")[1].Error), "data.id is null")
}

func TestFailedWorkResumesForNewEventNotForRedelivery(t *testing.T) {
	r := newRig(t, keyed(onEvent("a", shell("first"), shell("second", ref("step.first.stdout"))), "data.n"))
	r.deliver(r.stored(topic, "m1", `{"n":"x"}`))
	r.finish("first", printed("receipt\n"))
	r.finish("second", failed)
	r.wantCalls("first, second receipt")

	r.deliver(r.stored(topic, "m1", `{"n":"x"}`))
	r.wantCalls("")
	r.deliver(r.stored(topic, "m2", `{"n":"x"}`))
	r.finish("second", succeeded)
	r.send("x")
	r.wantCalls("second receipt")
	r.wantRuns("a", "succeeded")
	want(t, "attempts", r.runs("a")[0].Attempt, 2)
}

func TestExplicitKeysOutlastPruning(t *testing.T) {
	r := newRig(t, keyed(onEvent("a", shell("work", ref("data.n"))), "data.n"))
	r.env.Retain = time.Hour
	r.send("done", "failed", "unknown")
	r.finish("work", succeeded)
	r.finish("work", failed)
	r.finish("work", unknown)
	r.wantCalls("work done, work failed, work unknown")
	r.advance(2 * time.Hour)
	r.wantRuns("a", "unknown")
	r.look(func(tx *store.Tx, _ *engine.World) {
		events := tx.Events(start, 0, 10)
		want(t, "the events that are left", len(events), 1)
		want(t, "the event that is left", events[0].ID, 3)
	})
	r.send("done", "failed", "unknown")
	r.wantCalls("work failed")
}

func TestAnswerThatOvertakesItsQuestionWaits(t *testing.T) {
	remember := schema.Step{Label: "remember", Update: &schema.Update{Base: "items", Append: schema.Exprs{"ids": ref("step.ask.stdout")}}}
	approve := with(onEvent("approve", set("status", text("approved"))), func(j *schema.Job) {
		j.Base, j.Where = "items", callOf("contains", ref("row.ids"), ref("data.n"))
	})
	r := newRig(t, onRows("ask", "new", shell("ask"), remember, set("status", text("asked"))), approve)
	r.send("M0")
	r.add("a", "b")
	r.send("M1", "stray")
	r.finish("ask", printed("M1"))
	want(t, "the status", r.field("r_1", "status"), "approved")
	want(t, "counters", r.counters("approve"), store.Counters{Runs: 1, NoRow: 2})

	// The question went out, but the runner died before it knew.
	r.send("M2")
	r.restart()
	r.check(r.onRun(r.runs("ask")[1].ID, resolve(true, "M2")))
	want(t, "the status", r.field("r_2", "status"), "approved")
}

func TestChainOfRunsIsCutAtDepth16(t *testing.T) {
	r := newRig(t, onEvent("ping", publish("shop.back")), with(onEvent("pong", publish(topic)), func(j *schema.Job) { j.Topic = "shop.back" }))
	r.send("x")
	r.wantRuns("ping", strings.Repeat("succeeded ", 8)+"failed")
	r.wantError(errors.New(r.runs("ping")[8].Error), "r.ping → r.pong → r.ping")
}

func TestTroubleWithIntakeReachesAPerson(t *testing.T) {
	r := newRig(t, onEvent("a", shell("work")))
	report := func(health bus.Health) { r.do(func(t *engine.Turn) { t.ReportIntake(topic, health) }) }
	report(bus.Health{Down: "no server"})
	r.advance(time.Second)
	report(bus.Health{})
	r.advance(time.Minute)
	r.wantAlerts("")

	report(bus.Health{Down: "no server"})
	r.advance(time.Minute)
	report(bus.Health{Gap: "sequences 4 to 9"})
	r.wantAlerts("late r.a 1, missed r.a 1, recovered r.a 1")
}
