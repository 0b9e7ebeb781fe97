package lower

import (
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"ravi/schema/expr"
)

func (l *Lowerer) template(e *hclsyntax.TemplateExpr) Term {
	if e.IsStringLiteral() {
		if literal := e.Parts[0].(*hclsyntax.LiteralValueExpr).Val; literal.Type() == cty.String {
			return Term{Value: literal}
		}
	}
	return l.join(l.each(e.Parts), e.SrcRange)
}

// join puts the text of parts together.
func (l *Lowerer) join(parts []operand, at hcl.Range) Term {
	var joined Joiner
	ok := true
	for _, part := range parts {
		switch {
		case part.Node != nil:
			joined.Add(part.Node)
		case part.Bad() || !l.weigh(part.Value, part.at):
			ok = false
		default:
			text, isText := AsText(part.Value)
			if !isText {
				ok = false
				l.failure(part.at, Describe(part.Value)+" cannot be written into text", "Use jsonencode, join or coalesce.")
			}
			joined.text.WriteString(text)
		}
	}
	switch {
	case !ok:
		return Term{}
	case len(joined.parts) == 0:
		return Term{Value: cty.StringVal(joined.text.String())}
	}
	return l.place(joined.Node(), at)
}

// templateLoop lowers a %{ for } directive.
func (l *Lowerer) templateLoop(e *hclsyntax.TemplateJoinExpr) Term {
	list := l.operand(e.Tuple)
	if items, shaped := itemsOf(list); shaped {
		return l.join(items, list.at)
	}
	return l.build(expr.OpCall, "join", []operand{{Term{Value: cty.StringVal("")}, list.at}, list}, list.at)
}

// Joiner builds a template in its one form: flat, with no two literals in a row.
type Joiner struct {
	parts []*expr.Expr
	text  strings.Builder
}

// Add appends a part.
func (j *Joiner) Add(part *expr.Expr) {
	if text, literal := LiteralText(part); literal {
		j.text.WriteString(text)
		return
	}
	if part.Op == expr.OpTemplate {
		for _, arg := range part.Args {
			j.Add(arg)
		}
		return
	}
	j.flush()
	j.parts = append(j.parts, part)
}

func (j *Joiner) flush() {
	if j.text.Len() > 0 {
		j.parts = append(j.parts, expr.TextLiteral(j.text.String()))
		j.text.Reset()
	}
}

// Node returns the template, or a literal where all of it is known.
func (j *Joiner) Node() *expr.Expr {
	if len(j.parts) == 0 {
		return expr.TextLiteral(j.text.String())
	}
	j.flush()
	return &expr.Expr{Op: expr.OpTemplate, Args: j.parts}
}
