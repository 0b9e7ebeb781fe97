package lower

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"ravi/schema/expr"
)

// binding is a loop variable, or the item of a splat.
type binding struct {
	name   string
	symbol *hclsyntax.AnonSymbolExpr
	// value is not set for a variable of a run-time loop.
	value cty.Value
	// isRow says that the loop is over rows.
	isRow bool
}

func (l *Lowerer) bound(match func(binding) bool) (binding, bool) {
	for _, b := range slices.Backward(l.bindings) {
		if match(b) {
			return b, true
		}
	}
	return binding{}, false
}

func (l *Lowerer) named(name string) (binding, bool) {
	return l.bound(func(b binding) bool { return b.name == name })
}

func (l *Lowerer) with(body func(), bindings ...binding) {
	outer := len(l.bindings)
	l.bindings = append(l.bindings, bindings...)
	body()
	l.bindings = l.bindings[:outer]
}

func isRows(e *expr.Expr) bool { return e.Op == expr.OpRef && e.Name == "rows" && len(e.Path) == 0 }

func (l *Lowerer) loop(e *hclsyntax.ForExpr) Term {
	switch over := l.operand(e.CollExpr); {
	case over.Bad():
		return Term{}
	case over.Node != nil:
		return l.runTimeLoop(e, over)
	case !IsList(over.Value) && !IsObject(over.Value):
		return l.wrongType(over, "a list or an object")
	default:
		return l.unroll(e, over.Value)
	}
}

func (l *Lowerer) unroll(e *hclsyntax.ForExpr, over cty.Value) Term {
	outer := l.turns
	defer func() { l.turns = outer }()
	if l.turns *= over.LengthInt(); l.turns > maxNestedTurn {
		return l.tooMuch(e.SrcRange)
	}
	var yielded []operand
	for key, value := range over.Elements() {
		var turn []operand
		var decided bool
		l.with(func() { turn, decided = l.turn(e) }, binding{name: e.KeyVar, value: key}, binding{name: e.ValVar, value: value})
		if !decided {
			return l.runTimeLoop(e, operand{Term{Value: over}, e.CollExpr.Range()})
		}
		if bad, _ := survey(turn); bad {
			return Term{}
		}
		yielded = append(yielded, turn...)
	}
	if e.KeyExpr == nil {
		return l.list(yielded, e.SrcRange)
	}
	return l.pairs(yielded, e.Group, e.SrcRange)
}

// turn returns what one turn of a plan-time loop yields, unless its condition
// is decided only at run time.
func (l *Lowerer) turn(e *hclsyntax.ForExpr) (yielded []operand, decided bool) {
	if e.CondExpr != nil {
		switch test := l.condition(e.CondExpr); {
		case test.Bad():
			return []operand{test}, true
		case test.Node != nil || test.Value.False():
			return nil, test.Node == nil
		}
	}
	if e.KeyExpr == nil {
		return []operand{l.operand(e.ValExpr)}, true
	}
	return []operand{l.key(e.KeyExpr), l.operand(e.ValExpr)}, true
}

func (l *Lowerer) runTimeLoop(e *hclsyntax.ForExpr, over operand) Term {
	if e.Group {
		return l.noGrouping(e.SrcRange)
	}
	for _, name := range []string{e.KeyVar, e.ValVar} {
		if l.Library.runTimeNames[name] {
			return l.mistake(e.SrcRange, fmt.Sprintf("a run-time loop cannot call its variable %q, which is a run-time name", name),
				fmt.Sprintf("Call it %q.", name[:1]))
		}
	}
	args := []operand{over, {Term{Value: cty.True}, e.SrcRange}}
	l.with(func() {
		if e.CondExpr != nil {
			args[1] = l.condition(e.CondExpr)
		}
		args = append(args, l.operand(e.ValExpr))
		if e.KeyExpr != nil {
			args = append(args, l.key(e.KeyExpr))
		}
	}, binding{name: e.KeyVar}, binding{name: e.ValVar, isRow: over.Node != nil && isRows(over.Node)})
	t := l.build(expr.OpFor, "", args, e.SrcRange)
	if t.Node != nil {
		t.Node.Path = []string{e.KeyVar, e.ValVar}
	}
	return t
}

// splat lowers list[*].path, which is a loop.
func (l *Lowerer) splat(e *hclsyntax.SplatExpr) Term {
	over := l.operand(e.Source)
	if over.Node != nil {
		return l.runTimeSplat(e, over)
	}
	if over.Bad() {
		return Term{}
	}
	items, isList := itemsOf(over)
	if !isList && !over.Value.IsNull() {
		items = []operand{over}
	}
	for i, item := range items {
		l.with(func() { items[i] = l.operand(e.Each) }, binding{symbol: e.Item, value: item.Value})
		if items[i].Bad() {
			return Term{}
		}
	}
	return l.list(items, e.SrcRange)
}

func (l *Lowerer) runTimeSplat(e *hclsyntax.SplatExpr, over operand) Term {
	name := "item"
	for n := 2; ; n++ {
		if _, taken := l.named(name); !taken {
			break
		}
		name = "item" + strconv.Itoa(n)
	}
	var each operand
	l.with(func() { each = l.operand(e.Each) }, binding{name: name, symbol: e.Item, isRow: isRows(over.Node)})
	t := l.build(expr.OpFor, "", []operand{over, {Term{Value: cty.True}, e.SrcRange}, each}, e.SrcRange)
	if t.Node != nil {
		t.Node.Path = []string{"", name}
	}
	return t
}
