package lower

import (
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"ravi/schema/expr"
)

func (l *Lowerer) list(items []operand, at hcl.Range) Term {
	if _, known := survey(items); known {
		return Term{Value: cty.TupleVal(values(items))}
	}
	return l.build(expr.OpList, "", items, at)
}

func (l *Lowerer) objectCons(e *hclsyntax.ObjectConsExpr) Term {
	pairs := make([]operand, 0, 2*len(e.Items))
	for _, item := range e.Items {
		pairs = append(pairs, l.key(item.KeyExpr), l.operand(item.ValueExpr))
	}
	return l.pairs(pairs, false, e.SrcRange)
}

func (l *Lowerer) key(e hclsyntax.Expression) operand {
	o := l.operand(e)
	if o.Known() && (o.Value.IsNull() || o.Value.Type() != cty.String) {
		if !l.weigh(o.Value, o.at) {
			return operand{}
		}
		if text, isText := AsText(o.Value); isText {
			o.Value = cty.StringVal(text)
		} else {
			o.Term = l.wrongType(o, "text, to be a key")
		}
	}
	return o
}

// pairs makes an object of keys and values in turn. With group, the values of
// each key form a list.
func (l *Lowerer) pairs(pairs []operand, group bool, at hcl.Range) Term {
	if bad, _ := survey(pairs); bad {
		return Term{}
	}
	members := make(map[string]operand, len(pairs)/2)
	groups := map[string][]operand{}
	for pair := range slices.Chunk(pairs, 2) {
		if !pair[0].Known() {
			if group {
				return l.noGrouping(at)
			}
			return l.build(expr.OpObject, "", pairs, at)
		}
		key := pair[0].Value.AsString()
		if group {
			groups[key] = append(groups[key], pair[1])
		} else if _, taken := members[key]; taken {
			return l.failure(pair[0].at, fmt.Sprintf("the key %q is given twice", key), "Keep one of them.")
		}
		members[key] = pair[1]
	}
	for key, items := range groups {
		members[key] = operand{l.list(items, at), at}
	}
	return l.object(members, at)
}

func (l *Lowerer) noGrouping(at hcl.Range) Term {
	return l.mistake(at, "grouping with ... works only on keys that are known at plan time", "Group in a script.")
}

// object sorts its members, so that the order in which they are written changes no plan.
func (l *Lowerer) object(members map[string]operand, at hcl.Range) Term {
	known := make(map[string]cty.Value, len(members))
	for key, member := range members {
		if member.Known() {
			known[key] = member.Value
		}
	}
	if len(known) == len(members) {
		return Term{Value: cty.ObjectVal(known)}
	}
	pairs := make([]operand, 0, 2*len(members))
	for _, key := range slices.Sorted(maps.Keys(members)) {
		pairs = append(pairs, operand{Term{Node: expr.TextLiteral(key)}, at}, members[key])
	}
	return l.build(expr.OpObject, "", pairs, at)
}

// itemsOf returns the elements of a list whose length is known.
func itemsOf(o operand) (items []operand, shaped bool) {
	switch {
	case o.Known() && IsList(o.Value):
		for _, item := range o.Value.Elements() {
			items = append(items, operand{Term{Value: item}, o.at})
		}
		return items, true
	case o.Node != nil && o.Node.Op == expr.OpList:
		for _, arg := range o.Node.Args {
			items = append(items, operand{termOf(arg), o.at})
		}
		return items, true
	}
	return nil, false
}

// concat joins lists whose lengths are all known.
func (l *Lowerer) concat(args []operand, at hcl.Range) (t Term, shaped bool) {
	var all []operand
	for _, arg := range args {
		items, shaped := itemsOf(arg)
		if !shaped {
			return Term{}, false
		}
		if !l.charge(len(items), at) {
			return Term{}, true
		}
		all = append(all, items...)
	}
	return l.list(all, at), true
}

// merge joins objects whose keys are all known.
func (l *Lowerer) merge(args []operand, at hcl.Range) (t Term, shaped bool) {
	all := map[string]operand{}
	for _, arg := range args {
		switch {
		case arg.Node != nil:
			members, shaped := Members(arg.Node)
			if !shaped {
				return Term{}, false
			}
			for key, member := range members {
				all[key] = operand{termOf(member), arg.at}
			}
		case IsObject(arg.Value):
			for key, member := range arg.Value.Elements() {
				all[key.AsString()] = operand{Term{Value: member}, arg.at}
			}
		case !arg.Value.IsNull():
			return Term{}, false
		}
	}
	if !l.charge(len(all), at) {
		return Term{}, true
	}
	return l.object(all, at), true
}
