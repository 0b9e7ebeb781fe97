package api

import (
	"cmp"
	"fmt"
	"strings"

	"ravi/runtime/engine"
	"ravi/runtime/store"
	"ravi/schema"
	"ravi/schema/expr"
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
		return fault.New(fault.EventNotFound, "there is no stored event %d", id).Try("See what the job would do with its payload: ravi why JOB --data JSON")
	case x.job.Kind != schema.Trigger:
		x.say("A %s starts on its schedule, never on an event.", x.job.Kind)
	case !x.hears(e):
		x.say("It did not run: event %d %s, and the job %s.", id, originOf(e), x.source())
	case e.Invalid != "":
		x.say("The event could not be read, so it started nothing: %s.", e.Invalid)
	default:
		x.sayVerdicts(e, "did")
	}
	return nil
}

// hears reports whether an event is on the job's topic, or about a row of its base.
func (x *explainer) hears(e *store.Event) bool {
	if !e.RowChange {
		return !x.job.IsRowTrigger() && subject.Match(x.job.Topic, e.Subject)
	}
	row, _ := changedRow(e)
	if !x.job.IsRowTrigger() || x.job.Table == nil {
		return false
	}
	// Asking for the row holds up where the base was renamed since.
	_, err := x.job.Table.Get(x.tx, row)
	return err == nil || e.Probe
}

func changedRow(e *store.Event) (row, base string) {
	payload := expr.Raw(string(e.Data)).Get("payload")
	return payload.Get("rowId").String(), payload.Get("baseSlug").String()
}

func originOf(e *store.Event) string {
	if !e.RowChange {
		return "came on " + e.Subject
	}
	row, base := changedRow(e)
	return fmt.Sprintf("is a change to row %s of %s", row, base)
}

func (x *explainer) source() string {
	if x.job.IsRowTrigger() {
		return "wakes on changes to rows of " + x.job.Base
	}
	return "listens on " + x.job.Topic
}

// sayVerdicts says what the job did with an event, or would: does is "did" or "would".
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
		x.say("It %s not run: the event does not pass its filter, as %s.", does, x.job.Filter.Why(&scope))
	case !x.tellEventRuns(e):
		x.say("The event passes its filter now, but led to no stored run. The job may have changed since, or have got another copy of the event.")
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
		earlier := cmp.Or(verdict.Run.String(), "work that it has already taken")
		x.say("It %s not run: the work is a duplicate of %s.", does, earlier)
	case store.Merged:
		x.say("It %s take the place of an earlier event in %s, by its debounce or cooldown.", does, verdict.Run)
	case store.Dropped:
		x.say("It %s not run: the event came within its cooldown of %s, and on_cooldown is \"drop\".", does, x.job.Cooldown)
	case store.Paused:
		x.say("It %s not run: the event came while the job was paused.", does)
	case store.Ignored:
		x.say("It %s not run: the event is older than the job, or the Ravi daemon says that a trigger caused it.", does)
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
	x.say("No row of %s matched when it came, so it waited for %s, which was working on a row.", x.job.Base, verdict.Run)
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
