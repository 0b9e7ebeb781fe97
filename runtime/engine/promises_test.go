package engine_test

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"ravi/runtime/engine"
	"ravi/runtime/store"
	"ravi/schema"
)

type brokenPromise struct {
	promise int
	how     string
}

func broke(promise int, format string, args ...any) *brokenPromise {
	return &brokenPromise{promise, fmt.Sprintf(format, args...)}
}

func (s *simulation) allRuns() (runs []*store.Run) {
	s.look(func(tx *store.Tx, _ *engine.World) { runs = tx.Runs(store.RunFilter{}, math.MaxInt32, 0) })
	return runs
}

// snapshot is the store after a move.
type snapshot struct {
	tx    *store.Tx
	world *engine.World
	runs  []*store.Run
}

func (v snapshot) job(label string) *engine.Job { return v.world.Project("p").Job("r." + label) }

func (s *simulation) checkPromises() (broken *brokenPromise) {
	runs := s.allRuns()
	s.look(func(tx *store.Tx, w *engine.World) {
		for _, check := range []func(snapshot) *brokenPromise{
			s.applyIsWhole, s.noEventIsLost, s.tallyIsTrue, s.outcomesAreTrue, s.nothingIsRepeated, s.rowsAreExclusive, s.troubleIsTold,
		} {
			if broken = check(snapshot{tx, w, runs}); broken != nil {
				return
			}
		}
	})
	return broken
}

// Promise 1: each event that was acknowledged started its work, or is counted.
func (s *simulation) noEventIsLost(v snapshot) *brokenPromise {
	distinct := map[string]bool{}
	for _, event := range s.stream[:s.acknowledged] {
		distinct[event.ID] = true
	}
	if got := v.tx.Job(v.job("plain").ID).Counters.Runs; got < int64(len(distinct)) {
		return broke(1, "%d distinct events were acknowledged, and %d started runs", len(distinct), got)
	} else if got > int64(len(distinct)) {
		return broke(2, "%d distinct events started %d runs", len(distinct), got)
	}
	for _, label := range []string{"plain", "calm"} {
		c := v.tx.Job(v.job(label).ID).Counters
		if counted := c.Runs + c.Duplicate + c.Merged + c.Dropped; counted != int64(s.acknowledged) {
			return broke(1, "%s counts %+v for %d events", label, c, s.acknowledged)
		}
	}
	return nil
}

// Promise 1 leans on the counts by which the engine knows that there is work.
func (s *simulation) tallyIsTrue(v snapshot) *brokenPromise {
	for _, state := range v.tx.Jobs() {
		stored, unsettled := map[store.RunState]int64{}, int64(0)
		for _, run := range v.runs {
			if run.Job == state.ID {
				if stored[run.State]++; run.Standing == store.Unsettled {
					unsettled++
				}
			}
		}
		if !maps.Equal(stored, state.Runs) || unsettled != state.Unsettled {
			return broke(1, "%s tallies %v and %d unsettled, but has %v and %d", v.world.NameOf(state.ID).Address, state.Runs, state.Unsettled, stored, unsettled)
		}
	}
	return nil
}

// Promise 2: no effect happens twice for one piece of work.
func (s *simulation) nothingIsRepeated(snapshot) *brokenPromise {
	for effect, times := range s.effects {
		if strings.HasPrefix(effect, "work ") && times > 1 {
			return broke(2, "%q happened %d times", effect, times)
		}
	}
	return nil
}

// Promise 3: no two runs work on one row, and none goes past a limit.
func (s *simulation) rowsAreExclusive(v snapshot) *brokenPromise {
	workers := map[store.RowID]store.RunID{}
	for _, run := range v.runs {
		for _, row := range append(slices.Clip(run.Rows), run.Row) {
			if row == 0 || run.State != store.Running {
				continue
			}
			if other := workers[row]; other != 0 {
				return broke(3, "%s and %s both work on %s", other, run.ID, row)
			}
			workers[row] = run.ID
		}
	}
	if steps := len(slices.DeleteFunc(slices.Clone(s.going), isAlert)); steps > s.env.Workers {
		return broke(3, "%d steps are going, with %d workers", steps, s.env.Workers)
	}
	return nil
}

// Promise 4: succeeded and failed are said only of what did and did not happen.
func (s *simulation) outcomesAreTrue(v snapshot) *brokenPromise {
	for _, run := range v.runs {
		for _, step := range run.Steps {
			happened := s.effects[stepOfRun(run.ID, step.Label)] > 0
			if step.Kind != schema.ShellStep || run.Alert != nil || step.Label == "calm" {
				continue
			}
			if step.State == store.Succeeded && !happened || step.State == store.Failed && happened && run.State == store.Failed {
				return broke(4, "step %s of %s is %s, but its effect happened: %t", step.Label, run.ID, step.State, happened)
			}
		}
		if (run.State == store.Empty || run.State == store.Skipped) && run.HadEffect() {
			return broke(4, "%s is %s, but did something", run.ID, run.State)
		}
	}
	return nil
}

// Promise 5: each failure, doubt and miss is in an alert that was made or is being merged.
func (s *simulation) troubleIsTold(v snapshot) *brokenPromise {
	untold := map[string]int64{}
	for _, ending := range s.ended {
		switch run := ending.Run; run.State {
		case store.Failed, store.Unknown:
			untold[string(run.State)+" "+ending.Job]++
		case store.Missed:
			untold["missed "+ending.Job] += run.Count
		}
	}
	count := func(a *store.Alert) {
		if a != nil {
			untold[string(a.Kind)+" "+v.world.NameOf(a.Job).Address] -= a.Count
		}
	}
	for _, run := range v.runs {
		count(run.Alert)
	}
	for _, state := range v.tx.Jobs() {
		for _, merging := range state.Alerts {
			count(merging.Next)
		}
	}
	for what, count := range untold {
		if count > 0 {
			return broke(5, "nobody is told of %d times %s", count, what)
		}
	}
	return nil
}

// Promise 6: what runs is one manifest that was applied.
func (s *simulation) applyIsWhole(v snapshot) *brokenPromise {
	for _, spec := range s.applied.Jobs {
		if job := v.world.Project("p").Job(spec.Address); job == nil || !job.Equal(&spec) {
			return broke(6, "%s is not as it was last applied", spec.Address)
		}
	}
	return nil
}

// checkAllIsDone is for when the faults have ended: nothing may be left waiting.
func (s *simulation) checkAllIsDone() (broken *brokenPromise) {
	for _, run := range s.allRuns() {
		if run.Standing != store.Closed {
			return broke(1, "%s is still %s: %s%s", run.ID, run.State, run.WaitsOn, run.Error)
		}
	}
	s.look(func(tx *store.Tx, w *engine.World) {
		for _, row := range tx.Rows(w.Tables[0].ID, 0, math.MaxInt32) {
			if status := row.Values.Get("status").String(); status != "done" {
				broken = broke(1, "row %s was left %s", row.ID, status)
			}
		}
		if left := tx.Claimants(w.Tables[0].ID); len(left) > 0 {
			broken = broke(3, "%v still claim rows", left)
		}
	})
	return broken
}
