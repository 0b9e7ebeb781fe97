package engine_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"ravi/runtime/action"
	"ravi/runtime/bus"
	"ravi/runtime/engine"
	"ravi/runtime/store"
	"ravi/schema"
	"ravi/schema/expr"
)

var (
	seeds     = flag.Uint64("seeds", 40, "how many histories the simulation plays")
	firstSeed = flag.Uint64("first-seed", 1, "the seed of the first of them")
)

const movesPerHistory = 150

// TestSimulation plays random histories against random routines, and checks the
// runner's six promises after every move.
func TestSimulation(t *testing.T) {
	t.Parallel()
	for seed := *firstSeed; seed < *firstSeed+*seeds; seed++ {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			s := newSimulation(t, seed, 0)
			if broken := s.play(); broken != nil {
				t.Fatalf("promise %d: %s\nreplay with -first-seed %d -seeds 1\n%s", broken.promise, broken.how, seed, strings.Join(s.history, "\n"))
			}
		})
	}
}

// TestSimulationNoticesEachBrokenPromise shows that its checks can fail.
func TestSimulationNoticesEachBrokenPromise(t *testing.T) {
	t.Parallel()
	for promise := 1; promise <= 6; promise++ {
		t.Run(fmt.Sprint("promise ", promise), func(t *testing.T) {
			for seed := range uint64(50) {
				if broken := newSimulation(t, seed, promise).play(); broken != nil && broken.promise == promise {
					return
				}
			}
			t.Fatal("it was broken in 50 histories, and never noticed")
		})
	}
}

// simulation is the world around the engine: a stream, people, steps with
// effects, and the faults.
type simulation struct {
	*rig
	random  *rand.Rand
	history []string
	// sabotage is the promise that is broken on purpose, or 0.
	sabotage int

	// applied is the manifest that was last committed.
	applied *schema.Manifest
	// stream holds every event, of which the first acknowledged were committed.
	stream       []bus.Delivery
	acknowledged int
	rows         int
	// effects counts what steps really did, by run and step and by piece of work.
	effects map[string]int
}

func newSimulation(t testing.TB, seed uint64, sabotage int) *simulation {
	s := &simulation{
		rig: newRig(t), random: rand.New(rand.NewPCG(seed, seed)), sabotage: sabotage,
		effects: map[string]int{},
	}
	s.env.Workers = 1 + s.random.IntN(6)
	s.applied = s.randomManifest()
	s.apply(s.applied)
	return s
}

func (s *simulation) chance(percent int) bool { return s.random.IntN(100) < percent }

func pick[T any](s *simulation, options ...T) T { return options[s.random.IntN(len(options))] }

func (s *simulation) note(format string, args ...any) {
	s.history = append(s.history, s.env.Now.Format("15:04:05 ")+fmt.Sprintf(format, args...))
}

// randomManifest always has the same jobs, which its checks know by name, but
// with random flow, steps and keys.
func (s *simulation) randomManifest() *schema.Manifest {
	step := func(label string, work *expr.Expr) schema.Step {
		return with(shell(label, work), func(step *schema.Step) {
			step.Retries, step.Verify = new(s.random.IntN(3)), pick(s, "", "check")
		})
	}
	wide := func(j schema.Job, group string) schema.Job {
		j.Concurrency, j.Group = s.random.IntN(4), pick(s, nil, ref(group))
		return j
	}
	plain := wide(onEvent("plain", step("one", ref("data.id")), step("two", ref("data.id"))), "data.g")
	plain.Cooldown = pick(s, 0, dur(20*time.Second))
	byKey := wide(keyed(onEvent("keyed", step("one", ref("data.n")), insert(ref("data.n"))), "data.n"), "data.g")
	calm := wide(onEvent("calm", shell("calm", ref("data.id"))), "data.g")
	calm.Steps[0].Idempotent, calm.Debounce = true, pick(s, 0, dur(15*time.Second))
	calm.Cooldown, calm.OnCooldown = dur(30*time.Second), pick(s, schema.CooldownLatest, schema.CooldownDrop)
	touch := wide(overRows(onEvent("touch", step("touch", ref("data.id")), set("note", ref("data.id"))), "new"), "data.g")
	touch.Where = expr.Both(touch.Where, equal(ref("row.name"), ref("data.n")))
	drain := wide(onRows("drain", "new", step("one", ref("row.id")), step("two", ref("row.id")), set("status", text("half"))), "row.id")
	finish := wide(keyed(onRows("finish", "half", step("one", ref("row.id")), done), "row.id"), "row.status")
	all := overRows(cron("all", 7*time.Minute, shell("all", ref("run.scheduled_at"))), "half")
	all.Batch = true
	tick := cron("tick", 5*time.Minute, step("one", ref("run.scheduled_at")))
	tick.CatchUp = pick(s, "", schema.CatchUpAll, schema.CatchUpNone)
	sweeper := with(sweep("sweep", 3*time.Minute, "drain"), func(j *schema.Job) { j.Covers = append(j.Covers, "r.finish") })
	return manifest(plain, byKey, calm, touch, drain, finish, all, tick, sweeper)
}

