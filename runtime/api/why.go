package api

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"ravi/runtime/engine"
	"ravi/runtime/store"
	"ravi/schema/expr"
	"ravi/schema/fault"
)

// recentRuns is how many runs an explanation lists.
const recentRuns = 5

// WhyRequest asks why a job did or did not run: for an event, a payload, a row
// or a time or, with none of these, lately.
type WhyRequest struct {
	Job   string        `json:"job"`
	Event store.EventID `json:"event,omitempty"`
	Data  []byte        `json:"data,omitempty"`
	Row   string        `json:"row,omitempty"`
	At    time.Time     `json:"at,omitzero"`
}

// Explanation answers a WhyRequest.
type Explanation struct {
	Job string `json:"job"`
	// Reasons is plain sentences, the answer first.
	Reasons []string `json:"reasons"`
	Runs    []Run    `json:"runs"`
}

// errDryRun rolls back a turn that was only taken to see what it does.
var errDryRun = errors.New("dry run")

// Why explains a job. It changes nothing.
var Why = Op[WhyRequest, Explanation]{name: "why", role: RoleRead, do: func(c *call, in WhyRequest) (out Explanation, err error) {
	if in.Data == nil {
		return read(c, func(tx *store.Tx, w *engine.World) (Explanation, error) { return explain(c, tx, w, in, nil) })
	}
	// The engine itself answers, so the answer cannot differ from what it would do.
	err = engine.Alone(c.ctx, c.Store, c.Worlds, c.Now, func(t *engine.Turn) (err error) {
		out, err = explain(c, t.Tx(), t.World(), in, t)
		return cmp.Or(err, errDryRun)
	})
	if errors.Is(err, errDryRun) {
		err = nil
	}
	return out, err
}}

type explainer struct {
	Explanation
	tx       *store.Tx
	world    *engine.World
	job      *engine.Job
	state    *store.JobState
	now      time.Time
	runnerUp bool
}

func explain(c *call, tx *store.Tx, w *engine.World, in WhyRequest, dryRun *engine.Turn) (Explanation, error) {
	job, err := w.FindJob(in.Job)
	if err != nil {
		return Explanation{}, err
	}
	x := explainer{tx: tx, world: w, job: job, state: tx.Job(job.ID), now: c.Now(), runnerUp: c.isRunnerUp(tx)}
	x.Job, x.Runs = job.Address, []Run{}
	switch {
	case dryRun != nil:
		err = x.aboutData(dryRun, in.Data)
	case in.Event != 0:
		err = x.aboutEvent(in.Event)
	case in.Row != "":
		err = x.aboutRow(in.Row)
	case !in.At.IsZero():
		err = x.aboutTime(in.At)
	default:
		x.aboutLately()
	}
	x.addCondition()
	return x.Explanation, err
}

func (x *explainer) say(format string, args ...any) {
	x.Reasons = append(x.Reasons, fmt.Sprintf(format, args...))
}

func (x *explainer) clock(at time.Time) string { return at.In(x.job.Zone).Format(time.RFC3339) }

// addCondition ends with what keeps the job from running now, whatever was asked.
func (x *explainer) addCondition() {
	switch {
	case x.job.Disabled:
		x.say("The job is disabled in its definition, and starts nothing.")
	case x.state.Paused:
		x.say("The job has been paused since %s, and starts nothing.", x.clock(x.state.PausedAt))
	case x.job.Shadow:
		x.say("The job is in shadow mode: it records its steps, and does none.")
	}
	if !x.runnerUp {
		x.say("No runner is up, so nothing starts now.")
	} else if down := x.tx.Intake(x.job.Topic).Down; down != nil {
		x.say("No events have been taken since %s: %s.", x.clock(down.At), down.What)
	}
}

// tell says what became of a run, and lists it.
func (x *explainer) tell(r *store.Run) {
	x.Runs = append(x.Runs, ViewRun(x.world, r))
	story := fmt.Sprintf("At %s, %s led to %s, which %s", x.clock(r.Cause.At), causeText(r), r.ID, stateText(r.State))
	if detail := cmp.Or(waitReason(x.tx, x.world, r), r.Error, r.Note); detail != "" {
		story += ": " + detail
	}
	x.say("%s.", strings.TrimRight(story, "."))
}

func causeText(r *store.Run) string {
	var onRow string
	if r.Row != 0 {
		onRow = " on row " + r.Row.String()
	}
	switch r.Cause.Kind {
	case store.ByRow:
		if r.Row == 0 {
			return "a change to a row"
		}
		return "a change to row " + r.Row.String()
	case store.ByEvent:
		return fmt.Sprintf("event %d%s", r.Event, onRow)
	case store.BySweep:
		return "the sweep " + r.Cause.What + onRow
	case store.ByPerson:
		return "a request by " + cmp.Or(r.Cause.What, "a person") + onRow
	case store.ByAlert:
		return "an alert"
	}
	return "a tick" + onRow
}

func stateText(state store.RunState) string {
	switch state {
	case store.Queued, store.Running:
		return "is " + string(state)
	case store.Succeeded, store.Failed:
		return string(state)
	case store.Unknown:
		return "has an unknown outcome"
	}
	return "was " + string(state)
}

func (x *explainer) aboutLately() {
	runs := x.tx.Runs(store.RunFilter{Job: &x.job.ID}, recentRuns, 0)
	if len(runs) == 0 {
		x.say("It has no stored run since it was applied at %s.", x.clock(x.state.AddedAt))
	}
	for _, r := range runs {
		x.tell(r)
	}
	if next := x.state.NextTick; next.After(x.now) {
		x.say("Its next tick is at %s.", x.clock(next))
	} else if !next.IsZero() {
		x.sayOwed(next)
	}
	x.sayCounters()
}

