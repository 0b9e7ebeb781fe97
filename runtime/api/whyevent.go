package api

import (
	"cmp"
	"strings"

	"ravi/runtime/engine"
	"ravi/runtime/store"
	"ravi/schema"
	"ravi/schema/fault"
	"ravi/schema/subject"
)

func (x *explainer) aboutData(dryRun *engine.Turn, data []byte) error {
	// Any subject under the pattern will do.
	name := strings.NewReplacer("*", "any", ">", "any").Replace(cmp.Or(x.job.Topic, schema.BasesTopic))
	e, err := dryRun.Probe(x.job, name, data, false)
	if err != nil {
		return err
	}
	x.sayVerdicts(e, "would")
	return nil
}

func (x *explainer) aboutEvent(id store.EventID) error {
	e := x.tx.Event(id)
	switch {
	case e == nil:
		return fault.New(fault.EventNotFound, "there is no stored event %d", id).Try("Try its payload with --data.")
	case x.job.Kind != schema.Trigger:
		x.say("A %s hears no events.", x.job.Kind)
	case e.RowChange != x.job.IsRowTrigger() || !e.RowChange && !subject.Match(x.job.Topic, e.Subject):
		x.say("The event came on %s, which the job does not listen on.", e.Subject)
	case e.Invalid != "":
		x.say("The event could not be read, so it started nothing: %s.", e.Invalid)
	default:
		x.sayVerdicts(e, "did")
	}
	return nil
}

// sayVerdicts says what the job did with an event, or would.
func (x *explainer) sayVerdicts(e *store.Event, does string) {
	said := 0
	for _, verdict := range e.Verdicts {
		if verdict.Job == x.job.ID && said < recentRuns {
			x.sayVerdict(e, verdict, does)
			said++
		}
	}
	if said > 0 {
		return
	}
	scope := engine.EventScope(x.job, e)
	switch holds, _ := x.job.Filter.Test(&scope); {
	case e.StoredAt.Before(x.state.Since):
		x.say("It did not run: the event is from before %s, when the job began to listen.", x.clock(x.state.Since))
	case !holds:
		x.say("It %s not run: the event misses its filter, as %s.", does, x.job.Filter.Why(&scope))
	case !x.tellEventRuns(e):
		x.say("The filter holds now, but no run is stored: the job was changed since, or took the event under another number.")
	}
}

func (x *explainer) sayVerdict(e *store.Event, verdict store.Verdict, does string) {
	run := x.tx.Run(verdict.Run)
	switch verdict.Kind {
	case store.Started:
		if e.Probe && does == "would" && run != nil && !run.Unplaced {
			x.sayWouldRun(run)
			return
		}
		if run == nil || does == "would" {
			x.say("It %s make a run.", does)
		}
	case store.Resumed:
		x.say("It %s start a new attempt of %s, which had failed.", does, verdict.Run)
	case store.Duplicate:
		earlier := cmp.Or(verdict.Run.String(), "an event of the minute before, or of a key that is used up")
		x.say("It %s not run: the work is a duplicate of %s.", does, earlier)
	case store.Merged:
		x.say("It %s take the place of an earlier event in %s, by its debounce or cooldown.", does, verdict.Run)
	case store.Dropped:
		x.say("It %s not run: the event is inside the cooldown of %s, which drops.", does, x.job.Cooldown)
	case store.Paused:
		x.say("It %s not run: the event came in a pause.", does)
	case store.Ignored:
		x.say("It %s not run: the event is older than the job, or is marked as a trigger's own doing.", does)
	case store.NoRow:
		x.say("It %s not run: no row of %s matches %s.", does, x.job.Base, x.job.Where)
	case store.Waits:
		x.sayEarly(e, verdict)
		return
	}
	if run != nil {
		x.tell(run)
	}
}

func (x *explainer) sayWouldRun(run *store.Run) {
	sentence := "It would run"
	if run.Row != 0 {
		sentence += " on row " + run.Row.String()
	}
	if run.Key != "" {
		sentence += ", under the key " + run.Key
	}
	x.say("%s.", sentence)
}

func (x *explainer) sayEarly(e *store.Event, verdict store.Verdict) {
	x.say("No row of %s matched when it came, so it was kept for %s, which held a row then.", x.job.Base, verdict.Run)
	if x.tx.IsEarly(store.EarlyEvent{Event: e.ID, Job: x.job.ID}) {
		x.say("It is matched again when that ends.")
	} else if !x.tellEventRuns(e) {
		x.say("It started nothing after that either.")
	}
}

func (x *explainer) tellEventRuns(e *store.Event) (found bool) {
	runs := x.tx.Runs(store.RunFilter{Job: &x.job.ID, Event: e.ID}, recentRuns, 0)
	for _, r := range runs {
		x.tell(r)
	}
	return len(runs) > 0
}