func (s *simulation) play() *brokenPromise {
	moves := []func(){
		s.publishEvent, s.publishEvent, s.deliverEvents, s.deliverEvents, s.writeRow,
		s.endOneStep, s.endOneStep, s.endOneStep, s.endOneStep, s.endOneStep, s.passTime, s.passTime, s.mishap,
	}
	for range movesPerHistory {
		if s.env.Runner == "" && s.chance(40) {
			s.note("the runner starts")
			s.turn(s.boot())
		} else {
			pick(s, moves...)()
		}
		if broken := s.checkPromises(); broken != nil {
			return broken
		}
	}
	return s.windDown()
}

// turn takes one turn, in which the runner may die before or just after its
// commit. It reports whether the turn was committed.
func (s *simulation) turn(command func(*engine.Turn)) bool {
	dies, beforeCommit := s.env.Runner != "" && s.chance(4), s.chance(50)
	effects := s.commit(dies && beforeCommit, func(t *engine.Turn) {
		s.tamper(t)
		command(t)
	})
	switch {
	case !dies:
		s.release(effects)
		return true
	case beforeCommit:
		s.note("the runner dies before its commit")
	default:
		s.note("the runner dies after its commit")
		s.ended = append(s.ended, effects.Ended...)
	}
	s.die()
	return !beforeCommit
}

// tamper breaks the promises that are kept in the store.
func (s *simulation) tamper(t *engine.Turn) {
	switch tx := t.Tx(); s.sabotage {
	case 3:
		for _, run := range tx.RunningIDs() {
			tx.Unlock(run)
		}
	case 5:
		for _, state := range tx.Jobs() {
			for _, merging := range state.Alerts {
				merging.Next = nil
			}
			tx.SaveJob(state)
		}
	}
}

// die ends the runner. Each step that was going may have had its effect.
func (s *simulation) die() {
	for _, start := range s.going {
		if s.chance(50) {
			s.haveEffect(start)
		}
	}
	s.crash()
}

func (s *simulation) haveEffect(start engine.Start) {
	request := start.Request
	if request.Verify || isAlert(start) {
		return
	}
	s.effects[stepOfRun(start.Try.Run, request.Step.Label)]++
	if !request.Step.Idempotent {
		s.effects["work "+request.Job.Address+" "+describe(start)]++
	}
}

func stepOfRun(run store.RunID, label string) string { return run.String() + " " + label }

func (s *simulation) publishEvent() {
	id, name := fmt.Sprint("e", len(s.stream)), fmt.Sprint("n", s.random.IntN(12))
	event := s.stored(topic, id, fmt.Sprintf(`{"id":%q,"n":%q,"g":%q}`, id, name, pick(s, "a", "b")))
	if len(s.stream) > 0 && s.chance(25) {
		event.Message = pick(s, s.stream...).Message
	}
	s.note("event %s", event.Data)
	s.stream = append(s.stream, event)
}

// deliverEvents may start before what was acknowledged, as a redelivery does.
func (s *simulation) deliverEvents() {
	from := max(0, s.acknowledged-s.random.IntN(3))
	if s.env.Runner == "" || from == len(s.stream) {
		return
	}
	s.note("deliver events %d to %d", from, len(s.stream))
	if s.turn(func(t *engine.Turn) { t.Deliver(topic, s.stream[from:]) }) || s.sabotage == 1 {
		s.acknowledged = len(s.stream)
	}
}

func (s *simulation) writeRow() {
	id := fmt.Sprint("r_", 1+s.random.IntN(s.rows+2))
	s.note("a person edits or adds %s", id)
	s.turn(func(t *engine.Turn) {
		if editRow(t, person, id, fmt.Sprintf(`{"ids":["%d"]}`, len(s.history))) != nil {
			s.check(addRow(t, person, `{}`))
			s.rows++
		}
	})
}

