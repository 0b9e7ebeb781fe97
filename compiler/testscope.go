package compiler

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"ravi/compiler/language"
	"ravi/compiler/lower"
	"ravi/schema"
	"ravi/schema/scenario"
	"ravi/schema/suggest"
)

// testReader compiles the blocks of one test. It is the lower.Scope of their expressions.
type testReader struct {
	*unit
	// rows has the bases of the rows that have been added so far, by label.
	rows map[string]*schema.Base
}

func newTestReader(c *compilation) *testReader {
	t := &testReader{unit: c.newUnit(), rows: map[string]*schema.Base{}}
	t.lowerer.Scope = t
	return t
}

// CheckRef implements lower.Scope.
func (t *testReader) CheckRef(root string, path []string) *lower.Problem {
	if query, isQuery := scenario.ParseQuery(root); isQuery {
		if query.Function == scenario.Rows && len(path) > 1 {
			t.base = t.bases[query.Of]
			return t.checkRowPath(path[1:])
		}
		return nil
	}
	switch {
	case root != "row" && root != "now" && root != "today":
		return problem(fmt.Sprintf("there is no name %q in a test", root), "A test reads row.LABEL, now, today, calls(), runs(), rows() and alerts().")
	case !t.attribute.RunTime():
		return t.neededEarlier(root)
	case root != "row" || len(path) == 0:
		return nil
	}
	var isAdded bool
	if t.base, isAdded = t.rows[path[0]]; !isAdded {
		return problem(fmt.Sprintf("there is no earlier row %q", path[0]), oneOf(path[0], slices.Sorted(maps.Keys(t.rows))))
	}
	return t.checkRowPath(path[1:])
}

func (t *testReader) neededEarlier(name string) *lower.Problem {
	return problem(fmt.Sprintf("%s is known only as the test runs, and %s is needed before", name, t.attribute.Name), "Use text, a variable or a local.")
}

// IsQuery implements lower.Querier.
func (t *testReader) IsQuery(function string) bool {
	return slices.Contains(language.TestFunctions(), function)
}

// Query implements lower.Querier.
func (t *testReader) Query(function string, args []cty.Value) (string, *lower.Problem) {
	query := scenario.Query{Function: function}
	switch {
	case !t.attribute.RunTime():
		return "", t.neededEarlier(function)
	case function == scenario.Alerts && len(args) > 0:
		return "", problem("alerts takes no argument")
	case function == scenario.Alerts:
		return query.String(), nil
	case len(args) != 1:
		return "", problem(fmt.Sprintf("%s takes 1 argument, not %d", function, len(args)))
	}
	query.Of, _ = lower.AsText(args[0])
	if reference, ok := lower.AsReference(args[0]); ok {
		query.Of = reference.Name
	}
	switch function {
	case scenario.Calls:
		_, refusal := t.externalStep(query.Of)
		return query.String(), refusal
	case scenario.Rows:
		query.Of = strings.TrimPrefix(query.Of, schema.BaseAddress(""))
		return query.String(), among("base", query.Of, slices.Sorted(maps.Keys(t.bases)))
	}
	addresses := make([]string, len(t.manifest.Jobs))
	for i := range addresses {
		addresses[i] = t.manifest.Jobs[i].Address
	}
	return query.String(), among("job", query.Of, addresses)
}

func among(kind, name string, names []string) *lower.Problem {
	if slices.Contains(names, name) {
		return nil
	}
	return problem(fmt.Sprintf("there is no %s %q", kind, name), suggest.DidYouMean(name, names), oneOf(name, names))
}

func (t *testReader) externalStep(address string) (*schema.Step, *lower.Problem) {
	var addresses []string
	for at, step := range scenario.Steps(t.manifest) {
		switch {
		case step.External() && at == address:
			return step, nil
		case step.External():
			addresses = append(addresses, at)
		case at == address:
			return nil, problem(fmt.Sprintf("%s is not an external step, so it always runs for real", address), "Look at what it did with rows() or runs().")
		}
	}
	return nil, among("step", address, addresses)
}
