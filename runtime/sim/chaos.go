package sim

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"ravi/schema"
	"ravi/schema/expr"
	"ravi/schema/scenario"
	"ravi/schema/schedule"
)

const (
	// mostCrashes is how many of a step's calls are crashed around: later ones add nothing but time.
	mostCrashes = 3
	// longestDelay is how far apart two events can be and still swap.
	longestDelay = time.Hour
	// leastAftermath lets retries run out and merged alerts go.
	leastAftermath = 2 * time.Hour
)

// Chaos is what came of playing a test under each upset.
type Chaos struct {
	// Histories counts the plays, and Failing those that showed a fault.
	Histories int `json:"histories"`
	Failing   int `json:"failing"`
	// Fault is the one with the shortest history.
	Fault *Fault `json:"fault,omitempty"`
}

// Fault is work that was done twice, or left undone with nobody told.
type Fault struct {
	Kind FaultKind `json:"kind"`
	// Upset says what chaos did, Problem what came of it, and Fix what to change.
	Upset   string   `json:"upset"`
	Problem string   `json:"problem"`
	Fix     string   `json:"fix"`
	History []Moment `json:"history"`
}

// FaultKind names a way to go wrong.
type FaultKind string

// The kinds of fault.
const (
	Repeated    FaultKind = "repeated"
	BothAct     FaultKind = "both-act"
	Undone      FaultKind = "undone"
	EarlyMarker FaultKind = "early-marker"
	Dropped     FaultKind = "dropped"
	OrderCounts FaultKind = "order"
	Runaway     FaultKind = "runaway"
)

type upsetKind int

const (
	undisturbed upsetKind = iota
	doubled
	lost
	swapped
	crashBefore
	crashAfter
)

// upset is one thing that goes wrong in a play.
type upset struct {
	kind upsetKind
	// event is doubled, lost, or put after next.
	event, next *scenario.Emit
	// step and number name the call at which the runner crashes.
	step   string
	number int
	// told is the upset in words.
	told string
}

// crashAt returns how the runner crashes at a call; any other kind means that it does not.
func (u upset) crashAt(c *call) upsetKind {
	if c.address == u.step && c.number == u.number {
		return u.kind
	}
	return undisturbed
}

// shake plays a test under each upset, and holds each history against the undisturbed one.
func shake(ctx context.Context, test *scenario.Test, actual recording, pool *pool) *Chaos {
	wait := aftermath(test)
	script := func(p *player) {
		p.perform(test.Actions)
		p.advance(wait)
	}
	calm, err := play(ctx, test, upset{}, actual, script)
	judge := func(u upset, h *history, err error) *Fault {
		return (&oracle{manifest: test.Bundle.Manifest, upset: u, calm: calm, history: h, wait: wait}).judge(err)
	}
	if fault := judge(upset{told: "nothing goes wrong, and time passes"}, calm, err); fault != nil {
		return &Chaos{Histories: 1, Failing: 1, Fault: fault}
	}
	upsets := upsetsOf(calm)
	faults := make([]*Fault, len(upsets))
	pool.each(len(upsets), func(i int) {
		h, err := play(ctx, test, upsets[i], actual, script)
		faults[i] = judge(upsets[i], h, err)
	})
	faults = slices.DeleteFunc(faults, func(f *Fault) bool { return f == nil })
	chaos := &Chaos{Histories: 1 + len(upsets), Failing: len(faults)}
	if len(faults) > 0 {
		chaos.Fault = slices.MinFunc(faults, func(a, b *Fault) int { return len(a.History) - len(b.History) })
	}
	return chaos
}

