package expr

import "strconv"

// invariant is a value that stays the same while a loop turns. It is read once,
// and gets a table when the loop looks things up in it, so that the loop's time
// does not grow with the square of its input.
type invariant struct {
	value    Value
	byKey    map[string]Value // keys of an object, positions of a list
	itemKeys map[string]bool
}

// invariant returns the value of e if it is a literal or a path in the scope, and
// a loop is running. Otherwise it is nil.
func (ev *evaluator) invariant(e *Expr) *invariant {
	if len(ev.variables) == 0 || e.Op != OpRef && e.Op != OpLiteral {
		return nil
	}
	if _, isVariable := ev.variable(e); isVariable || e.Name == "secret" {
		return nil
	}
	if ev.invariants == nil {
		ev.invariants = map[*Expr]*invariant{}
	}
	if ev.invariants[e] == nil {
		v, isLiteral := e.Constant()
		if !isLiteral {
			v = ev.scope.named(e.Name).Get(e.Path...)
		}
		ev.invariants[e] = &invariant{value: v}
	}
	return ev.invariants[e]
}

func (in *invariant) get(key string) Value {
	if in.byKey == nil {
		in.byKey = map[string]Value{}
		for item := range in.value.Items() {
			in.byKey[strconv.Itoa(len(in.byKey))] = item
		}
		members := in.value.members()
		// The exact keys go in last, to win over those in another Unicode form.
		for _, m := range members {
			in.byKey[Canonical(m.Key)] = m.Value
		}
		for _, m := range members {
			in.byKey[m.Key] = m.Value
		}
	}
	if v, found := in.byKey[key]; found || isASCII(key) {
		return v
	}
	return in.byKey[Canonical(key)]
}

func (in *invariant) contains(v Value) bool {
	if in.itemKeys == nil {
		in.itemKeys = map[string]bool{}
		for item := range in.value.Items() {
			in.itemKeys[item.Key()] = true
		}
	}
	return in.itemKeys[v.Key()]
}
