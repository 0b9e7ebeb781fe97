package sim

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"ravi/runtime/store"
	"ravi/schema"
	"ravi/schema/expr"
	"ravi/schema/scenario"
)

// oracle judges a history, by itself and against the undisturbed one.
type oracle struct {
	manifest *schema.Manifest
	upset    upset
	// calm is the undisturbed history.
	calm *history
	*history
	// wait is how much time passed after the test's last block.
	wait time.Duration
}

func (o *oracle) judge(err error) *Fault {
	if err != nil {
		return o.fault(Runaway, len(o.entries), err.Error(), "Break the loop with a filter or a where.")
	}
	for _, check := range []func() *Fault{o.repeatForEvent, o.repeatBySweep, o.droppedEvent, o.earlyMarker, o.divergence} {
		if fault := check(); fault != nil {
			return fault
		}
	}
	return nil
}

// fault tells the history up to an entry.
func (o *oracle) fault(kind FaultKind, upTo int, problem, fix string) *Fault {
	return &Fault{Kind: kind, Upset: o.upset.told, Problem: problem, Fix: fix, History: fold(o.entries[:upTo])}
}

// effects returns the calls that did something which must not be done twice, one for each step of a run.
func (h *history) effects() (effects []*call) {
	type step struct {
		run     store.RunID
		address string
	}
	seen := map[step]bool{}
	for _, c := range h.calls {
		if key := (step{c.run.ID, c.address}); c.isDone && !c.step.SafeToRepeat() && !c.job.IsNotifier() && !seen[key] {
			seen[key], effects = true, append(effects, c)
		}
	}
	return effects
}

// repeatForEvent finds a step that one event sets off more often than it did undisturbed.
func (o *oracle) repeatForEvent() *Fault {
	type piece struct {
		origin  *scenario.Emit
		address string
	}
	allowed, done := map[piece]int{}, map[piece]int{}
	for _, c := range o.calm.effects() {
		allowed[piece{c.origin, c.address}]++
	}
	for _, c := range o.effects() {
		key := piece{c.origin, c.address}
		if done[key]++; o.upset.kind == doubled && c.origin == o.upset.event && done[key] > max(allowed[key], 1) {
			return o.fault(Repeated, c.entries, c.address+" runs again for the same event", o.keyAdvice(c.origin))
		}
	}
	return nil
}

func (o *oracle) keyAdvice(origin *scenario.Emit) string {
	triggers := o.triggersOf(origin)
	if len(triggers) == 0 {
		return ""
	}
	// The last to take it is the one that took it twice.
	job := triggers[len(triggers)-1]
	if job.IdempotencyKey != nil {
		return fmt.Sprintf("The idempotency_key of %s, %s, differs between deliveries. Build it only from what names the work, such as an id in the event.",
			job.Address, job.IdempotencyKey)
	}
	return fmt.Sprintf("Give %s an idempotency_key from what names the work, such as an id in the event. "+
		"If the sender sets an id, give it in the test's emit; if a repeat does no harm, mark the step idempotent.", job.Address)
}

// triggersOf returns the jobs that an event itself started.
func (h *history) triggersOf(origin *scenario.Emit) (jobs []*schema.Job) {
	for _, w := range h.ended {
		if w.origin == origin && w.run.Cause.Parent == 0 {
			jobs = append(jobs, w.job.Job)
		}
	}
	return jobs
}

// repeatBySweep finds work that a sweep and a trigger which it covers both did.
// Prompts are left out: asking an agent again is what a sweep is for.
func (o *oracle) repeatBySweep() *Fault {
	type deed struct {
		row  store.RowID
		args string
	}
	earlier := map[deed][]*call{}
	for _, c := range o.effects() {
		if c.step.Prompt != nil {
			continue
		}
		key := deed{c.run.Row, c.args.Key()}
		for _, first := range earlier[key] {
			switch {
			case covers(c, first) || covers(first, c):
				return o.bothAct(first, c)
			case first.address == c.address && c.job.Kind == schema.Trigger && c.run.Cause.Kind == store.BySweep && first.run.RowVersion == c.run.RowVersion:
				return o.fault(BothAct, c.entries, fmt.Sprintf("the sweep %s repeats %s on %s, where it was already done", c.run.Cause.What, c.address, c.run.Row),
					fmt.Sprintf("End %s with an update that takes the row out of its where, or give it idempotency_key = row.id.", c.job.Address))
			}
		}
		earlier[key] = append(slices.DeleteFunc(earlier[key], func(other *call) bool { return other.address == c.address }), c)
		if o.isTakeover(c) {
			return o.bothAct(o.crashed, c)
		}
	}
	return nil
}

func covers(sweep, trigger *call) bool { return slices.Contains(sweep.job.Covers, trigger.job.Address) }