func (x *explainer) sayCounters() {
	counters := x.state.Counters
	var counts []string
	for _, count := range []struct {
		n    int64
		what string
	}{
		{x.job.Filtered(x.state, x.tx.Intake(x.job.Topic)), "did not pass its filter"}, {counters.NoRow, "matched no row"},
		{counters.Duplicate, "repeated earlier work"}, {counters.Invalid, "could not be read as JSON"}, {counters.Paused, "came while it was paused"},
		{counters.Dropped, "fell inside its cooldown"}, {counters.Merged, "gave way to a later one"},
		{counters.Missed, "could not start in time"}, {counters.Ignored, "were older than the job, or caused by a trigger"},
	} {
		if count.n > 0 {
			counts = append(counts, fmt.Sprint(count.n, " ", count.what))
		}
	}
	if len(counts) > 0 {
		x.say("Of its events and ticks, %s.", strings.Join(counts, "; "))
	}
}

func (x *explainer) sayOwed(tick time.Time) {
	why := "it waits for a runner"
	if x.runnerUp {
		why = "it waits for an earlier run that is still going"
	}
	x.say("The tick of %s is overdue: %s.", x.clock(tick), why)
}

func (x *explainer) aboutRow(id string) error {
	if x.job.Table == nil {
		return fault.New(fault.Usage, "%s has no base of its own", x.job.Address)
	}
	row, err := x.job.Table.Get(x.tx, id)
	if err != nil {
		return err
	}
	scope := expr.Scope{Row: x.job.Table.Read(row), Now: x.now, Zone: x.job.Zone}
	var where *expr.Expr
	for _, clause := range x.job.Where.Conjuncts() {
		if !clause.Reads("data") && !clause.Reads("topic") {
			where = expr.Both(where, clause)
		}
	}
	switch holds, err := where.Test(&scope); {
	case row.Archived():
		x.say("The row is archived, so no job works on it.")
	case err != nil:
		x.say("Its where cannot be worked out for the row: %v.", err)
	case !holds:
		x.say("The row does not match now, as %s.", where.Why(&scope))
	case x.job.Topic != "":
		x.say("The row matches now, as far as that can be told with no event.")
	default:
		x.say("The row matches now.")
		x.sayOwnWrite(row)
	}
	runs := x.tx.Runs(store.RunFilter{Job: &x.job.ID, Row: row.ID, Since: row.CreatedAt}, recentRuns, 0)
	if len(runs) == 0 {
		x.say("The job has no stored run on this row.")
	}
	for _, r := range runs {
		x.tell(r)
	}
	return nil
}

// sayOwnWrite explains a row that still matches after the job itself changed it.
func (x *explainer) sayOwnWrite(row *store.Row) {
	history := x.tx.History(row.ID)
	if !x.job.IsRowTrigger() || len(history) == 0 {
		return
	}
	if writer := x.tx.Run(history[len(history)-1].Actor.Run); writer != nil && writer.Job == x.job.ID {
		x.say("Its last change was made by %s of this job, and a job's own writes never wake it: the row waits for another change or a sweep.", writer.ID)
	}
}

func (x *explainer) aboutTime(at time.Time) error {
	if !x.job.IsScheduled() {
		return x.aboutMoment(at)
	}
	ticks, err := x.job.Ticks(x.state)
	if err != nil {
		return err
	}
	_, last := ticks.Between(x.state.Since, at, 1)
	if len(last) == 0 {
		x.say("Its schedule was set at %s, and had no tick from then until %s.", x.clock(x.state.Since), x.clock(at))
		return nil
	}
	tick := last[0]
	if !tick.Equal(at) {
		x.say("%s is not one of its ticks; the one before is %s.", x.clock(at), x.clock(tick))
	}
	switch s := x.state; {
	case tick.After(x.now):
		x.say("That tick is yet to come.")
	case x.tellTick(tick):
	case !s.NextTick.IsZero() && !tick.Before(s.NextTick):
		x.sayOwed(tick)
	case !s.PausedAt.IsZero() && !tick.Before(s.PausedAt) && (s.Paused || tick.Before(s.ResumedAt)):
		x.say("The job was paused then, so the tick was counted and not run.")
	default:
		x.say("No run is stored for that tick: its work was a duplicate, the job was paused, or the run was pruned.")
	}
	return nil
}

// tellTick tells of a tick's runs, or of the record that gave it up.
func (x *explainer) tellTick(tick time.Time) (found bool) {
	for _, r := range x.tx.FirstRuns(x.job.ID, tick, engine.MostOwed) {
		if r.Cause.At.Equal(tick) && r.State != store.Missed || r.State == store.Missed && x.covers(r, tick) {
			if found = true; r.State == store.Missed {
				x.say("The tick was given up: no runner was up, or an earlier run was still going.")
			}
			if x.tell(r); len(x.Runs) == recentRuns {
				break
			}
		}
	}
	return found
}

// covers reports whether a tick is among those of a missed record.
func (x *explainer) covers(missed *store.Run, tick time.Time) bool {
	ticks, err := x.job.Ticks(x.state)
	if err != nil || tick.Before(missed.Cause.At) {
		return false
	}
	later, _ := ticks.Between(missed.Cause.At, tick, 0)
	return later < missed.Count
}

func (x *explainer) aboutMoment(at time.Time) error {
	const around = time.Minute
	runs := x.tx.Runs(store.RunFilter{Job: &x.job.ID, Since: at.Add(-around), Until: at.Add(around)}, recentRuns, 0)
	if len(runs) == 0 {
		x.say("No run was queued within a minute of %s.", x.clock(at))
	}
	for _, r := range slices.Backward(runs) {
		x.tell(r)
	}
	return nil
}