func upsetsOf(calm *history) (upsets []upset) {
	for i, s := range calm.sent {
		upsets = append(upsets,
			upset{kind: doubled, event: s.Emit, told: fmt.Sprintf("the event %s comes again %s later", s, expr.FormatDuration(retryDelay))},
			upset{kind: lost, event: s.Emit, told: fmt.Sprintf("the event %s is lost", s)})
		if i > 0 && calm.maySwap(calm.sent[i-1], s) {
			first := calm.sent[i-1]
			upsets = append(upsets, upset{kind: swapped, event: first.Emit, next: s.Emit, told: fmt.Sprintf("the event %s overtakes %s", s, first)})
		}
	}
	for _, c := range calm.calls {
		if c.number <= mostCrashes && !c.job.IsNotifier() {
			upsets = append(upsets,
				upset{kind: crashBefore, step: c.address, number: c.number, told: "the runner crashes just before " + c.address},
				upset{kind: crashAfter, step: c.address, number: c.number, told: "the runner crashes just after " + c.address + ", before its result is stored"})
		}
	}
	return upsets
}

// maySwap reports whether two events are neighbours. An answer cannot come
// before the event that led to its question.
func (h *history) maySwap(first, second sending) bool {
	if second.at.Sub(first.at) > longestDelay || second.edits != first.edits {
		return false
	}
	for node := range second.Data.Nodes() {
		if _, isQuery := scenario.ParseQuery(node.Name); isQuery {
			return false
		}
	}
	return !slices.ContainsFunc(h.calls[first.calls:second.calls], func(c *call) bool {
		return c.origin == first.Emit && quotes(second.data, first.data, string(c.output))
	})
}

// quotes reports whether data has a text that is in a step's output, and was not in the earlier event.
func quotes(data, earlier expr.Value, output string) bool {
	if data.Kind() == expr.KindString || data.Kind() == expr.KindNumber {
		isQuoted := strings.Contains(output, data.Raw()) || strings.TrimSpace(output) == data.String() && output != ""
		return isQuoted && !strings.Contains(earlier.Raw(), data.Raw())
	}
	for _, value := range data.Members() {
		if quotes(value, earlier, output) {
			return true
		}
	}
	return slices.ContainsFunc(slices.Collect(data.Items()), func(item expr.Value) bool { return quotes(item, earlier, output) })
}

// aftermath returns how long it takes every sweep to have its chance: two of
// its periods, once rows are as old as any where waits for.
func aftermath(test *scenario.Test) time.Duration {
	var period, age time.Duration
	for i := range test.Bundle.Manifest.Jobs {
		job := &test.Bundle.Manifest.Jobs[i]
		age = max(age, longestAge(job.Where), job.Cooldown.Std(), job.Debounce.Std())
		if job.Kind == schema.Sweep && !job.Disabled {
			period = max(period, longestGap(job, test.Start))
		}
	}
	return max(age+2*period, leastAftermath)
}

func longestGap(job *schema.Job, from time.Time) (longest time.Duration) {
	// As many ticks as a quarter-hourly schedule has in a week, so that nights and weekends count.
	const sample = 700
	ticks, err := schedule.Of(job, from)
	for i := 0; err == nil && i < sample; i++ {
		next, found := ticks.Next(from)
		if !found {
			break
		}
		longest, from = max(longest, next.Sub(from)), next
	}
	return longest
}

// longestAge returns the longest time that a where measures: against age, by timeadd, or until tomorrow.
func longestAge(where *expr.Expr) (longest time.Duration) {
	const day = 24 * time.Hour
	if where.Reads("today") {
		longest = day
	}
	isCall := func(e *expr.Expr, name string) bool { return e.Op == expr.OpCall && e.Name == name }
	for node := range where.Nodes() {
		if !isCall(node, "timeadd") && !slices.ContainsFunc(node.Args, func(e *expr.Expr) bool { return isCall(e, "age") }) {
			continue
		}
		for _, arg := range node.Args {
			value, _ := arg.Constant()
			if d, err := expr.ParseDuration(strings.TrimPrefix(value.String(), "-")); err == nil {
				longest = max(longest, d)
			}
		}
	}
	return longest
}
