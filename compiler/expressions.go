package compiler

import (
	"fmt"
	"slices"

	"github.com/hashicorp/hcl/v2"

	"ravi/compiler/lower"
	"ravi/compiler/source"
	"ravi/schema"
	"ravi/schema/expr"
)

// expr returns a run-time attribute, or nil.
func (r *reader) expr(name string) *expr.Expr {
	t, _ := r.term(name)
	if !t.Known() {
		return t.Node
	}
	node := r.lowerer.Node(t, r.at(name))
	r.place.Nodes = r.lowerer.MoveNodes(r.place.Nodes)
	return node
}

// nodeAt returns the place of a node within an attribute.
func (r *reader) nodeAt(name string, e *expr.Expr) hcl.Range {
	if i := slices.IndexFunc(r.place.Nodes, func(n source.Node) bool { return n.Expr == e }); i >= 0 {
		return r.place.Nodes[i].Range
	}
	return r.at(name)
}

// kindOf returns the kind of an expression's value, where its form shows it.
func kindOf(e *expr.Expr) expr.Kind {
	switch e.Op {
	case expr.OpTemplate:
		return expr.KindString
	case expr.OpList:
		return expr.KindList
	case expr.OpObject:
		return expr.KindObject
	case expr.OpAdd, expr.OpSubtract, expr.OpMultiply, expr.OpDivide, expr.OpModulo, expr.OpNegate:
		return expr.KindNumber
	}
	value, _ := e.Constant()
	return value.Kind()
}

// condition returns a test, or nil for one that always gives its default.
func (r *reader) condition(name string, byDefault bool) *expr.Expr {
	e := r.expr(name)
	if e == nil {
		return nil
	}
	if kind := kindOf(e); kind != expr.KindAbsent && kind != expr.KindBool {
		r.refuse(name, fmt.Sprintf("%s must be a condition, not %s", name, kind), `Write a test, with no quotes around it: a == "b".`)
		return nil
	}
	if value, constant := e.Constant(); constant && value.Raw() == expr.Bool(byDefault).Raw() {
		return nil
	}
	return e
}

// textual returns an expression that is used as text.
func (r *reader) textual(name string) *expr.Expr {
	e := r.expr(name)
	if e == nil {
		return nil
	}
	if kind := kindOf(e); kind == expr.KindList || kind == expr.KindObject {
		r.refuse(name, fmt.Sprintf("%s must be text, not %s", name, kind), "")
		return nil
	}
	return asText(e)
}

// asText writes a literal number or bool as text.
func asText(e *expr.Expr) *expr.Expr {
	if value, _ := e.Constant(); value.Kind() == expr.KindNumber || value.Kind() == expr.KindBool {
		return expr.TextLiteral(value.String())
	}
	return e
}

// arguments returns a list of arguments for a program.
func (r *reader) arguments(name string) []*expr.Expr {
	e := r.expr(name)
	if e == nil {
		return nil
	}
	items, shaped := lower.Items(e)
	if !shaped {
		r.refuse(name, name+" must be a list whose length is known at plan time", `Write it as ["a", data.b]. Pass a list of any length through stdin.`)
		return nil
	}
	for i, item := range items {
		if value, constant := item.Constant(); constant && (value.Kind() == expr.KindNull || value.Kind() == expr.KindList) {
			r.fail(r.itemAt(name, i), fmt.Sprintf("an argument cannot be %s", value.Kind()), "Join lists with concat, and drop nulls with compact.")
			return nil
		}
		items[i] = asText(item)
	}
	return items
}

// members returns an object whose keys are known at plan time.
func (r *reader) members(name string) schema.Exprs {
	e := r.expr(name)
	if e == nil {
		return nil
	}
	members, shaped := lower.Members(e)
	if !shaped {
		r.refuse(name, name+" must be an object whose keys are known at plan time", "Write it as { key = value }.")
	}
	if len(members) == 0 {
		return nil
	}
	return members
}

// settings returns named values, less those that are null.
func (r *reader) settings(name string, isName func(string) bool) schema.Exprs {
	members := r.members(name)
	for key, member := range members {
		if !isName(key) {
			r.fail(r.memberAt(name, key), fmt.Sprintf("%q cannot be a name in %s", key, name), "")
		}
		if members[key] = asText(member); kindOf(member) == expr.KindNull {
			delete(members, key)
		}
	}
	if len(members) == 0 {
		return nil
	}
	return members
}

func (r *reader) environment() schema.Exprs { return r.settings("env", environmentName.MatchString) }
