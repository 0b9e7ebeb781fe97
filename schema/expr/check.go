package expr

import (
	"errors"
	"fmt"
	"math"
	"slices"
)

// deepest bounds the nesting of an expression, which is walked by recursion.
const deepest = 1000

// Check refuses a form that no compiler would have made, such as one that came
// over the network, so that evaluating it can trust its shape.
func (e *Expr) Check() error {
	if e == nil {
		return nil
	}
	return e.check(deepest)
}

func (e *Expr) check(depth int) error {
	least, most, err := e.operands()
	switch count := len(e.Args); {
	case err != nil:
		return err
	case depth == 0:
		return fmt.Errorf("it nests deeper than %d", deepest)
	case count < least || count > most || slices.Contains(e.Args, nil):
		return fmt.Errorf("%s %s cannot have %d operands", e.Op, e.Name, count)
	}
	for _, arg := range e.Args {
		if err := arg.check(depth - 1); err != nil {
			return err
		}
	}
	return nil
}

func (e *Expr) operands() (least, most int, err error) {
	switch e.Op {
	case OpLiteral:
		if len(e.Value) == 0 {
			err = errors.New("a literal has no value")
		}
		return 0, 0, err
	case OpRef:
		return 0, 0, nil
	case OpNot, OpNegate, OpEscape, OpPlaceholder:
		return 1, 1, nil
	case OpIndex, OpTextTest, OpEqual, OpNotEqual, OpLess, OpLessEqual, OpGreater, OpGreaterEqual,
		OpAdd, OpSubtract, OpMultiply, OpDivide, OpModulo:
		return 2, 2, nil
	case OpConditional:
		return 3, 3, nil
	case OpAnd, OpOr, OpTemplate, OpList:
		return 0, math.MaxInt, nil
	case OpObject:
		return 0, len(e.Args) &^ 1, nil // an even number
	case OpFor:
		if len(e.Path) != 2 {
			err = errors.New("a for does not name its variables")
		}
		return 3, 4, err
	case OpCall:
		least, most, found := Arity(e.Name)
		if most < 0 {
			most = math.MaxInt
		}
		if found {
			return least, most, nil
		}
	}
	return 0, 0, fmt.Errorf("%s %s is not known", e.Op, e.Name)
}
