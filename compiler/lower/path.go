package lower

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"ravi/compiler/syntax"
	"ravi/schema/expr"
	"ravi/schema/suggest"
)

// path lowers a chain of attributes and indexes as a whole, so that a name is
// judged with all of its path.
func (l *Lowerer) path(e hclsyntax.Expression) Term {
	root, keys := l.unchain(e)
	at := e.Range()
	if bad, _ := survey(keys); bad {
		return Term{}
	}
	var t Term
	switch root := root.(type) {
	case *hclsyntax.ScopeTraversalExpr:
		t, keys = l.name(root.Traversal.RootName(), keys, at)
	case *hclsyntax.AnonSymbolExpr:
		b, _ := l.bound(func(b binding) bool { return b.symbol == root })
		t, keys = l.variable(b, keys, at)
	default:
		if t = l.lower(root); t.Node != nil && t.Node.Op == expr.OpRef {
			t, keys = l.name(t.Node.Name, append(keysOf(t.Node, at), keys...), at)
		}
	}
	for i, key := range keys {
		switch {
		case t.Bad():
			return t
		case i > syntax.MaxDepth:
			return l.stop(at, syntax.TooDeep, syntax.TooDeepFix)
		case t.Known() && key.Known():
			t = l.index(t.Value, key)
		default:
			t = l.build(expr.OpIndex, "", []operand{{t, at}, key}, at)
		}
	}
	return t
}

func keysOf(ref *expr.Expr, at hcl.Range) []operand {
	keys := make([]operand, len(ref.Path))
	for i, segment := range ref.Path {
		keys[i] = operand{Term{Value: cty.StringVal(segment)}, at}
	}
	return keys
}

// unchain returns what a chain starts from, and its keys in order.
func (l *Lowerer) unchain(e hclsyntax.Expression) (hclsyntax.Expression, []operand) {
	var keys []operand
	for {
		switch link := e.(type) {
		case *hclsyntax.ParenthesesExpr:
			e = link.Expression
			continue
		case *hclsyntax.IndexExpr:
			e, keys = link.Collection, append(keys, l.operand(link.Key))
			continue
		case *hclsyntax.RelativeTraversalExpr:
			e, keys = link.Source, appendBackward(keys, link.Traversal)
			continue
		case *hclsyntax.ScopeTraversalExpr:
			keys = appendBackward(keys, link.Traversal[1:])
		}
		slices.Reverse(keys)
		return e, keys
	}
}

func appendBackward(keys []operand, traversal hcl.Traversal) []operand {
	keys = slices.Grow(keys, len(traversal))
	for _, step := range slices.Backward(traversal) {
		switch step := step.(type) {
		case hcl.TraverseAttr:
			keys = append(keys, operand{Term{Value: cty.StringVal(step.Name)}, step.SrcRange})
		case hcl.TraverseIndex:
			keys = append(keys, operand{Term{Value: step.Key}, step.SrcRange})
		}
	}
	return keys
}

// name resolves a name with as many keys as belong to it, and returns the rest.
func (l *Lowerer) name(name string, keys []operand, at hcl.Range) (Term, []operand) {
	if b, found := l.named(name); found {
		return l.variable(b, keys, at)
	}
	if l.inTemplateFile {
		return l.mistake(at, fmt.Sprintf("%q is not one of the template's variables", name), "Pass it in the second argument of templatefile."), nil
	}
	path := l.segments(keys)
	if !l.Library.planTimeNames[name] {
		if problem := l.Scope.CheckRef(name, path); problem != nil {
			return l.mistake(at, problem.Message, problem.Fix), nil
		}
		return l.place(expr.Ref(name, path...), at), keys[len(path):]
	}
	if len(path) == 0 {
		return l.mistake(at, fmt.Sprintf("%s needs a name that is known at plan time", name), fmt.Sprintf("Write %s.NAME.", name)), nil
	}
	value, problem := l.Scope.Constant(name, path[0])
	if problem != nil {
		return l.mistake(at, problem.Message, problem.Fix), nil
	}
	return Term{Value: value}, keys[1:]
}

func (l *Lowerer) variable(b binding, keys []operand, at hcl.Range) (Term, []operand) {
	if t := (Term{Value: b.value}); t.Known() {
		return t, keys
	}
	path := l.segments(keys)
	if b.isRow {
		if problem := l.Scope.CheckRef("rows", append([]string{"0"}, path...)); problem != nil {
			return l.mistake(at, problem.Message, problem.Fix), nil
		}
	}
	return l.place(expr.Ref(b.name, path...), at), keys[len(path):]
}

// segments returns the leading keys that can be part of a reference's path.
func (l *Lowerer) segments(keys []operand) []string {
	var path []string
	for _, key := range keys {
		if !key.Known() || !l.weigh(key.Value, key.at) {
			break
		}
		segment, isText := AsText(key.Value)
		if !isText || key.Value.Type() != cty.String && strings.Trim(segment, "0123456789") != "" {
			break
		}
		path = append(path, segment)
	}
	return path
}

func (l *Lowerer) index(collection cty.Value, key operand) Term {
	if !l.weigh(key.Value, key.at) {
		return Term{}
	}
	value, diagnostics := hcl.Index(collection, key.Value, &key.at)
	if !diagnostics.HasErrors() {
		return Term{Value: value}
	}
	name, isText := AsText(key.Value)
	switch {
	case l.lenient > 0:
		return Term{}
	case isText && IsObject(collection):
		// A large map may be asked by as many routines as it has keys.
		const mostToCompare = 200
		var names []string
		if collection.LengthInt() <= mostToCompare {
			names = slices.Collect(maps.Keys(collection.AsValueMap()))
		}
		return l.failure(key.at, fmt.Sprintf("this object has no key %q", name), suggest.DidYouMean(name, names))
	}
	message, fix := syntax.Explain(diagnostics[0])
	return l.failure(key.at, message, fix)
}
