package compiler

import (
	"strings"

	"ravi/compiler/lower"
	"ravi/schema/expr"
)

// isOutside reports whether e may hold text that someone else chose. A secret is our own.
func isOutside(e *expr.Expr) bool {
	for node := range e.Nodes() {
		if node.Op == expr.OpRef && node.Name != "secret" {
			return true
		}
	}
	return false
}

// rewriteText rebuilds text from its pieces: literal gets what the author wrote,
// and value each run-time value. It looks inside conditionals and %{ for }, whose
// text is the author's too.
func rewriteText(e *expr.Expr, literal func(text string) *expr.Expr, value func(*expr.Expr) *expr.Expr) *expr.Expr {
	if text, ok := lower.LiteralText(asText(e)); ok {
		return literal(text)
	}
	switch {
	case e.Op == expr.OpTemplate:
		var joined lower.Joiner
		for _, part := range e.Args {
			joined.Add(rewriteText(part, literal, value))
		}
		if node := joined.Node(); len(node.Args) != 1 || node.Args[0].Op != expr.OpEscape {
			return node
		}
		return joined.Node().Args[0]
	case e.Op == expr.OpConditional:
		return &expr.Expr{Op: e.Op, Args: []*expr.Expr{e.Args[0], rewriteText(e.Args[1], literal, value), rewriteText(e.Args[2], literal, value)}}
	case isTextLoop(e):
		loop := *e.Args[1]
		loop.Args = []*expr.Expr{loop.Args[0], loop.Args[1], rewriteText(loop.Args[2], literal, value)}
		return &expr.Expr{Op: e.Op, Name: e.Name, Args: []*expr.Expr{e.Args[0], &loop}}
	}
	return value(e)
}

// isTextLoop reports whether e joins a template once for each item of a list.
func isTextLoop(e *expr.Expr) bool {
	if e.Op != expr.OpCall || e.Name != "join" || len(e.Args) != 2 || e.Args[0].Op != expr.OpLiteral {
		return false
	}
	loop := e.Args[1]
	return loop.Op == expr.OpFor && len(loop.Args) == 3 && loop.Args[2].Op == expr.OpTemplate
}

func escapeAs(manner string) func(*expr.Expr) *expr.Expr {
	return func(e *expr.Expr) *expr.Expr {
		if manner == expr.EscapeURL && !isOutside(e) {
			return e
		}
		return &expr.Expr{Op: expr.OpEscape, Name: manner, Args: []*expr.Expr{e}}
	}
}

// outline returns text as it would be with a plain word for each run-time value.
func outline(e *expr.Expr) string {
	if text, ok := lower.LiteralText(e); ok {
		return text
	}
	if e.Op != expr.OpTemplate {
		return "x"
	}
	var text strings.Builder
	for _, part := range e.Args {
		text.WriteString(outline(part))
	}
	return text.String()
}
