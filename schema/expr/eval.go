package expr

import (
	"errors"
	"fmt"
	"slices"
)

// AbsentError says that an expression needed a path that has no value.
type AbsentError struct{ Path string }

func (e *AbsentError) Error() string { return e.Path + " is absent" }

// IsAbsent reports whether err is an *AbsentError.
func IsAbsent(err error) bool {
	_, isAbsent := errors.AsType[*AbsentError](err)
	return isAbsent
}

// Tests meet absent and null values all the time, so inside the evaluator these
// are bare signals; the words are made only when one gets out.
var (
	errAbsent = errors.New("absent")
	errNull   = errors.New("null")
)

func isMissing(err error) bool { return errors.Is(err, errAbsent) || errors.Is(err, errNull) }

// Eval returns the value of e, which is never absent: that is an *AbsentError.
// A nil e is null.
func (e *Expr) Eval(s *Scope) (Value, error) {
	if e == nil {
		return Null(), nil
	}
	ev := evaluator{scope: s}
	v, err := ev.eval(e)
	switch {
	case err == nil:
		return v, nil
	case errors.Is(err, errAbsent):
		return Value{}, &AbsentError{Path: ev.missing.String()}
	case errors.Is(err, errNull):
		return Value{}, fmt.Errorf("%s is null: give it a fallback with coalesce()", ev.missing)
	}
	return Value{}, err
}

// evaluator is the state of one evaluation.
type evaluator struct {
	scope      *Scope
	variables  []Member // of the enclosing for expressions, the innermost last
	invariants map[*Expr]*invariant
	missing    *Expr // what the last errAbsent or errNull was about
	inTest     bool
	readSecret bool
	turns      int   // of all loops so far
	work       int   // under a Limit, so far
	paidFor    *Expr // the node that metered has charged for, and is about to evaluate
}

func (ev *evaluator) eval(e *Expr) (Value, error) {
	if ev.scope.Limit != nil && ev.paidFor != e {
		return ev.metered(e)
	}
	switch e.Op {
	case OpLiteral:
		return e.value(), nil
	case OpRef:
		return ev.ref(e)
	case OpIndex:
		return ev.index(e)
	case OpCall:
		return ev.call(e)
	case OpNot, OpAnd, OpOr, OpTextTest, OpEqual, OpNotEqual, OpLess, OpLessEqual, OpGreater, OpGreaterEqual:
		holds, err := ev.test(e)
		return Bool(holds), err
	case OpNegate, OpAdd, OpSubtract, OpMultiply, OpDivide, OpModulo:
		return ev.arithmetic(e)
	case OpConditional:
		return ev.conditional(e)
	case OpTemplate:
		return ev.template(e)
	case OpPlaceholder:
		return ev.placeholder(e)
	case OpEscape:
		return ev.escape(e)
	case OpList:
		return ev.list(e)
	case OpObject:
		return ev.object(e)
	case OpFor:
		return ev.loop(e)
	}
	return Value{}, fmt.Errorf("unknown operation %q", e.Op)
}

func (ev *evaluator) signal(about *Expr, signal error) (Value, error) {
	ev.missing = about
	return Value{}, signal
}

func (ev *evaluator) found(e *Expr, v Value) (Value, error) {
	if !v.Exists() {
		return ev.signal(e, errAbsent)
	}
	return v, nil
}

// blame names the expression in which err arose. Causes quote values, so the
// cause is left out where one may be a secret.
func (ev *evaluator) blame(e *Expr, err error) error {
	if err == nil {
		return nil
	}
	if ev.readSecret && (e.Reads("secret") || len(ev.variables) > 0) {
		err = errors.New("it cannot use the value of the secret")
	}
	return fmt.Errorf("%s: %w", clip(e.String(), 2*briefUnits), err)
}

// present evaluates what must not be null.
func (ev *evaluator) present(e *Expr) (Value, error) {
	v, err := ev.eval(e)
	if err == nil && v.Kind() == KindNull {
		return ev.signal(e, errNull)
	}
	return v, err
}

// evalAs evaluates what must be of one kind, or convert to it.
func (ev *evaluator) evalAs(e *Expr, kind Kind) (Value, error) {
	v, err := ev.present(e)
	if err != nil {
		return Value{}, err
	}
	return ev.convert(e, v, kind)
}

func (ev *evaluator) convert(e *Expr, v Value, kind Kind) (Value, error) {
	converted, ok := v.as(kind)
	if !ok {
		return Value{}, ev.blame(e, wrongKind(v, kind))
	}
	return converted, nil
}

func wrongKind(v Value, want Kind) error {
	if want == KindString && v.Kind() > KindString {
		return fmt.Errorf("%s is %s, not text: use jsonencode() or join()", v.Brief(), v.Kind())
	}
	return fmt.Errorf("%s is not %s", v.Brief(), want)
}

// variable returns the value of the loop variable that a reference starts from.
func (ev *evaluator) variable(ref *Expr) (Value, bool) {
	for _, variable := range slices.Backward(ev.variables) {
		if ref.Op == OpRef && variable.Key == ref.Name {
			return variable.Value, true
		}
	}
	return Value{}, false
}

func (ev *evaluator) ref(e *Expr) (Value, error) {
	if v, isVariable := ev.variable(e); isVariable {
		return ev.found(e, v.Get(e.Path...))
	}
	if in := ev.invariant(e); in != nil {
		return ev.found(e, in.value)
	}
	if e.Name == "secret" {
		return ev.secret(e)
	}
	return ev.found(e, ev.scope.at(e.Name, e.Path))
}

func (ev *evaluator) secret(e *Expr) (Value, error) {
	if ev.scope.Secret == nil || len(e.Path) != 1 {
		return Value{}, fmt.Errorf("%s cannot be read here", e)
	}
	ev.readSecret = true
	text, err := ev.scope.Secret(e.Path[0])
	return Text(text), err
}

func (ev *evaluator) index(e *Expr) (Value, error) {
	collection, err := ev.eval(e.Args[0])
	if err != nil {
		return Value{}, err
	}
	key, err := ev.evalAs(e.Args[1], KindString)
	if err != nil {
		return Value{}, err
	}
	if in := ev.invariant(e.Args[0]); in != nil {
		return ev.found(e, in.get(key.String()))
	}
	return ev.found(e, collection.Get(key.String()))
}

func (ev *evaluator) arithmetic(e *Expr) (Value, error) {
	op, operands := e.Op, [2]Value{Int(0), Int(0)}
	if op == OpNegate {
		op = OpSubtract
	}
	for i, arg := range e.Args {
		number, err := ev.evalAs(arg, KindNumber)
		if err != nil {
			return Value{}, err
		}
		operands[len(operands)-len(e.Args)+i] = number
	}
	v, err := calculate(op, operands[0], operands[1])
	return v, ev.blame(e, err)
}

func (ev *evaluator) conditional(e *Expr) (Value, error) {
	holds, err := ev.test(e.Args[0])
	switch {
	case err != nil:
		return Value{}, err
	case holds:
		return ev.eval(e.Args[1])
	}
	return ev.eval(e.Args[2])
}
