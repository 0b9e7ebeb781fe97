package engine_test

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"ravi/runtime/action"
	"ravi/runtime/base"
	"ravi/runtime/bus"
	"ravi/runtime/engine"
	"ravi/runtime/store"
	"ravi/runtime/store/storetest"
	"ravi/schema"
	"ravi/schema/expr"
)

var (
	start   = time.Date(2027, 3, 1, 9, 0, 0, 0, time.UTC)
	person  = engine.Caller{Actor: store.Actor{Type: store.ActorCLI, ID: "ops"}}
	errLost = errors.New("the commit was lost")

	succeeded = action.Result{Outcome: action.Succeeded}
	failed    = action.Result{Outcome: action.Failed, Retryable: true, Error: "exit code 1"}
	unknown   = action.Result{Outcome: action.Unknown, Error: "timed out"}
)

func printed(stdout string) action.Result {
	return action.Result{Outcome: action.Succeeded, Output: action.Output{Text: []byte(stdout)}}
}

// rig drives the core as the loop does, on a clock that the test moves.
type rig struct {
	t      testing.TB
	store  *store.Store
	worlds *engine.Worlds
	env    engine.Env
	wakeAt time.Time
	starts int

	// going has the steps that have started and not ended.
	going []engine.Start
	// answer, where set, ends each step as soon as it starts.
	answer func(engine.Start) action.Result
	// calls has each step that started, as its arguments; alerts has the notifier's.
	calls, alerts []string
	killed        []store.RunID
	ended         []engine.Ending
	sequence      uint64
}

func newRig(t testing.TB, jobs ...schema.Job) *rig {
	r := &rig{t: t, store: storetest.New(t), worlds: &engine.Worlds{}, env: engine.Env{Now: start, Workers: 64}}
	r.restart()
	r.apply(manifest(jobs...))
	return r
}

// commit takes one turn, and returns its effects. With lose it is rolled back.
func (r *rig) commit(lose bool, do func(*engine.Turn)) (effects engine.Effects) {
	r.t.Helper()
	err := r.store.Write(r.t.Context(), func(tx *store.Tx) error {
		turn := engine.Begin(tx, r.worlds, r.env)
		do(turn)
		if effects = turn.End(); lose {
			return errLost
		}
		return nil
	})
	if err != nil && !errors.Is(err, errLost) {
		r.t.Fatal(err)
	}
	return effects
}

func (r *rig) release(effects engine.Effects) {
	r.wakeAt, r.killed, r.ended = effects.WakeAt, append(r.killed, effects.Kill...), append(r.ended, effects.Ended...)
	for _, s := range effects.Start {
		r.going = append(r.going, s)
		r.env.Busy++
		if call := describe(s); isAlert(s) {
			r.alerts = append(r.alerts, strings.TrimPrefix(call, "page "))
		} else {
			r.calls = append(r.calls, call)
		}
	}
}

func isAlert(s engine.Start) bool { return s.Request.Job.Address == "notifier.page" }

func describe(s engine.Start) string {
	if s.Request.Verify {
		return "verify " + s.Request.Step.Label
	}
	args, err := action.Resolve(s.Request)
	if err != nil {
		return err.Error()
	}
	words := []string{s.Request.Step.Label}
	for word := range args.Get("argv").Items() {
		words = append(words, word.String())
	}
	return strings.Join(slices.Compact(words), " ")
}

// do takes a turn with a command, then all that follow from it at this instant.
func (r *rig) do(command func(*engine.Turn)) {
	r.t.Helper()
	r.release(r.commit(false, command))
	for turns := 0; r.env.Runner != ""; turns++ {
		i := slices.IndexFunc(r.going, func(s engine.Start) bool { return isAlert(s) || r.answer != nil })
		switch {
		case turns > 20000:
			r.t.Fatal("the engine never goes idle")
		case i >= 0 && isAlert(r.going[i]):
			r.endStep(i, succeeded)
		case i >= 0:
			r.endStep(i, r.answer(r.going[i]))
		case !r.wakeAt.IsZero() && !r.wakeAt.After(r.env.Now):
			r.release(r.commit(false, idle))
		default:
			return
		}
	}
}

