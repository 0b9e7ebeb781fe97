// Package lower evaluates what an HCL expression knows at plan time, and
// compiles the rest to a run-time expression.
package lower

import (
	"fmt"
	"strings"
	"time"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"ravi/compiler/source"
	"ravi/compiler/syntax"
	"ravi/schema/expr"
)

// Problem is why something was refused. One with no Message follows from a
// cause that is reported elsewhere.
type Problem struct{ Message, Fix string }

// Scope gives names their meaning.
type Scope interface {
	// Constant returns root.member, where root is a plan-time name.
	Constant(root, member string) (cty.Value, *Problem)
	// CheckRef judges a path under any other name.
	CheckRef(root string, path []string) *Problem
	// ReadFile reads a file that the source file from names.
	ReadFile(from, name string) ([]byte, error)
	// Zone is the zone in which dates are written.
	Zone() *time.Location
	// Report takes a problem, with its place.
	Report(at hcl.Range, problem Problem)
}

// Term is a lowered expression: a plan-time Value or a run-time Node. With
// neither, it had a problem, and the Scope has heard of it.
type Term struct {
	Value cty.Value
	Node  *expr.Expr
}

// Known reports whether the term is a plan-time value.
func (t Term) Known() bool { return t.Value.Type() != cty.NilType }

// Bad reports whether the expression had a problem.
func (t Term) Bad() bool { return t.Node == nil && !t.Known() }

// Lowerer lowers expressions, one at a time.
type Lowerer struct {
	Library *Library
	Scope   Scope

	nodes    []source.Node
	bindings []binding
	depth    int
	// lenient is above zero inside try and untaken branches, where only mistakes
	// count: what is wrong whatever the values are.
	lenient, mistakes int
	work, turns       int
	stopped           bool
	inTemplateFile    bool
}

// Lower lowers one whole expression.
func (l *Lowerer) Lower(e hclsyntax.Expression) Term {
	l.work, l.turns, l.stopped = 0, 1, false
	t := l.lower(e)
	if t.Known() && !l.weigh(t.Value, e.Range()) || l.stopped {
		t = Term{}
	}
	l.Library.spend(l.work)
	return t
}

// Node returns a term that was written at a place as a run-time expression, or
// nil where it has a problem.
func (l *Lowerer) Node(t Term, at hcl.Range) *expr.Expr {
	if !t.Known() {
		return t.Node
	}
	value, ok := l.json(t.Value, at)
	if !ok {
		return nil
	}
	return l.place(expr.Literal(value), at).Node
}

// MoveNodes appends the places of the nodes that were made since it was last called.
func (l *Lowerer) MoveNodes(into []source.Node) []source.Node {
	into = append(into, l.nodes...)
	l.nodes = l.nodes[:0]
	return into
}

func (l *Lowerer) lower(e hclsyntax.Expression) Term {
	if !l.charge(1, e.Range()) {
		return Term{}
	}
	if l.depth > syntax.MaxDepth {
		return l.stop(e.Range(), syntax.TooDeep, syntax.TooDeepFix)
	}
	l.depth++
	t := l.dispatch(e)
	l.depth--
	return t
}

func (l *Lowerer) dispatch(e hclsyntax.Expression) Term {
	switch e := e.(type) {
	case *hclsyntax.LiteralValueExpr:
		return Term{Value: e.Val}
	case *hclsyntax.TemplateExpr:
		return l.template(e)
	case *hclsyntax.TemplateWrapExpr:
		return l.lower(e.Wrapped)
	case *hclsyntax.TemplateJoinExpr:
		return l.templateLoop(e)
	case *hclsyntax.ParenthesesExpr:
		return l.lower(e.Expression)
	case *hclsyntax.ScopeTraversalExpr, *hclsyntax.RelativeTraversalExpr, *hclsyntax.IndexExpr, *hclsyntax.AnonSymbolExpr:
		return l.path(e)
	case *hclsyntax.FunctionCallExpr:
		return l.call(e)
	case *hclsyntax.UnaryOpExpr:
		return l.operate(operators[e.Op], e.SrcRange, e.Val)
	case *hclsyntax.BinaryOpExpr:
		return l.binary(e)
	case *hclsyntax.ConditionalExpr:
		return l.conditional(e)
	case *hclsyntax.TupleConsExpr:
		return l.list(l.each(e.Exprs), e.SrcRange)
	case *hclsyntax.ObjectConsExpr:
		return l.objectCons(e)
	case *hclsyntax.ObjectConsKeyExpr:
		if keyword := hcl.ExprAsKeyword(e.Wrapped); keyword != "" && !e.ForceNonLiteral {
			return Term{Value: cty.StringVal(keyword)}
		}
		return l.lower(e.Wrapped)
	case *hclsyntax.ForExpr:
		return l.loop(e)
	case *hclsyntax.SplatExpr:
		return l.splat(e)
	}
	return l.mistake(e.Range(), "this form of expression is not supported", "")
}

