// Package scenario is the compiled form of a *.test.hcl file: plain data, which
// the compiler makes and the simulator plays.
package scenario

import (
	"iter"
	"strconv"
	"strings"
	"time"

	"ravi/schema"
	"ravi/schema/expr"
)

// DefaultStart is where the clock of a test starts, in its zone: on a Monday morning.
const DefaultStart = "2027-03-01T09:00:00"

// Test is one test block.
type Test struct {
	Name string
	Place
	// Bundle is the project, compiled with the test's variables.
	Bundle schema.Bundle
	// Start is in the test's zone.
	Start   time.Time
	Actions []Action
}

// Place is where a block is written, within the project.
type Place struct {
	File string `json:"file"`
	Line int    `json:"line"`
}

// Action is one block of a test. Exactly one of its kinds is set.
type Action struct {
	Place
	Mock    *Mock
	Row     *Row
	Emit    *Emit
	Advance time.Duration
	Outage  *Outage
	Assert  *Assert
}

// Mock answers in place of an external step.
type Mock struct {
	// Step is the step's address.
	Step   string
	Output string
	// Code is the exit code or the HTTP status, or zero for a good one.
	Code int
	// Outcome is "failed" or "unknown", or empty to go by Code.
	Outcome string
	// Verify is what the step's verify command says, or empty for the truth.
	Verify string
	// Times is how many calls it answers. Zero is all, until another such mock replaces it.
	Times int
	Real  bool
}

// Row adds a row or, where its label is known, edits it.
type Row struct {
	Label, Base string
	Values      *expr.Expr
	Archive     *bool
	// By is the person who writes.
	By string
}

// Emit is an event from outside.
type Emit struct {
	Topic, ID string
	Data      *expr.Expr
	Headers   map[string]string
	Times     int
}

// Outage stops the runner. During is what happens meanwhile.
type Outage struct {
	For    time.Duration
	During []Action
}

// Assert is a condition that must hold.
type Assert struct {
	Condition *expr.Expr
	Message   string
}

// The functions with which a test looks at what has happened.
const (
	Calls  = "calls"
	Runs   = "runs"
	Rows   = "rows"
	Alerts = "alerts"
)

// Query is a call of one of those functions. In an expression it is a
// reference whose name is the call, as String writes it.
type Query struct{ Function, Of string }

func (q Query) String() string {
	if q.Of == "" {
		return q.Function + "()"
	}
	return q.Function + "(" + strconv.Quote(q.Of) + ")"
}

// ParseQuery undoes String. It returns false for any other name.
func ParseQuery(name string) (Query, bool) {
	function, rest, isCall := strings.Cut(name, "(")
	of, _ := strconv.Unquote(strings.TrimSuffix(rest, ")")) // empty where there is no argument
	return Query{function, of}, isCall
}

// Steps yields the steps of a project's jobs and notifiers, with their addresses.
func Steps(m *schema.Manifest) iter.Seq2[string, *schema.Step] {
	return func(yield func(string, *schema.Step) bool) {
		each := func(owner string, steps []schema.Step) bool {
			for i := range steps {
				if !yield(owner+"."+steps[i].Label, &steps[i]) {
					return false
				}
			}
			return true
		}
		for i := range m.Jobs {
			if !each(m.Jobs[i].Address, m.Jobs[i].Steps) {
				return
			}
		}
		for _, n := range m.Notifiers {
			if !each(schema.NotifierAddress(n.Name), n.Steps) {
				return
			}
		}
	}
}
