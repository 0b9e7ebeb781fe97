package expr

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Test reports whether e holds. A nil e does. A test on an absent path is false,
// and so is ordering or a function on null.
func (e *Expr) Test(s *Scope) (bool, error) {
	ev := evaluator{scope: s}
	return ev.test(e)
}

func (ev *evaluator) test(e *Expr) (bool, error) {
	if e == nil {
		return true, nil
	}
	wasInTest := ev.inTest
	ev.inTest = true
	holds, err := ev.condition(e)
	ev.inTest = wasInTest
	if err != nil && isMissing(err) {
		return false, nil
	}
	return holds && err == nil, err
}

func (ev *evaluator) condition(e *Expr) (bool, error) {
	switch e.Op {
	case OpNot:
		holds, err := ev.test(e.Args[0])
		return !holds, err
	case OpAnd, OpOr:
		return ev.junction(e.Args, e.Op == OpOr)
	case OpTextTest:
		return textTest(e, ev.scope), ev.spend(nodeWork)
	case OpEqual, OpNotEqual:
		return ev.equality(e)
	case OpLess, OpLessEqual, OpGreater, OpGreaterEqual:
		return ev.ordering(e)
	}
	v, err := ev.evalAs(e, KindBool)
	return v == Bool(true), err
}

// junction is && or ||. One decisive operand settles it wherever it stands, even
// after one that failed, so that an index may look at any of them first.
func (ev *evaluator) junction(operands []*Expr, decisive bool) (bool, error) {
	var failure error
	for _, operand := range operands {
		holds, err := ev.test(operand)
		if err == nil && holds == decisive {
			return decisive, nil
		}
		if errors.Is(err, ErrTooCostly) {
			return false, err
		}
		if failure == nil {
			failure = err
		}
	}
	return !decisive, failure
}

func (ev *evaluator) equality(e *Expr) (bool, error) {
	a, err := ev.eval(e.Args[0])
	if err != nil {
		return false, err
	}
	b, err := ev.eval(e.Args[1])
	return Equal(a, b) == (e.Op == OpEqual), err
}

func (ev *evaluator) ordering(e *Expr) (bool, error) {
	a, err := ev.present(e.Args[0])
	if err != nil {
		return false, err
	}
	b, err := ev.present(e.Args[1])
	if err != nil {
		return false, err
	}
	sign, err := order(a, b, ev.scope.zone())
	switch {
	case err != nil:
		return false, ev.blame(e, err)
	case sign < 0:
		return e.Op == OpLess || e.Op == OpLessEqual, nil
	case sign > 0:
		return e.Op == OpGreater || e.Op == OpGreaterEqual, nil
	}
	return e.Op == OpLessEqual || e.Op == OpGreaterEqual, nil
}

// Why names the clause that keeps e from holding, with the values that it saw.
// It is "" when e holds.
func (e *Expr) Why(s *Scope) string {
	holds, err := e.Test(s)
	switch {
	case err != nil:
		return err.Error()
	case holds:
		return ""
	}
	clause := e
	for _, conjunct := range e.Conjuncts() {
		if holds, err := conjunct.Test(s); !holds && err == nil {
			clause = conjunct
			break
		}
	}
	text, isFilter := clause.FilterText()
	if !isFilter {
		text = clause.String()
	}
	seen := clause.valuesSeen(s)
	switch {
	case len(seen) == 0:
		return text + " is false"
	case clause.Op == OpRef:
		return seen[0]
	}
	return text + " is false: " + strings.Join(seen, ", ")
}

// valuesSeen describes each path that e reads from the scope.
func (e *Expr) valuesSeen(s *Scope) []string {
	var seen []string
	hidden := []string{"secret"}
	daemonRefs := map[*Expr]bool{}
	for node := range e.Nodes() {
		switch {
		case node.Op == OpFor:
			hidden = append(hidden, node.Path...)
		case node.Op == OpTextTest:
			daemonRefs[node.Args[0]] = true
		case node.Op == OpRef && !slices.Contains(hidden, node.Name):
			v := s.named(node.Name).Get(node.Path...)
			if daemonRefs[node] {
				v = s.named(node.Name).daemonGet(node.Path...)
			}
			if line := fmt.Sprintf("%s is %s", node, briefWithLength(v)); !slices.Contains(seen, line) {
				seen = append(seen, line)
			}
		}
	}
	return seen
}

// briefWithLength also counts the items of a list that is too long to show whole.
func briefWithLength(v Value) string {
	if brief := v.Brief(); v.Kind() != KindList || strings.HasSuffix(brief, "]") {
		return brief
	}
	return fmt.Sprintf("a list of %d: %s", v.countItems(), v.Brief())
}
