package lint

import (
	"fmt"
	"slices"
	"strings"

	"ravi/schema"
	"ravi/schema/expr"
)

func selfTrigger() Rule {
	return Rule{
		ID:      "self-trigger",
		Level:   schema.LevelError,
		Summary: "A job can wake itself without end.",
		Reason: "Jobs that publish to each other, or hand a row back and forth, go round until the runner fails the chain. " +
			"An agent or a script that writes to the Ravi daemon's base that woke it is never stopped, since each write looks like news. " +
			"A cycle is reported only when nothing in it could end it: a `when`, a key, or a test of a value that changes keeps the rule quiet. " +
			fmt.Sprintf("Of the triggers that one step could wake, the first %d are followed.", mostListeners),
		Bad: `routine "tasks" {
  trigger "wake" {
    topic  = "ravi.console.inbox.item"
    filter = data.category == "bases" && data.payload.baseSlug == "tasks"

    prompt "work" { message = "Handle every open row of the base tasks." }
  }
  sweep "drain" {
    covers = [trigger.wake]
    every  = "1h"

    shell "look" { command = "ravi bases views query tasks open --json" }
    prompt "work" {
      when    = length(step.look.json.rows) > 0
      message = "Handle every open row of the base tasks."
    }
  }
}`,
		Good: `routine "tasks" {
  trigger "wake" {
    topic  = "ravi.console.inbox.item"
    filter = data.category == "bases" && data.payload.baseSlug == "tasks" && data.actor.type == "user"

    prompt "work" { message = "Handle every open row of the base tasks." }
  }
  sweep "drain" {
    covers = [trigger.wake]
    every  = "1h"

    shell "look" { command = "ravi bases views query tasks open --json" }
    prompt "work" {
      when    = length(step.look.json.rows) > 0
      message = "Handle every open row of the base tasks."
    }
  }
}`,
		checkJob:     checkActorTest,
		checkProject: checkCycles,
	}
}

func checkActorTest(c *checker, j *job) {
	at := slices.IndexFunc(j.Steps, func(step schema.Step) bool { return step.Prompt != nil || step.Shell != nil })
	if at < 0 || j.Disabled || !hearsBases(j.Job) || !allowsEventType(j.Filter, "bases.row") || slices.ContainsFunc(j.nodes, testsActor) {
		return
	}
	step := &j.Steps[at]
	c.report(j.Job, c.attribute(j.Address, "filter"),
		fmt.Sprintf("Every change in a base wakes this trigger, those that its own step %s %q makes too.", step.Kind(), step.Label),
		`Add data.actor.type == "user" to the filter, or data.payload.surface == "page" if only the page counts.`)
}

func testsActor(n node) bool {
	isTest := n.attribute == "filter" || n.attribute == "where" || n.attribute == "when"
	return isTest && isRef(n.Expr, "data") && (len(n.Path) > 0 && n.Path[0] == "actor" || slices.Equal(n.Path, []string{"payload", "surface"}))
}

// cycleSearch is a depth-first walk of the wake graph. It reports each job in
// one cycle at most, which keeps it linear.
type cycleSearch struct {
	*checker
	graph *wakeGraph
	path  []wake
	// depth has each visited job's position in path, counted from 1; 0 once it has left.
	depth map[*schema.Job]int
	// spent is how much of path is already part of a cycle.
	spent int
}

func checkCycles(c *checker) {
	s := cycleSearch{checker: c, graph: newWakeGraph(c.manifest), depth: map[*schema.Job]int{}}
	for _, j := range s.graph.relays {
		if _, visited := s.depth[j]; !visited {
			s.visit(j)
		}
	}
}

func (s *cycleSearch) visit(j *schema.Job) {
	s.depth[j] = len(s.path) + 1
	for _, next := range s.graph.wakes(j) {
		s.path = append(s.path, next)
		switch depth, visited := s.depth[next.to]; {
		case !visited:
			s.visit(next.to)
		case depth > s.spent:
			s.reportCycle(s.path[depth-1:])
			s.spent = len(s.path)
		}
		s.path = s.path[:len(s.path)-1]
	}
	s.depth[j], s.spent = 0, min(s.spent, len(s.path))
}

func (s *cycleSearch) reportCycle(cycle []wake) {
	const mostNamed = 8
	var assumed []*expr.Expr
	names := []string{cycle[0].from.Address}
	for i, w := range cycle {
		if s.waives(w.from) {
			return
		}
		assumed = append(assumed, w.assumes...)
		if i < mostNamed || i == len(cycle)-1 {
			names = append(names, w.to.Address)
		} else if i == mostNamed {
			names = append(names, "...")
		}
	}
	if contradiction(assumed) != nil {
		return
	}
	s.report(cycle[0].from, s.header(stepAddress(cycle[0].from, cycle[0].step)),
		"This step starts a cycle that no filter or where breaks: "+strings.Join(names, " wakes ")+".",
		"Make one job of the cycle ignore what the one before it sends or writes, or count the rounds and test the count.")
}
