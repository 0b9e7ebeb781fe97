package expr

import "errors"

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
