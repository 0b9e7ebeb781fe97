package compiler

import (
	"cmp"
	"fmt"
	"strconv"
	"time"

	"github.com/hashicorp/hcl/v2"

	"ravi/compiler/lower"
	"ravi/compiler/source"
	"ravi/internal/phrase"
	"ravi/schema"
	"ravi/schema/suggest"
)

// unit is the work of one goroutine: a routine, or all that is not one. It is
// the lower.Scope of its expressions.
type unit struct {
	*compilation
	lowerer lower.Lowerer
	scope

	// problems counts the findings, and the uses of things that have one.
	problems   int
	findings   []source.Finding
	places     []place
	routine    *schema.Routine
	jobs       []schema.Job
	brokenJobs []string
}

type place struct {
	address string
	block   *source.Block
}

func (c *compilation) newUnit() *unit {
	u := &unit{compilation: c}
	u.lowerer = lower.Lowerer{Library: c.library, Scope: u}
	u.zone = c.defaults.zone
	return u
}

// fail records a problem. With no message, its cause is reported elsewhere.
func (u *unit) fail(at hcl.Range, message, fix string) {
	u.problems++
	if message != "" {
		finding := source.Error(at, message, fix)
		finding.Address = u.address
		u.findings = append(u.findings, finding)
	}
}

// Report implements lower.Scope.
func (u *unit) Report(at hcl.Range, problem lower.Problem) { u.fail(at, problem.Message, problem.Fix) }

// ReadFile implements lower.Scope.
func (u *unit) ReadFile(from, name string) ([]byte, error) { return u.files.text(from, name) }

// Zone implements lower.Scope.
func (u *unit) Zone() *time.Location { return u.zone }

// oneOf advises on a wrong name: the nearest right one or, where there are few, all.
func oneOf(given string, names []string) string {
	const few = 12
	if advice := suggest.DidYouMean(given, names); advice != "" || len(names) == 0 || len(names) > few {
		return advice
	}
	quoted := make([]string, len(names))
	for i, name := range names {
		quoted[i] = strconv.Quote(name)
	}
	return "Use " + phrase.Or(quoted) + "."
}

func lineOf(at hcl.Range) string { return fmt.Sprintf("%s:%d", at.Filename, at.Start.Line) }

// unless returns the zero value in place of the default.
func unless[T comparable](value, byDefault T) T {
	if value == byDefault {
		var zero T
		return zero
	}
	return value
}

// problem takes the first of its fixes that is not empty.
func problem(message string, fixes ...string) *lower.Problem {
	return &lower.Problem{Message: message, Fix: cmp.Or(fixes...)}
}
