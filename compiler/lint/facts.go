package lint

import (
	"strings"

	"ravi/schema/expr"
)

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

// assign records what is known of a path once it is given the value of e.
func (f facts) assign(path string, e *expr.Expr, before facts) {
	switch {
	case e == nil:
	case e.Op == expr.OpObject:
		for i, key := range keysOf(e) {
			f.assign(path+"."+key, e.Args[2*i+1], before)
		}
	case e.Op == expr.OpRef:
		from := pathOf(e)
		for known, value := range before {
			if isWithin(known, from) {
				f.set(path+known[len(from):], value)
			}
		}
	default:
		if value, found := before.value(e); found {
			f.set(path, value)
		}
	}
}

func (f facts) set(path string, value expr.Value) {
	f[path] = value
	for key, member := range value.Members() {
		f.set(path+"."+key, member)
	}
}