func idle(*engine.Turn) {}

func (r *rig) endStep(i int, result action.Result) {
	try := r.going[i].Try
	effects := r.commit(false, func(t *engine.Turn) { t.StepEnded(try, result, false) })
	r.going = slices.Delete(r.going, i, i+1)
	r.env.Busy--
	r.release(effects)
}

// finish ends the first step going whose call starts with some text.
func (r *rig) finish(call string, result action.Result) {
	r.t.Helper()
	r.endStep(r.find(call), result)
	r.do(idle)
}

func (r *rig) find(call string) int {
	r.t.Helper()
	i := slices.IndexFunc(r.going, func(s engine.Start) bool { return strings.HasPrefix(describe(s), call) })
	if i < 0 {
		r.t.Fatalf("no step %q is going; the calls were %q", call, r.calls)
	}
	return i
}

func (r *rig) always(result action.Result) {
	r.answer = func(engine.Start) action.Result { return result }
	r.do(idle)
}

// advance lets time pass, from one wake-up to the next.
func (r *rig) advance(by time.Duration) {
	r.t.Helper()
	until := r.env.Now.Add(by)
	for r.env.Runner != "" && !r.wakeAt.IsZero() && r.wakeAt.Before(until) {
		r.env.Now = r.wakeAt
		r.do(idle)
	}
	r.jump(until)
}

func (r *rig) jump(to time.Time) {
	r.t.Helper()
	r.env.Now = to
	r.do(idle)
}

// crash ends the runner with its steps.
func (r *rig) crash() {
	r.env.Runner, r.env.Busy, r.going, r.worlds = "", 0, nil, &engine.Worlds{}
}

func (r *rig) boot() func(*engine.Turn) {
	r.starts++
	r.env.Runner, r.env.UpSince = fmt.Sprint("runner", r.starts), r.env.Now
	return func(t *engine.Turn) { t.Recover(func(string, engine.Try) bool { return true }) }
}

func (r *rig) restart() {
	r.t.Helper()
	r.crash()
	r.do(r.boot())
}

