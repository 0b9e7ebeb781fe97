package lower

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"ravi/schema/expr"
)

var operators = map[*hclsyntax.Operation]expr.Op{
	hclsyntax.OpLogicalNot: expr.OpNot, hclsyntax.OpNegate: expr.OpNegate,
	hclsyntax.OpLogicalAnd: expr.OpAnd, hclsyntax.OpLogicalOr: expr.OpOr,
	hclsyntax.OpEqual: expr.OpEqual, hclsyntax.OpNotEqual: expr.OpNotEqual,
	hclsyntax.OpLessThan: expr.OpLess, hclsyntax.OpLessThanOrEqual: expr.OpLessEqual,
	hclsyntax.OpGreaterThan: expr.OpGreater, hclsyntax.OpGreaterThanOrEqual: expr.OpGreaterEqual,
	hclsyntax.OpAdd: expr.OpAdd, hclsyntax.OpSubtract: expr.OpSubtract,
	hclsyntax.OpMultiply: expr.OpMultiply, hclsyntax.OpDivide: expr.OpDivide, hclsyntax.OpModulo: expr.OpModulo,
}

func (l *Lowerer) binary(e *hclsyntax.BinaryOpExpr) Term {
	op := operators[e.Op]
	if op == expr.OpAnd || op == expr.OpOr {
		return l.logic(op, e)
	}
	return l.operate(op, e.SrcRange, e.LHS, e.RHS)
}

func (l *Lowerer) operate(op expr.Op, at hcl.Range, exprs ...hclsyntax.Expression) Term {
	operands := l.each(exprs)
	if _, known := survey(operands); known {
		return l.fold(op, "", operands, at)
	}
	return l.build(op, "", operands, at)
}

// chain returns the operands of a run of one operator. It loops, since a long
// run is not deep nesting.
func chain(e *hclsyntax.BinaryOpExpr) []hclsyntax.Expression {
	var exprs []hclsyntax.Expression
	for {
		exprs = append(exprs, e.RHS)
		left, isBinary := e.LHS.(*hclsyntax.BinaryOpExpr)
		if !isBinary || left.Op != e.Op {
			exprs = append(exprs, e.LHS)
			slices.Reverse(exprs)
			return exprs
		}
		e = left
	}
}

func (l *Lowerer) logic(op expr.Op, e *hclsyntax.BinaryOpExpr) Term {
	decisive := op == expr.OpOr
	var kept []operand
	ok, decided := true, false
	for _, part := range chain(e) {
		if decided {
			ok = l.skip(part) && ok
			continue
		}
		switch o := l.condition(part); {
		case o.Bad():
			ok = false
		case o.Known() && o.Value.True() != decisive:
		case o.Node != nil && o.Node.Op == op:
			for _, arg := range o.Node.Args {
				if value, _ := arg.Constant(); value != expr.Bool(!decisive) {
					kept = append(kept, operand{Term{Node: arg}, o.at})
				}
			}
		default:
			decided = o.Known() && len(kept) == 0
			kept = append(kept, o)
		}
	}
	neutral := Term{Value: cty.BoolVal(!decisive)}
	switch {
	case !ok:
		return Term{}
	case len(kept) == 0:
		return neutral
	case len(kept) == 1 && (decided || isTest(kept[0].Node)):
		return kept[0].Term
	case len(kept) == 1:
		// The operator stays: it is what reads an absent value as false.
		kept = append(kept, operand{neutral, e.SrcRange})
	}
	return l.build(op, "", kept, e.SrcRange)
}

// isTest reports whether a node gives true or false, and nothing else.
func isTest(e *expr.Expr) bool {
	switch e.Op {
	case expr.OpNot, expr.OpAnd, expr.OpOr, expr.OpEqual, expr.OpNotEqual,
		expr.OpLess, expr.OpLessEqual, expr.OpGreater, expr.OpGreaterEqual:
		return true
	}
	return false
}

func (l *Lowerer) condition(e hclsyntax.Expression) operand {
	o := l.operand(e)
	if o.Known() && (o.Value.IsNull() || o.Value.Type() != cty.Bool) {
		o.Term = l.fold(expr.OpAnd, "", []operand{o, {Term{Value: cty.True}, o.at}}, o.at)
	}
	return o
}

func (l *Lowerer) conditional(e *hclsyntax.ConditionalExpr) Term {
	test := l.condition(e.Condition)
	if test.Node != nil {
		return l.build(expr.OpConditional, "", []operand{test, l.operand(e.TrueResult), l.operand(e.FalseResult)}, e.SrcRange)
	}
	taken, other := e.TrueResult, e.FalseResult
	if test.Bad() {
		l.skip(taken)
		l.skip(other)
		return Term{}
	}
	if test.Value.False() {
		taken, other = other, taken
	}
	if t := l.lower(taken); l.skip(other) {
		return t
	}
	return Term{}
}