// isTakeover reports whether c does again, in other words, what the call in doubt had done.
func (o *oracle) isTakeover(c *call) bool {
	first := o.crashed
	if first == nil || !first.isDone || first.step.SafeToRepeat() || c.entries <= first.entries || !covers(c, first) && !covers(first, c) {
		return false
	}
	isOnSameRow := func(other *call) bool {
		return other.address == c.address && slices.ContainsFunc(other.rows, func(row store.RowID) bool { return slices.Contains(first.rows, row) })
	}
	return isOnSameRow(c) && c.target() == first.target() && !slices.ContainsFunc(o.calm.calls, isOnSameRow)
}

func (o *oracle) bothAct(first, second *call) *Fault {
	sweep, trigger := second.job, first.job
	if covers(first, second) {
		sweep, trigger = trigger, sweep
	}
	return o.fault(BothAct, second.entries, fmt.Sprintf("%s does again what %s had done", second.address, first.address),
		fmt.Sprintf("Two jobs share no keys and no holds. Keep the steps in one trigger on rows, such as %s, and let %s cover it with no steps of its own.",
			trigger.Address, sweep.Address))
}

// droppedEvent finds an event whose own work a cooldown threw away.
func (o *oracle) droppedEvent() *Fault {
	for _, d := range o.drops {
		isAlike := func(s sending) bool {
			return expr.Equal(s.data, d.data) && slices.Contains(o.triggersOf(s.Emit), d.job)
		}
		if readsEvent(d.job) && !slices.ContainsFunc(o.sent, isAlike) && !o.isSwept(d.job) {
			return o.fault(Dropped, len(o.entries), fmt.Sprintf("%s drops the event %s, and no sweep or alert makes up for it", d.job.Address, d.sending),
				fmt.Sprintf(`Remove on_cooldown = "drop" from %s, so that events wait their turn.`, d.job.Address))
		}
	}
	return nil
}

// readsEvent reports whether what a job does depends on which event it got.
func readsEvent(job *schema.Job) bool {
	for _, step := range job.Steps {
		for _, e := range step.Exprs() {
			if e.Reads("data") {
				return true
			}
		}
	}
	return job.Where.Reads("data")
}

// isSwept reports whether a sweep that covers a trigger took any step.
func (h *history) isSwept(trigger *schema.Job) bool {
	return slices.ContainsFunc(h.ended, func(w work) bool {
		return w.run.Cause.Kind == store.BySweep && (slices.Contains(w.job.Covers, trigger.Address) || w.job.Job == trigger)
	})
}

// earlyMarker finds a row that says its work is done when a crash kept it from
// being done. The alert does not mend that: all who read the row are misled.
func (o *oracle) earlyMarker() *Fault {
	c := o.crashed
	if o.upset.kind != crashBefore || c == nil || len(o.strayRows()) > 0 ||
		slices.ContainsFunc(o.calls, func(other *call) bool { return other.run.ID == c.run.ID && other.address == c.address }) {
		return nil
	}
	marker := ""
	for i := range c.job.Steps {
		step := &c.job.Steps[i]
		if step.Label == c.step.Label {
			break
		}
		switch record := c.run.Step(step.Label); {
		case record == nil || record.State != store.Succeeded:
		case step.External() && !step.SafeToRepeat():
			// What is written from here on may mark this step.
			return nil
		case isMarker(step, c):
			marker = cmp.Or(marker, step.Label)
		}
	}
	if marker == "" {
		return nil
	}
	return o.fault(EarlyMarker, len(o.entries),
		fmt.Sprintf("%s never happens, but %s.%s has already marked the work as done, so no sweep will find it", c.address, c.job.Address, marker),
		fmt.Sprintf("Move %q after %q. The runner itself records the attempt before the step starts.", marker, c.step.Label))
}

// isMarker reports whether a write is what keeps a call from being made again.
func isMarker(step *schema.Step, c *call) bool {
	isRead := func(e *expr.Expr, name, member string) bool {
		return slices.ContainsFunc(slices.Collect(e.Refs(name)), func(ref *expr.Expr) bool { return len(ref.Path) > 0 && ref.Path[0] == member })
	}
	if step.Update == nil {
		return step.Insert != nil && isRead(c.step.When, "step", step.Label)
	}
	fields := append(step.Update.Set.Names(), step.Update.Append.Names()...)
	return step.Update.Archive != nil || slices.ContainsFunc(fields, func(field string) bool { return isRead(c.job.Where, "row", field) })
}

// target returns what a call reaches, less what it says there.
func (c *call) target() string {
	first := c.args.Get("argv", "0")
	return strings.Join([]string{
		string(c.step.Kind()), first.String(), c.args.Get("command").String(), c.args.Get("script").String(),
		c.args.Get("url").String(), c.args.Get("session").String(),
	}, "\n")
}