func (r *rig) check(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

func applyTo(t *engine.Turn, m *schema.Manifest) error {
	a := engine.Application{Bundle: schema.Bundle{Manifest: m}, Author: "ops"}
	if project := t.World().Project(m.Project); project != nil {
		a.Revision = project.Revision.Number
	}
	_, err := t.Apply(a)
	return err
}

func (r *rig) apply(m *schema.Manifest) {
	r.t.Helper()
	r.check(r.try(func(t *engine.Turn) error { return applyTo(t, m) }))
}

func (r *rig) try(command func(*engine.Turn) error) (err error) {
	r.t.Helper()
	r.do(func(t *engine.Turn) { err = command(t) })
	return err
}

// stored is a message as a stream holds it from now on.
func (r *rig) stored(subject, id, data string) bus.Delivery {
	r.sequence++
	return bus.Delivery{
		Message:  bus.Message{Subject: subject, ID: id, Data: []byte(data)},
		Position: bus.Position{Stream: "EVENTS", Created: start, Sequence: r.sequence, StoredAt: r.env.Now},
	}
}

func (r *rig) deliver(deliveries ...bus.Delivery) {
	r.t.Helper()
	r.do(func(t *engine.Turn) { t.Deliver(deliveries[0].Subject, deliveries) })
}

// send delivers events on the topic, each with a name as its data.n.
func (r *rig) send(names ...string) {
	r.t.Helper()
	for _, name := range names {
		r.deliver(r.stored(topic, "", fmt.Sprintf(`{"n":%q,"g":%q}`, name, name[:1])))
	}
}

func addRow(t *engine.Turn, by engine.Caller, values string) error {
	return t.WriteRows("items", by, func(w base.Writer, table *base.Table) ([]*base.Change, error) {
		_, changes, err := w.InsertAll(table, []expr.Value{expr.Raw(values)}, schema.ConflictFail)
		return changes, err
	})
}

func editRow(t *engine.Turn, by engine.Caller, id, values string) error {
	return t.WriteRows("items", by, func(w base.Writer, table *base.Table) ([]*base.Change, error) {
		row, err := table.Get(w.Tx, id)
		if err != nil {
			return nil, err
		}
		change, err := w.Update(table, row, base.Patch{Set: expr.Raw(values)})
		return []*base.Change{change}, err
	})
}

func (r *rig) add(names ...string) {
	r.t.Helper()
	r.do(func(t *engine.Turn) {
		for _, name := range names {
			r.check(addRow(t, person, fmt.Sprintf(`{"name":%q}`, name)))
		}
	})
}

func (r *rig) edit(id, values string) {
	r.t.Helper()
	r.check(r.try(func(t *engine.Turn) error { return editRow(t, person, id, values) }))
}

func (r *rig) onJob(label string, act func(*engine.Turn, *engine.Job)) {
	r.t.Helper()
	r.do(func(t *engine.Turn) { act(t, t.World().Project("p").Job("r."+label)) })
}

func (r *rig) pause(label string, paused bool) {
	r.t.Helper()
	r.onJob(label, func(t *engine.Turn, j *engine.Job) { t.SetPaused(j, paused) })
}

func (r *rig) onRun(id store.RunID, act func(*engine.Turn, *store.Run) error) error {
	r.t.Helper()
	return r.try(func(t *engine.Turn) error { return act(t, t.Tx().Run(id)) })
}

func resolve(done bool, output string) func(*engine.Turn, *store.Run) error {
	return func(t *engine.Turn, run *store.Run) error { return t.Resolve(run, done, []byte(output)) }
}

func (r *rig) look(at func(*store.Tx, *engine.World)) {
	r.t.Helper()
	r.check(r.store.Read(r.t.Context(), func(tx *store.Tx) error {
		at(tx, r.worlds.At(tx, nil))
		return nil
	}))
}

// runs returns a job's runs, oldest first.
func (r *rig) runs(label string) (runs []*store.Run) {
	r.t.Helper()
	r.look(func(tx *store.Tx, w *engine.World) {
		id, err := w.FindJobEver("r." + label)
		r.check(err)
		runs = tx.Runs(store.RunFilter{Job: &id}, math.MaxInt32, 0)
	})
	slices.Reverse(runs)
	return runs
}

func (r *rig) counters(label string) (counters store.Counters) {
	r.t.Helper()
	r.look(func(tx *store.Tx, w *engine.World) {
		id, err := w.FindJobEver("r." + label)
		r.check(err)
		s := tx.Job(id)
		counters = s.Counters
		if j := w.Job(id); j != nil {
			counters.Filtered = j.Filtered(s, tx.Intake(j.Topic))
		}
	})
	return counters
}

func (r *rig) field(id, name string) (value string) {
	r.t.Helper()
	r.look(func(tx *store.Tx, _ *engine.World) { value = tx.Row(store.ParseRowID(id)).Values.Get(name).String() })
	return value
}

func want[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("%s: got %+v, want %+v", what, got, want)
	}
}

// wantRuns checks the states of a job's runs, oldest first.
func (r *rig) wantRuns(label, states string) {
	r.t.Helper()
	var got, told []string
	for _, run := range r.runs(label) {
		got, told = append(got, string(run.State)), append(told, run.Error+run.Note)
	}
	want(r.t, fmt.Sprintf("the runs of %s %q", label, told), strings.Join(got, " "), states)
}

// wantCalls checks the steps that started since it was last called.
func (r *rig) wantCalls(calls string) {
	r.t.Helper()
	want(r.t, "the calls", strings.Join(r.calls, ", "), calls)
	r.calls = nil
}

// wantAlerts is wantCalls for alerts, each as its kind, job and count.
func (r *rig) wantAlerts(alerts string) {
	r.t.Helper()
	want(r.t, "the alerts", strings.Join(r.alerts, ", "), alerts)
	r.alerts = nil
}

func (r *rig) wantError(err error, part string) {
	r.t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		r.t.Fatalf("got the error %v, want one with %q", err, part)
	}
}
