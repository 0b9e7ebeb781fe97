package lint

import (
	"maps"
	"slices"
	"strings"

	"ravi/compiler/reach"
	"ravi/schema"
	"ravi/schema/expr"
)

// mostListeners bounds how many triggers are tried for one publish or write,
// so that a thousand look-alikes cost no more than a thousand strangers. The
// runner's limit on depth stops a cycle that this misses.
const mostListeners = 16

// wakeGraph says which triggers are sure to wake which.
type wakeGraph struct {
	manifest *schema.Manifest
	// relays are the triggers that could be part of an endless cycle.
	relays []*schema.Job
	topics subjectIndex[*audience]
	bases  map[string]*audience
	// changing has the fields that a relay writes, as {base, field}.
	changing map[[2]string]bool
}

// wake is a step that starts another job.
type wake struct {
	from, to *schema.Job
	step     *schema.Step
	// assumes has the tests of row fields that no relay changes.
	assumes []*expr.Expr
}

// signal is an event or a row change, with what is known about it.
type signal struct {
	step  *schema.Step
	known facts
	// base is empty for an event.
	base string
}

func newWakeGraph(m *schema.Manifest) *wakeGraph {
	g := &wakeGraph{manifest: m, bases: map[string]*audience{}, changing: map[[2]string]bool{}}
	topics := map[string]*audience{}
	for i := range m.Jobs {
		j := &m.Jobs[i]
		if j.Kind != schema.Trigger || j.Disabled {
			continue
		}
		g.noteChanges(j)
		// A key ends a cycle as soon as it comes round again.
		if j.IdempotencyKey != nil || !slices.ContainsFunc(j.Steps, func(step schema.Step) bool { return !step.External() }) {
			continue
		}
		g.relays = append(g.relays, j)
		audiences, name := topics, j.Topic
		if j.IsRowTrigger() {
			audiences, name = g.bases, j.Base
		}
		if audiences[name] == nil {
			audiences[name] = &audience{}
			if !j.IsRowTrigger() {
				g.topics.add(name, audiences[name])
			}
		}
		audiences[name].triggers = append(audiences[name].triggers, j)
	}
	return g
}

func (g *wakeGraph) noteChanges(j *schema.Job) {
	for i := range j.Steps {
		if update := j.Steps[i].Update; update != nil {
			for _, field := range writtenFields(update) {
				g.changing[[2]string{update.Base, field}] = true
			}
		}
	}
}

func writtenFields(update *schema.Update) []string {
	fields := slices.AppendSeq(slices.Collect(maps.Keys(update.Set)), maps.Keys(update.Append))
	if update.Decide != nil {
		fields = append(fields, update.Decide.Field)
	}
	return fields
}

// wakes returns the jobs that each run of j starts.
func (g *wakeGraph) wakes(j *schema.Job) []wake {
	var wakes []wake
	for _, s := range g.signals(j) {
		for _, to := range g.listeners(s) {
			// The runner never wakes a job for its own writes.
			if to == j && s.base != "" || s.known.truth(to.Filter) != always {
				continue
			}
			if assumes, holds := g.matchesRow(to, s); holds {
				wakes = append(wakes, wake{j, to, s.step, assumes})
			}
		}
	}
	return wakes
}

func (g *wakeGraph) listeners(s signal) []*schema.Job {
	topic := schema.BasesTopic
	if s.base == "" {
		topic = reach.Subject(s.step.Publish.Topic)
	}
	found := g.bases[s.base].candidates(s.known, nil)
	// A wildcard stands for a run-time token, which only another wildcard surely hears.
	for _, a := range g.topics.overlapping(strings.ReplaceAll(topic, "*", " ")) {
		found = a.candidates(s.known, found)
	}
	return found
}

// matchesRow reports whether a trigger's where holds after a signal, for some
// row, for as long as the cycle goes on.
func (g *wakeGraph) matchesRow(j *schema.Job, s signal) (assumes []*expr.Expr, holds bool) {
	for _, clause := range j.Where.Conjuncts() {
		verdict := maybe
		if j.Base == s.base {
			verdict = s.known.truth(clause)
		}
		switch {
		case verdict == always:
		case verdict == maybe && s.step.Insert == nil && g.isSteady(j.Base, clause):
			assumes = append(assumes, clause)
		default:
			return nil, false
		}
	}
	return assumes, true
}

// isSteady reports whether a clause reads nothing but fields that no trigger changes.
func (g *wakeGraph) isSteady(base string, clause *expr.Expr) bool {
	for n := range clause.Nodes() {
		if n.Op == expr.OpCall && n.Name == "age" || n.Op == expr.OpRef &&
			(n.Name != "row" || len(n.Path) == 0 || slices.Contains(schema.RowBuiltins, n.Path[0]) || g.changing[[2]string{base, n.Path[0]}]) {
			return false
		}
	}
	return true
}

// audience is the triggers on one topic or base, filed by their rarest equality test.
type audience struct {
	triggers []*schema.Job
	byTest   map[equality][]*schema.Job
}

// equality is a path with the text of the value that it must have. The zero
// equality files the triggers that have no such test.
type equality struct{ path, value string }

func (a *audience) candidates(known facts, into []*schema.Job) []*schema.Job {
	if a == nil {
		return into
	}
	take := func(triggers []*schema.Job) {
		into = append(into, triggers[:min(len(triggers), mostListeners-len(into))]...)
	}
	if len(a.triggers) <= mostListeners-len(into) {
		take(a.triggers)
		return into
	}
	if a.byTest == nil {
		a.file()
	}
	for _, path := range slices.Sorted(maps.Keys(known)) {
		take(a.byTest[equality{path, known[path].String()}])
	}
	take(a.byTest[equality{}])
	return into
}

func (a *audience) file() {
	tests, counts := make([][]equality, len(a.triggers)), map[equality]int{}
	for i, j := range a.triggers {
		for _, clause := range slices.Concat(j.Filter.Conjuncts(), j.Where.Conjuncts()) {
			if choice, found := choiceOf(clause); found && len(choice.values) == 1 {
				test := equality{pathOf(choice.ref), choice.values[0].String()}
				tests[i] = append(tests[i], test)
				counts[test]++
			}
		}
	}
	a.byTest = map[equality][]*schema.Job{}
	for i, j := range a.triggers {
		var rarest equality
		if len(tests[i]) > 0 {
			rarest = slices.MinFunc(tests[i], func(a, b equality) int { return counts[a] - counts[b] })
		}
		a.byTest[rarest] = append(a.byTest[rarest], j)
	}
}
