package lower

import (
	"errors"
	"fmt"
	"math/big"
	"reflect"
	"strconv"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"ravi/schema/expr"
)

// Reference is the value of base.x, trigger.x, agent.x or notifier.x.
type Reference struct{ Kind, Name string }

var referenceType = cty.CapsuleWithOps("reference", reflect.TypeFor[Reference](), &cty.CapsuleOps{
	RawEquals: func(a, b any) bool { return *a.(*Reference) == *b.(*Reference) },
})

// Value returns the reference as a plan-time value.
func (r Reference) Value() cty.Value { return cty.CapsuleVal(referenceType, &r) }

// AsReference returns the reference that v is, if it is one.
func AsReference(v cty.Value) (Reference, bool) {
	if v.IsNull() || v.Type() != referenceType {
		return Reference{}, false
	}
	return *v.EncapsulatedValue().(*Reference), true
}

// AsText returns the text of a string, a number or a bool.
func AsText(v cty.Value) (string, bool) {
	switch {
	case v.IsNull():
	case v.Type() == cty.String:
		return v.AsString(), true
	case v.Type() == cty.Bool:
		return strconv.FormatBool(v.True()), true
	case v.Type() == cty.Number:
		number := v.AsBigFloat()
		if whole, accuracy := number.Int64(); accuracy == big.Exact {
			return strconv.FormatInt(whole, 10), true
		}
		return number.Text('f', -1), !number.IsInf()
	}
	return "", false
}

// IsList reports whether v is a list, a tuple or a set.
func IsList(v cty.Value) bool { return !v.IsNull() && v.CanIterateElements() && !IsObject(v) }

// IsObject reports whether v is an object or a map.
func IsObject(v cty.Value) bool {
	return !v.IsNull() && (v.Type().IsObjectType() || v.Type().IsMapType())
}

// Describe names the kind of a value, for a message.
func Describe(v cty.Value) string {
	if reference, ok := AsReference(v); ok {
		return "a reference to " + reference.Kind + " " + strconv.Quote(reference.Name)
	}
	switch {
	case v.IsNull():
		return "null"
	case IsList(v):
		return "a list"
	case IsObject(v):
		return "an object"
	case v.Type() == cty.Number:
		return "a number"
	case v.Type() == cty.Bool:
		return "a bool"
	}
	return "text"
}

func (l *Lowerer) json(v cty.Value, at hcl.Range) (expr.Value, bool) {
	value, err := toJSON(v)
	if err != nil {
		l.failure(at, err.Error(), "")
	}
	return value, err == nil
}

// toJSON returns a plan-time value as a run-time one, with its keys sorted.
func toJSON(v cty.Value) (expr.Value, error) {
	switch {
	case v.IsNull():
		return expr.Null(), nil
	case v.Type() == cty.String:
		return expr.Text(v.AsString()), nil
	case v.Type().IsPrimitiveType():
		written, finite := AsText(v)
		if !finite {
			return expr.Value{}, errors.New("this number is infinite")
		}
		return expr.Raw(written), nil
	case v.CanIterateElements():
		return collectionToJSON(v)
	}
	return expr.Value{}, fmt.Errorf("%s cannot be used as data", Describe(v))
}

func collectionToJSON(v cty.Value) (expr.Value, error) {
	var items []expr.Value
	var members []expr.Member
	keyed := IsObject(v)
	for key, element := range v.Elements() {
		value, err := toJSON(element)
		switch {
		case err != nil:
			return value, err
		case keyed:
			members = append(members, expr.Member{Key: key.AsString(), Value: value})
		default:
			items = append(items, value)
		}
	}
	if keyed {
		return expr.Object(members...), nil
	}
	return expr.List(items...), nil
}

// fromJSON returns a run-time value as a plan-time one.
func fromJSON(v expr.Value) cty.Value {
	switch v.Kind() {
	case expr.KindString:
		return cty.StringVal(v.String())
	case expr.KindBool:
		return cty.BoolVal(v.Raw() == "true")
	case expr.KindNumber:
		number, err := cty.ParseNumberVal(v.Raw())
		if err != nil {
			return cty.PositiveInfinity
		}
		return number
	case expr.KindList:
		var items []cty.Value
		for item := range v.Items() {
			items = append(items, fromJSON(item))
		}
		return cty.TupleVal(items)
	case expr.KindObject:
		members := map[string]cty.Value{}
		for key, member := range v.Members() {
			members[cty.NormalizeString(key)] = fromJSON(member)
		}
		return cty.ObjectVal(members)
	}
	return cty.NullVal(cty.DynamicPseudoType)
}

// Items returns the elements of a list whose length is known at plan time.
func Items(e *expr.Expr) ([]*expr.Expr, bool) {
	if e.Op == expr.OpList {
		return e.Args, true
	}
	value, constant := e.Constant()
	if !constant || value.Kind() != expr.KindList {
		return nil, false
	}
	var items []*expr.Expr
	for item := range value.Items() {
		items = append(items, expr.Literal(item))
	}
	return items, true
}

// Members returns the members of an object whose keys are known at plan time.
func Members(e *expr.Expr) (map[string]*expr.Expr, bool) {
	members := map[string]*expr.Expr{}
	if value, constant := e.Constant(); constant && value.Kind() == expr.KindObject {
		for key, member := range value.Members() {
			members[key] = expr.Literal(member)
		}
		return members, true
	}
	if e.Op != expr.OpObject {
		return nil, false
	}
	for i := 0; i < len(e.Args); i += 2 {
		key, constant := e.Args[i].Constant()
		if !constant {
			return nil, false
		}
		members[key.String()] = e.Args[i+1]
	}
	return members, true
}

// LiteralText returns the content of a node that is a literal string.
func LiteralText(e *expr.Expr) (string, bool) {
	value, constant := e.Constant()
	if !constant || value.Kind() != expr.KindString {
		return "", false
	}
	return value.String(), true
}

// termOf turns a literal back into a plan-time value.
func termOf(e *expr.Expr) Term {
	if value, constant := e.Constant(); constant {
		return Term{Value: fromJSON(value)}
	}
	return Term{Node: e}
}
