package lint

import (
	"slices"
	"strings"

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

// verdict is what can be said of a condition before it runs.
type verdict int

const (
	never verdict = iota
	maybe
	always
)

// facts holds the values that are known, by the dotted path of a reference.
type facts map[string]expr.Value

// learn adds what must be so of a run-time name, given that a condition held.
func (f facts) learn(condition *expr.Expr, name string) {
	for _, clause := range condition.Conjuncts() {
		if choice, found := choiceOf(clause); found && choice.ref.Name == name && len(choice.values) == 1 {
			f[pathOf(choice.ref)] = choice.values[0]
		}
	}
}

func (f facts) truth(e *expr.Expr) verdict {
	if e == nil {
		return always
	}
	switch e.Op {
	case expr.OpNot:
		return always - f.truth(e.Args[0])
	case expr.OpAnd:
		result := always
		for _, clause := range e.Args {
			result = min(result, f.truth(clause))
		}
		return result
	case expr.OpOr:
		result := never
		for _, clause := range e.Args {
			result = max(result, f.truth(clause))
		}
		return result
	}
	scope, found := f.scopeFor(e)
	if !found {
		return maybe
	}
	switch holds, err := e.Test(scope); {
	case err != nil:
		return maybe
	case holds:
		return always
	}
	return never
}

// value returns what an expression comes to, where the facts settle that.
func (f facts) value(e *expr.Expr) (expr.Value, bool) {
	if value, isConstant := e.Constant(); isConstant {
		return value, true
	}
	scope, found := f.scopeFor(e)
	if !found {
		return expr.Value{}, false
	}
	value, err := e.Eval(scope)
	return value, err == nil
}

// scopeFor returns a scope that holds all that e reads, where all of it is known.
func (f facts) scopeFor(e *expr.Expr) (*expr.Scope, bool) {
	var root expr.Value
	for n := range e.Nodes() {
		if n.Op == expr.OpCall && n.Name == "age" {
			return nil, false
		}
		if n.Op != expr.OpRef {
			continue
		}
		path := pathOf(n)
		value, found := f[path]
		if !found {
			return nil, false
		}
		root = withValue(root, strings.Split(path, "."), value)
	}
	return &expr.Scope{Data: root.Get("data"), Row: root.Get("row"), Topic: root.Get("topic")}, true
}

func withValue(object expr.Value, path []string, value expr.Value) expr.Value {
	if len(path) == 0 {
		return value
	}
	members := []expr.Member{{Key: path[0], Value: withValue(object.Get(path[0]), path[1:], value)}}
	for key, member := range object.Members() {
		if key != path[0] {
			members = append(members, expr.Member{Key: key, Value: member})
		}
	}
	return expr.Object(members...)
}
