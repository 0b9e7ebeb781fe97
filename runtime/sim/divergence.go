package sim

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"ravi/runtime/store"
	"ravi/schema"
	"ravi/schema/expr"
	"ravi/schema/scenario"
)

const missingSweep = "missing-sweep"

// divergence finds a history that ends otherwise than the undisturbed one, with
// nobody told and no sweep acting on it.
func (o *oracle) divergence() *Fault {
	if o.upset.kind == undisturbed || o.isTold() || o.isAccepted() {
		return nil
	}
	difference := o.difference()
	if difference == "" {
		return nil
	}
	all := len(o.entries)
	switch o.upset.kind {
	case doubled:
		return o.fault(Repeated, all, "the repeat changes the result: "+difference, o.keyAdvice(o.upset.event))
	case swapped:
		return o.fault(OrderCounts, all, "their order decides the result: "+difference,
			"Let the events themselves say which is newer: keep their time or sequence number in the row, and test it in where. "+
				"Or write what each one says to a field of its own.")
	}
	problem := fmt.Sprintf("%s; in the %s that follow the test no sweep acts on it and no alert is raised", difference, expr.FormatDuration(o.wait))
	if o.upset.kind == lost {
		return o.fault(Undone, all, problem, o.sweepAdvice())
	}
	return o.fault(Undone, all, problem, "Give the job an on_error, so that a person hears of a step in doubt; or give the step a verify.")
}

// difference describes the first thing that ends otherwise and that no sweep took up.
func (o *oracle) difference() string {
	stray := o.strayRows()
	for _, row := range stray {
		if o.sweepsOver(row.ID) <= o.calm.sweepsOver(row.ID) {
			return o.describe(row)
		}
	}
	if len(stray) > 0 || o.sweepsOver(0) > o.calm.sweepsOver(0) {
		return ""
	}
	if missing := o.unmatched(o.calm.final, o.final); len(missing) > 0 {
		return fmt.Sprintf("%s lacks the row %s", missing[0].base.Name, clip(missing[0].values))
	}
	wanted, done := o.calm.callCounts(), o.callCounts()
	for _, address := range slices.Sorted(maps.Keys(wanted)) {
		if done[address] < wanted[address] {
			return fmt.Sprintf("%s is called %s, not %s", address, times(done[address]), times(wanted[address]))
		}
	}
	for _, address := range slices.Sorted(maps.Keys(done)) {
		if o.upset.kind == swapped && done[address] > wanted[address] {
			return fmt.Sprintf("%s is called %s, not %s", address, times(done[address]), times(wanted[address]))
		}
	}
	return ""
}

func times(n int) string {
	if n == 1 {
		return "once"
	}
	return fmt.Sprint(n, " times")
}

// callCounts counts the pieces of work for which each step was done. Of work
// that is merged by design it counts only that there was some.
func (h *history) callCounts() map[string]int {
	counts, last := map[string]int{}, map[string]store.RunID{}
	for _, c := range h.calls {
		isMerged := c.job.Batch || c.job.Debounce > 0 || c.job.Cooldown > 0 && c.job.OnCooldown != "" && c.job.OnCooldown != schema.CooldownQueue
		switch {
		case !c.isDone || c.job.IsNotifier() || last[c.address] == c.run.ID || c.isScheduled() && c.step.SafeToRepeat():
		case isMerged || c.isScheduled() && c.job.Kind != schema.Cron:
			counts[c.address] = max(counts[c.address], 1)
		default:
			counts[c.address]++
		}
		if c.isDone {
			last[c.address] = c.run.ID
		}
	}
	return counts
}

// sweepsOver counts the runs that sweeps began on a row or, for row zero, all that they began.
func (h *history) sweepsOver(row store.RowID) (count int) {
	for _, w := range h.ended {
		if w.run.Cause.Kind == store.BySweep && (row == 0 || slices.Contains(w.rows, row)) {
			count++
		}
	}
	return count
}

// isTold reports whether the upset raised an alert.
func (o *oracle) isTold() bool {
	type topic struct {
		kind store.AlertKind
		job  string
	}
	usual := map[topic]int64{}
	for _, a := range o.calm.alerts {
		usual[topic{a.Kind, a.job}] += a.Count
	}
	return slices.ContainsFunc(o.alerts, func(a alert) bool {
		key := topic{a.Kind, a.job}
		usual[key] -= a.Count
		isOfCrash := o.crashed != nil && a.Run == o.crashed.run.ID
		return a.Kind != store.AlertRecovered && (usual[key] < 0 || isOfCrash)
	})
}

