package sim

import (
	"fmt"
	"math"
	"slices"
	"time"

	"ravi/runtime/action"
	"ravi/runtime/engine"
	"ravi/runtime/store"
	"ravi/schema"
	"ravi/schema/expr"
	"ravi/schema/scenario"
)

// history is what happened in one play.
type history struct {
	entries []entry
	sent    []sending
	calls   []*call
	// ended has each attempt that took a step.
	ended  []work
	alerts []alert
	drops  []drop
	// final has the rows at the end, archived ones too.
	final []finalRow
	// reached has the addresses of the jobs and steps that ran.
	reached map[string]bool

	origins map[store.EventID]*scenario.Emit
	// started counts the starts of each external step, and edits the writes of people.
	started map[string]int
	edits   int
	crashed *call
	lastJob string
	// stoppedAt is the block that could not be done.
	stoppedAt scenario.Place
}

func newHistory() *history {
	return &history{reached: map[string]bool{}, origins: map[store.EventID]*scenario.Emit{}, started: map[string]int{}}
}

// work is a run, with what set it off.
type work struct {
	job  *engine.Job
	run  *store.Run
	rows []store.RowID
	// root is the cause at the start of the chain of runs, and origin its event where a test sent that.
	root   store.Cause
	origin *scenario.Emit
}

func (w work) isScheduled() bool { return w.root.Kind == store.ByTick || w.root.Kind == store.BySweep }

// call is one start of an external step.
type call struct {
	work
	address string
	step    *schema.Step
	// number counts the step's starts, from one.
	number int
	args   expr.Value
	// refusal says why the arguments did not resolve.
	refusal error
	output  []byte
	isDone  bool
	// entries is the length of the timeline once the call was made.
	entries int
}

type alert struct {
	store.Alert
	job string
	at  time.Time
}

// drop is an event that a cooldown threw away.
type drop struct {
	job *schema.Job
	sending
}

type finalRow struct {
	*store.Row
	base   *schema.Base
	values expr.Value
}

func (p *player) workOf(r *store.Run) work {
	w := work{job: p.world.Job(r.Job), run: r, rows: r.Rows}
	if r.Row != 0 {
		w.rows = []store.RowID{r.Row}
	}
	for r.Cause.Parent != 0 {
		parent := p.tx.Run(r.Cause.Parent)
		// A run that took over later work can be its own ancestor.
		if parent == nil || parent.Cause.Depth >= r.Cause.Depth {
			break
		}
		r = parent
	}
	w.root, w.origin = r.Cause, p.origins[r.Event]
	return w
}

func (p *player) newCall(start engine.Start) *call {
	c := &call{work: p.workOf(p.tx.Run(start.Try.Run)), step: start.Request.Step}
	c.address = c.job.Address + "." + c.step.Label
	p.started[c.address]++
	c.number = p.started[c.address]
	c.args, c.refusal = action.Resolve(start.Request)
	p.recordAlert(c.run)
	return c
}

func (p *player) recordCall(c *call, result action.Result) {
	if c.refusal != nil {
		return
	}
	c.output, c.isDone = result.Output.Text, result.Outcome == action.Succeeded
	p.calls, p.reached[c.job.Address], p.reached[c.address] = append(p.calls, c), true, true
	if !c.job.IsNotifier() || !c.isDone {
		p.noteWork(c.work, "call "+c.address+" "+clip(c.args)+suffix(result.Error))
	}
	c.entries = len(p.entries)
}

func (p *player) record(effects engine.Effects) {
	for _, change := range effects.Wrote {
		if change.Actor.Run == 0 {
			p.edits++
		}
		p.note("%s %s %s by %s: %s", change.Table.Name, change.Row.ID, change.Verb, change.Actor.ID, clip(change.Set))
	}
	for _, ending := range effects.Ended {
		p.recordEnding(p.workOf(ending.Run))
	}
}

func (p *player) recordEnding(w work) {
	r, address := w.run, w.job.Address
	p.lastJob = address
	p.reached[address] = p.reached[address] || r.Attempt > 0
	for _, step := range r.Steps {
		if step.State != store.Skipped || step.Would.Exists() {
			p.reached[address+"."+step.Label] = true
		}
	}
	if w.job.IsNotifier() {
		p.recordAlert(r)
		return
	}
	if len(r.Steps) > 0 {
		p.ended = append(p.ended, w)
	}
	text := "run of " + address
	if r.Row != 0 {
		text += " on " + r.Row.String()
	}
	p.noteWork(w, text+" "+string(r.State)+suffix(r.Error+r.Note))
	if r.State == store.Failed && r.Cause.Depth >= engine.MaxDepth {
		p.fail(fmt.Errorf("the jobs wake each other in a loop: %s", r.Error))
	}
}

// recordAlert notes the alert that a run delivers, once however many are told.
func (p *player) recordAlert(r *store.Run) {
	if r.Alert == nil {
		return
	}
	a := alert{*r.Alert, p.world.NameOf(r.Alert.Job).Address, r.Cause.At}
	if !slices.ContainsFunc(p.alerts, func(b alert) bool { return a.Alert == b.Alert && a.at.Equal(b.at) }) {
		p.alerts = append(p.alerts, a)
		p.note("alert: %s %s%s", a.job, a.Kind, suffix(a.Error))
	}
}

func (p *player) finish() {
	for _, table := range p.world.Tables {
		for _, row := range p.tx.Rows(table.ID, 0, math.MaxInt32) {
			p.final = append(p.final, finalRow{row, table.Spec, table.Values(row)})
		}
	}
}