// operand is a term with its place.
type operand struct {
	Term
	at hcl.Range
}

func (l *Lowerer) operand(e hclsyntax.Expression) operand { return operand{l.lower(e), e.Range()} }

func (l *Lowerer) each(exprs []hclsyntax.Expression) []operand {
	operands := make([]operand, len(exprs))
	for i, e := range exprs {
		operands[i] = l.operand(e)
	}
	return operands
}

// survey reports whether any operand is bad, and whether all are known.
func survey(operands []operand) (bad, known bool) {
	known = true
	for _, o := range operands {
		bad, known = bad || o.Bad(), known && o.Known()
	}
	return bad, known
}

func values(operands []operand) []cty.Value {
	values := make([]cty.Value, len(operands))
	for i, o := range operands {
		values[i] = o.Value
	}
	return values
}

// build makes a run-time node over operands.
func (l *Lowerer) build(op expr.Op, name string, operands []operand, at hcl.Range) Term {
	node := &expr.Expr{Op: op, Name: name}
	for _, o := range operands {
		if o.Known() && !l.weigh(o.Value, o.at) {
			return Term{}
		}
		arg := l.Node(o.Term, o.at)
		if arg == nil {
			return Term{}
		}
		node.Args = append(node.Args, arg)
	}
	return l.place(node, at)
}

// fold evaluates a node of literals with the runner's own evaluator, so that an
// operator or a function cannot give one answer now and another later.
func (l *Lowerer) fold(op expr.Op, name string, operands []operand, at hcl.Range) Term {
	placed := len(l.nodes)
	t := l.build(op, name, operands, at)
	l.nodes = l.nodes[:placed]
	if t.Bad() {
		return t
	}
	value, err := t.Node.Eval(&expr.Scope{Zone: l.Scope.Zone()})
	if err != nil {
		// The error quotes the node, which the finding's place shows as it was written.
		return l.failure(at, strings.TrimPrefix(err.Error(), t.Node.String()+": "), "")
	}
	return l.result(fromJSON(value), at)
}

func (l *Lowerer) result(value cty.Value, at hcl.Range) Term {
	if !l.weigh(value, at) {
		return Term{}
	}
	return Term{Value: value}
}

func (l *Lowerer) place(node *expr.Expr, at hcl.Range) Term {
	l.nodes = append(l.nodes, source.Node{Expr: node, Range: at})
	return Term{Node: node}
}

// mistake reports what is wrong whatever the values are.
func (l *Lowerer) mistake(at hcl.Range, message, fix string) Term {
	l.mistakes++
	l.Scope.Report(at, Problem{message, fix})
	return Term{}
}

// failure reports what went wrong with these values, unless it is caught.
func (l *Lowerer) failure(at hcl.Range, message, fix string) Term {
	if l.lenient == 0 {
		l.Scope.Report(at, Problem{message, fix})
	}
	return Term{}
}

func (l *Lowerer) wrongType(o operand, want string) Term {
	return l.failure(o.at, fmt.Sprintf("this must be %s, not %s", want, Describe(o.Value)), "")
}

// attempt lowers e, and reports only its mistakes. Where ok is true and the
// operand is bad, its evaluation failed.
func (l *Lowerer) attempt(e hclsyntax.Expression) (o operand, ok bool) {
	before := l.mistakes
	l.lenient++
	o = l.operand(e)
	l.lenient--
	return o, l.mistakes == before && !l.stopped
}

// skip checks an expression whose value is not needed.
func (l *Lowerer) skip(e hclsyntax.Expression) bool {
	placed := len(l.nodes)
	_, ok := l.attempt(e)
	l.nodes = l.nodes[:placed]
	return ok
}