// isAccepted reports whether the upset concerns only what the routine does not answer for.
func (o *oracle) isAccepted() bool {
	switch o.upset.kind {
	case lost:
		return o.unguarded() == nil
	case doubled:
		// The event did nothing at first, so its repeat is its one delivery.
		return len(o.calm.triggersOf(o.upset.event)) == 0
	}
	return false
}

// unguarded returns a trigger of the lost event whose loss is neither waived nor
// left to a sweep that looks outside the store, where only mocks answer.
func (o *oracle) unguarded() *schema.Job {
	for _, trigger := range o.calm.triggersOf(o.upset.event) {
		isWaived := trigger.Waive[missingSweep] != "" || o.manifest.Routine(trigger.Routine).Waive[missingSweep] != "" ||
			o.manifest.Lint[missingSweep] == schema.LevelOff
		looksOutside := slices.ContainsFunc(o.calls, func(c *call) bool { return c.job.Base == "" && slices.Contains(c.job.Covers, trigger.Address) })
		if !isWaived && !looksOutside {
			return trigger
		}
	}
	return nil
}

func (o *oracle) sweepAdvice() string {
	trigger := o.unguarded().Address
	for _, sweep := range o.manifest.Jobs {
		if slices.Contains(sweep.Covers, trigger) && sweep.Where != nil {
			return fmt.Sprintf("The where of %s, %s, misses what a lost event of %s leaves behind. Make it match those rows.", sweep.Address, sweep.Where, trigger)
		}
	}
	return fmt.Sprintf("Cover %s with a sweep that finds this work, or waive missing-sweep there and say why the loss is fine.", trigger)
}

// strayRows returns the rows that ended as none of the undisturbed ones did.
func (o *oracle) strayRows() []finalRow { return o.unmatched(o.final, o.calm.final) }

// unmatched goes by content, since ids depend on the order in which rows came.
func (o *oracle) unmatched(rows, others []finalRow) (left []finalRow) {
	volatile, counts := volatileFields(o.manifest), map[string]int{}
	for _, row := range others {
		counts[row.essence(volatile)]++
	}
	for _, row := range rows {
		key := row.essence(volatile)
		if counts[key]--; counts[key] < 0 {
			left = append(left, row)
		}
	}
	return left
}

func (o *oracle) describe(row finalRow) string {
	name := row.base.Name + " " + row.ID.String()
	i := slices.IndexFunc(o.calm.final, func(other finalRow) bool { return other.ID == row.ID && other.base == row.base })
	if i < 0 {
		return fmt.Sprintf("%s, %s, is one too many", name, clip(row.values))
	}
	var parts []string
	if calm := o.calm.final[i]; calm.Archived() != row.Archived() {
		parts = append(parts, fmt.Sprintf("archived = %t, not %t", row.Archived(), calm.Archived()))
	}
	for field, value := range row.values.Members() {
		if usual := o.calm.final[i].values.Get(field); !expr.Equal(value, usual) {
			parts = append(parts, fmt.Sprintf("%s = %s, not %s", field, value.Brief(), usual.Brief()))
		}
	}
	return name + " ends with " + strings.Join(parts, ", and ")
}

// essence is a row less what may differ between good histories: the order of a
// list, and the value of a volatile field once it has one.
func (r finalRow) essence(volatile map[string]bool) string {
	parts := []string{r.base.Name, fmt.Sprint(r.Archived())}
	for _, field := range r.base.Fields {
		switch value := r.values.Get(field.Name); {
		case volatile[schema.FieldAddress(r.base.Name, field.Name)]:
			parts = append(parts, fmt.Sprint(expr.Equal(value, field.Unset())))
		case field.Type == schema.ListField:
			parts = append(parts, expr.List(slices.SortedFunc(value.Items(), expr.Compare)...).Key())
		default:
			parts = append(parts, value.Key())
		}
	}
	return strings.Join(parts, "\n")
}

// volatileFields returns the addresses of the fields that steps fill from the clock, the run or a mock.
func volatileFields(m *schema.Manifest) map[string]bool {
	volatile := map[string]bool{}
	mark := func(base, field string, value *expr.Expr) {
		if slices.ContainsFunc([]string{"now", "today", "run", "step"}, value.Reads) {
			volatile[schema.FieldAddress(base, field)] = true
		}
	}
	for _, step := range scenario.Steps(m) {
		if update := step.Update; update != nil {
			for _, values := range []schema.Exprs{update.Set, update.Append} {
				for field, value := range values {
					mark(update.Base, field, value)
				}
			}
		}
		if insert := step.Insert; insert != nil && insert.Values != nil && insert.Values.Op == expr.OpObject {
			for pair := range slices.Chunk(insert.Values.Args, 2) {
				field, _ := pair[0].Constant()
				mark(insert.Base, field.String(), pair[1])
			}
		}
	}
	return volatile
}
