// Package expr is the run-time expression language: its compiled form, its
// evaluator over raw JSON, and the Ravi daemon's filter and template syntax.
package expr

import (
	"cmp"
	"encoding/json"
	"iter"
	"unsafe"
)

// Op is the kind of an expression node.
type Op string

// The kinds of node, with the fields that each uses.
const (
	OpLiteral Op = "literal" // Value
	// OpRef reads Path under the run-time name or loop variable Name. A segment
	// of digits indexes a list, or is a key of an object.
	OpRef   Op = "ref"
	OpIndex Op = "index" // Args[0][Args[1]]
	OpCall  Op = "call"  // Name(Args...)

	OpNot    Op = "!"
	OpNegate Op = "negate"
	OpAnd    Op = "&&" // two or more Args
	OpOr     Op = "||" // two or more Args

	OpEqual        Op = "=="
	OpNotEqual     Op = "!="
	OpLess         Op = "<"
	OpLessEqual    Op = "<="
	OpGreater      Op = ">"
	OpGreaterEqual Op = ">="
	OpAdd          Op = "+"
	OpSubtract     Op = "-"
	OpMultiply     Op = "*"
	OpDivide       Op = "/"
	OpModulo       Op = "%"

	OpConditional Op = "?:"       // Args[0] ? Args[1] : Args[2]
	OpTemplate    Op = "template" // the text of Args, joined
	OpList        Op = "list"     // Args
	OpObject      Op = "object"   // Args: key, value, key, value, ...
	// OpFor binds Path (the key variable or "", then the value variable) over
	// Args[0]. Where Args[1] holds, it yields Args[2]: into a list or, under
	// the key Args[3], into an object.
	OpFor Op = "for"

	// OpTextTest is one comparison of a daemon filter: the text of the
	// reference Args[0] against the literal Args[1], by the operator Name.
	OpTextTest Op = "text-test"
	// OpPlaceholder is a daemon template's {{...}}: the reference Args[0], in
	// the manner that Name gives (InMessage or InSession). Value holds the
	// placeholder as written.
	OpPlaceholder Op = "placeholder"
	// OpEscape keeps Args[0] from being read as anything but data, in the
	// manner that Name gives.
	OpEscape Op = "escape"
)

// The manners of OpEscape and OpPlaceholder.
const (
	EscapeURL   = "url"   // percent-encoded
	EscapeJSON  = "json"  // written as JSON
	EscapeToken = "token" // an error unless it is one plain subject token
	InMessage   = "message"
	InSession   = "session"
)

// Expr is one node of a compiled expression. It is never changed once built,
// so nodes may be shared.
type Expr struct {
	Op    Op              `json:"op"`
	Name  string          `json:"name,omitempty"`
	Path  []string        `json:"path,omitempty"`
	Value json.RawMessage `json:"value,omitempty"`
	Args  []*Expr         `json:"args,omitempty"`
}

// Ref returns a reference to a path under a run-time name.
func Ref(name string, path ...string) *Expr { return &Expr{Op: OpRef, Name: name, Path: path} }

// Nodes yields e and all below it, parents first. A nil e has none.
func (e *Expr) Nodes() iter.Seq[*Expr] {
	return func(yield func(*Expr) bool) { e.walk(yield) }
}

func (e *Expr) walk(yield func(*Expr) bool) bool {
	if e == nil {
		return true
	}
	if !yield(e) {
		return false
	}
	for _, arg := range e.Args {
		if !arg.walk(yield) {
			return false
		}
	}
	return true
}

// Refs yields the references to a run-time name. Loop variables never take
// such a name: the compiler refuses it.
func (e *Expr) Refs(name string) iter.Seq[*Expr] {
	return func(yield func(*Expr) bool) {
		e.walk(func(node *Expr) bool { return node.Op != OpRef || node.Name != name || yield(node) })
	}
}

// Reads reports whether e refers to a run-time name.
func (e *Expr) Reads(name string) bool {
	for range e.Refs(name) {
		return true
	}
	return false
}

// Both returns a test that holds where a and b do. A nil test always holds.
func Both(a, b *Expr) *Expr {
	if a == nil || b == nil {
		return cmp.Or(a, b)
	}
	return &Expr{Op: OpAnd, Args: []*Expr{a, b}}
}

// Literal returns the expression whose value is v.
func Literal(v Value) *Expr { return &Expr{Op: OpLiteral, Value: []byte(v.orNull().Compact().raw)} }

// TextLiteral returns the expression whose value is text.
func TextLiteral(text string) *Expr { return Literal(Text(text)) }

// Constant returns the value of a literal.
func (e *Expr) Constant() (Value, bool) {
	if e == nil || e.Op != OpLiteral {
		return Value{}, false
	}
	return e.value(), true
}

// value shares the node's bytes, which never change, to save a copy at each use.
func (e *Expr) value() Value {
	return Value{unsafe.String(unsafe.SliceData(e.Value), len(e.Value))}.orNull()
}

// Conjuncts returns the conditions that must all hold for e to hold.
func (e *Expr) Conjuncts() []*Expr {
	if e == nil {
		return nil
	}
	if e.Op != OpAnd {
		return []*Expr{e}
	}
	var conjuncts []*Expr
	for _, arg := range e.Args {
		conjuncts = append(conjuncts, arg.Conjuncts()...)
	}
	return conjuncts
}
