package lint

import (
	"slices"

	"ravi/schema/expr"
)

// choice is a clause that holds only when a reference has one of some values.
type choice struct {
	ref    *expr.Expr
	values []expr.Value
	// asText says that the reference is compared as text, as a daemon filter does.
	asText bool
}

// comparisonOf reads a clause with a reference on one side and a constant on
// the other, as if the reference stood on the left.
func comparisonOf(e *expr.Expr) (ref *expr.Expr, op expr.Op, value expr.Value, found bool) {
	op = e.Op
	if op == expr.OpTextTest {
		op = expr.Op(e.Name)
	}
	mirrored := op
	switch op {
	case expr.OpEqual, expr.OpNotEqual:
	case expr.OpLess, expr.OpLessEqual:
		mirrored = ">" + op[1:]
	case expr.OpGreater, expr.OpGreaterEqual:
		mirrored = "<" + op[1:]
	default:
		return nil, "", value, false
	}
	if value, found = e.Args[1].Constant(); found {
		return e.Args[0], op, value, e.Args[0].Op == expr.OpRef
	}
	value, found = e.Args[0].Constant()
	return e.Args[1], mirrored, value, found && e.Args[1].Op == expr.OpRef
}

func choiceOf(e *expr.Expr) (choice, bool) {
	switch {
	case e.Op == expr.OpRef:
		return choice{ref: e, values: []expr.Value{expr.Bool(true)}}, true
	case e.Op == expr.OpOr:
		return eitherOf(e.Args)
	case e.Op == expr.OpCall && e.Name == "contains":
		list, found := e.Args[0].Constant()
		if !found || list.Kind() != expr.KindList || e.Args[1].Op != expr.OpRef {
			return choice{}, false
		}
		values := slices.Collect(list.Items())
		return choice{ref: e.Args[1], values: values}, len(values) > 0
	}
	ref, op, value, found := comparisonOf(e)
	if !found || op != expr.OpEqual {
		return choice{}, false
	}
	return choice{ref, []expr.Value{value}, e.Op == expr.OpTextTest}, true
}

func eitherOf(clauses []*expr.Expr) (choice, bool) {
	either, found := choiceOf(clauses[0])
	for _, clause := range clauses[1:] {
		next, alsoFound := choiceOf(clause)
		if !found || !alsoFound || !sameRef(either.ref, next.ref) || either.asText != next.asText {
			return choice{}, false
		}
		either.values = append(either.values, next.values...)
	}
	return either, true
}

func sameRef(a, b *expr.Expr) bool { return a.Name == b.Name && slices.Equal(a.Path, b.Path) }