func (s *simulation) endOneStep() {
	if len(s.going) > 0 {
		s.endAs(s.random.IntN(len(s.going)), pick(s, succeeded, succeeded, succeeded, succeeded, failed, unknown))
	}
}

func (s *simulation) endAs(i int, result action.Result) {
	start := s.going[i]
	if result.Outcome == action.Succeeded || result.Outcome == action.Unknown && s.chance(50) {
		s.haveEffect(start)
	}
	switch happened := s.effects[stepOfRun(start.Try.Run, start.Request.Step.Label)] > 0; {
	case start.Request.Verify && result.Outcome == action.Succeeded && happened && s.sabotage != 2:
		result = printed("done")
	case start.Request.Verify && result.Outcome == action.Succeeded:
		result = printed("absent")
	case result.Outcome == action.Unknown && s.sabotage == 4:
		result = with(failed, func(result *action.Result) { result.Retryable = false })
	}
	s.note("%s of %s %s ends %s %s", describe(start), start.Request.Job.Address, start.Try.Run, result.Outcome, result.Output.Text)
	s.going = slices.Delete(s.going, i, i+1)
	s.turn(func(t *engine.Turn) { t.StepEnded(start.Try, result, false) })
	s.env.Busy = len(s.going)
}

func (s *simulation) passTime() {
	s.env.Now = s.env.Now.Add(pick(s, 0, time.Second, 10*time.Second, time.Minute, 4*time.Minute))
	s.turn(idle)
}

func (s *simulation) mishap() {
	pick(s, s.applyAnother, s.settleOne, s.settleOne, func() {
		s.note("the runner is killed")
		s.die()
	}, func() {
		by := pick(s, -20*time.Minute, 45*time.Minute)
		// What a clock that is behind an apply does to events is not promised.
		if s.env.Now.Add(by).After(start) {
			s.note("the clock jumps by %s", by)
			s.env.Now = s.env.Now.Add(by)
			s.turn(idle)
		}
	})()
}

func (s *simulation) applyAnother() {
	next := s.randomManifest()
	s.note("apply")
	if s.sabotage == 6 {
		half := manifest(slices.Concat(next.Jobs[:4], s.applied.Jobs[4:])...)
		if s.turn(func(t *engine.Turn) { s.check(applyTo(t, half)) }); s.chance(50) {
			return
		}
	}
	if s.turn(func(t *engine.Turn) { s.check(applyTo(t, next)) }) {
		s.applied = next
	}
}

// settleOne is a person who looks into a run that went wrong, and tells the truth.
func (s *simulation) settleOne() {
	if runs := s.troubled(); len(runs) > 0 {
		run := pick(s, runs...)
		s.note("a person settles %s", run.ID)
		s.turn(func(t *engine.Turn) { s.settle(t, t.Tx().Run(run.ID)) })
	}
}

func (s *simulation) settle(t *engine.Turn, run *store.Run) {
	switch {
	case run.State == store.Unknown:
		s.check(t.Resolve(run, s.effects[stepOfRun(run.ID, run.Unfinished().Label)] > 0, nil))
	case run.State == store.Failed && t.World().CanRetry(t.Tx(), run) == nil:
		s.check(t.Retry(run))
	}
}

func (s *simulation) troubled() []*store.Run {
	return slices.DeleteFunc(s.allRuns(), func(run *store.Run) bool {
		return run.State != store.Unknown && (run.State != store.Failed || run.Standing == store.Closed)
	})
}

// windDown ends all faults. With a person's help all work must then get done.
func (s *simulation) windDown() *brokenPromise {
	s.note("the faults end")
	s.die()
	s.answer = func(start engine.Start) action.Result {
		if !start.Request.Verify {
			s.haveEffect(start)
			return succeeded
		} else if s.effects[stepOfRun(start.Try.Run, start.Request.Step.Label)] > 0 {
			return printed("done")
		}
		return printed("absent")
	}
	s.do(s.boot())
	s.do(func(t *engine.Turn) { t.Deliver(topic, s.stream[s.acknowledged:]) })
	s.acknowledged = len(s.stream)
	for range 3 {
		for _, run := range s.troubled() {
			s.do(func(t *engine.Turn) { s.settle(t, t.Tx().Run(run.ID)) })
		}
		s.advance(25 * time.Minute)
	}
	if broken := s.checkPromises(); broken != nil {
		return broken
	}
	return s.checkAllIsDone()
}
