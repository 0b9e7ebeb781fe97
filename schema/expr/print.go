package expr

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// How tightly each form binds in HCL.
const (
	bindsAsConditional = iota
	bindsAsOr
	bindsAsAnd
	bindsAsEquality
	bindsAsOrdering
	bindsAsSum
	bindsAsProduct
	bindsAsUnary
	bindsAsTerm
)

// String returns HCL that compiles back to e. A daemon filter or template is a
// quoted string, and a nil e is "".
func (e *Expr) String() string {
	if e == nil {
		return ""
	}
	if filter, ok := e.filterText("'"); ok {
		return Quote(filter)
	}
	switch e.Op {
	case OpLiteral:
		return printValue(e.value())
	case OpRef:
		return printRef(e)
	case OpIndex:
		return e.Args[0].within(bindsAsTerm) + "[" + e.Args[1].String() + "]"
	case OpCall:
		return e.Name + "(" + printAll(e.Args, ", ", bindsAsConditional) + ")"
	case OpNot:
		return "!" + e.Args[0].within(bindsAsTerm)
	case OpNegate:
		return "-" + e.Args[0].within(bindsAsTerm)
	case OpConditional:
		return e.Args[0].within(bindsAsOr) + " ? " + printAll(e.Args[1:], " : ", bindsAsOr)
	case OpTemplate:
		return printTemplate(e.Args)
	case OpPlaceholder:
		return Quote(e.value().String())
	case OpEscape:
		return e.Args[0].String()
	case OpList:
		return "[" + printAll(e.Args, ", ", bindsAsConditional) + "]"
	case OpObject:
		return printObject(e.Args)
	case OpFor:
		return printLoop(e)
	case OpAnd, OpOr:
		return printAll(e.Args, " "+string(e.Op)+" ", e.binding()+1)
	}
	return e.Args[0].within(e.binding()) + " " + string(e.Op) + " " + e.Args[1].within(e.binding()+1)
}

func (e *Expr) binding() int {
	switch e.Op {
	case OpEscape:
		return e.Args[0].binding()
	case OpConditional:
		return bindsAsConditional
	case OpOr:
		return bindsAsOr
	case OpAnd:
		return bindsAsAnd
	case OpEqual, OpNotEqual:
		return bindsAsEquality
	case OpLess, OpLessEqual, OpGreater, OpGreaterEqual:
		return bindsAsOrdering
	case OpAdd, OpSubtract:
		return bindsAsSum
	case OpMultiply, OpDivide, OpModulo:
		return bindsAsProduct
	case OpNot, OpNegate:
		return bindsAsUnary
	}
	return bindsAsTerm
}

// within prints e, in parentheses where it binds less tightly than its place asks.
func (e *Expr) within(binding int) string {
	if e.binding() < binding {
		return "(" + e.String() + ")"
	}
	return e.String()
}

func printAll(exprs []*Expr, separator string, binding int) string {
	texts := make([]string, len(exprs))
	for i, e := range exprs {
		texts[i] = e.within(binding)
	}
	return strings.Join(texts, separator)
}

func printRef(e *Expr) string {
	var out strings.Builder
	out.WriteString(e.Name)
	for _, segment := range e.Path {
		switch {
		case isIdentifier(segment):
			out.WriteString("." + segment)
		case isPosition(segment):
			out.WriteString("[" + segment + "]")
		default:
			out.WriteString("[" + Quote(segment) + "]")
		}
	}
	return out.String()
}

func isIdentifier(text string) bool {
	for i, r := range text {
		isInner := r == '-' || '0' <= r && r <= '9'
		if r != '_' && (r > unicode.MaxLatin1 || !unicode.IsLetter(r)) && (i == 0 || !isInner) {
			return false
		}
	}
	return text != ""
}

func printValue(v Value) string {
	var texts []string
	switch v.Kind() {
	case KindString:
		return Quote(v.String())
	case KindList:
		for item := range v.Items() {
			texts = append(texts, printValue(item))
		}
		return "[" + strings.Join(texts, ", ") + "]"
	case KindObject:
		for key, value := range v.Members() {
			texts = append(texts, printKey(key)+" = "+printValue(value))
		}
		return inBraces(texts)
	}
	return v.raw
}

func printObject(args []*Expr) string {
	var texts []string
	for pair := range slices.Chunk(args, 2) {
		key := "(" + pair[0].String() + ")"
		if name, _ := pair[0].Constant(); name.Kind() == KindString {
			key = printKey(name.String())
		}
		texts = append(texts, key+" = "+pair[1].String())
	}
	return inBraces(texts)
}

func printKey(key string) string {
	if isIdentifier(key) && !slices.Contains([]string{"for", "null", "true", "false"}, key) {
		return key
	}
	return Quote(key)
}

func inBraces(members []string) string {
	if len(members) == 0 {
		return "{}"
	}
	return "{ " + strings.Join(members, ", ") + " }"
}

func printLoop(e *Expr) string {
	head := "for " + strings.TrimPrefix(strings.Join(e.Path, ", "), ", ") + " in " + e.Args[0].within(bindsAsOr) + " : "
	body := e.Args[2].String()
	if always, _ := e.Args[1].Constant(); e.Args[1] != nil && always != Bool(true) {
		body += " if " + e.Args[1].String()
	}
	if key := e.loopKey(); key != nil {
		return "{ " + head + key.String() + " => " + body + " }"
	}
	return "[" + head + body + "]"
}

func printTemplate(parts []*Expr) string {
	var out, pending strings.Builder
	for _, part := range parts {
		if text, isText := part.TemplateText(); isText {
			pending.WriteString(text)
			continue
		}
		text := escapeText(pending.String())
		pending.Reset()
		// A $ just before ${ would escape it.
		unsigned := strings.TrimRight(text, "$")
		out.WriteString(unsigned + strings.Repeat(`\u0024`, len(text)-len(unsigned)) + "${" + part.String() + "}")
	}
	if len(parts) == 1 && out.Len() > 0 && parts[0].Op != OpEscape {
		// Alone in a template, a value would not become text.
		out.WriteString(`${""}`)
	}
	return `"` + out.String() + escapeText(pending.String()) + `"`
}

// Quote returns text as an HCL string, in which nothing is a template.
func Quote(text string) string { return `"` + escapeText(text) + `"` }

// escapeText writes text for the inside of an HCL string.
func escapeText(text string) string {
	var out strings.Builder
	for i, r := range text {
		switch short := strings.IndexRune("\"\\\n\r\t", r); {
		case short >= 0:
			out.WriteString(`\` + `"\nrt`[short:short+1])
		case unicode.IsControl(r) || unicode.In(r, unicode.Zl, unicode.Zp, unicode.Bidi_Control):
			fmt.Fprintf(&out, `\u%04x`, r)
		case (r == '$' || r == '%') && strings.HasPrefix(text[i+1:], "{"):
			out.WriteString(text[i:i+1] + text[i:i+1])
		default:
			out.WriteRune(r)
		}
	}
	return out.String()
}
