package importer

import (
	"slices"
	"strings"
	"unicode"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"

	"ravi/schema"
	"ravi/schema/expr"
)

// block is the body of a block being written.
type block struct{ *hclwrite.Body }

func (b block) open(kind string, labels ...string) block {
	return block{b.AppendNewBlock(kind, labels).Body()}
}

// set writes an attribute whose value is HCL already, unless that is empty.
func (b block) set(name, value string) {
	if value != "" {
		b.SetAttributeRaw(name, hclwrite.Tokens{{Type: hclsyntax.TokenIdent, Bytes: []byte(value)}})
	}
}

func (b block) setText(name, text string) {
	if text != "" {
		b.set(name, expr.Quote(text))
	}
}

func (b block) setDuration(name string, d schema.Duration) {
	if d != 0 {
		b.setText(name, d.String())
	}
}

// setTexts writes an object, with no entry for an empty text.
func (b block) setTexts(name string, texts map[string]string) {
	values := map[string]cty.Value{}
	for key, text := range texts {
		if text != "" {
			values[key] = cty.StringVal(text)
		}
	}
	if len(values) > 0 {
		b.SetAttributeValue(name, cty.ObjectVal(values))
	}
}

func (b block) setExprs(name string, exprs schema.Exprs) {
	var lines []string
	for _, key := range exprs.Names() {
		lines = append(lines, key+" = "+exprs[key].String())
	}
	if lines != nil {
		b.set(name, "{\n"+strings.Join(lines, "\n")+"\n}")
	}
}

// comment writes text as wrapped lines.
func (b block) comment(text string) {
	const width = 96
	line := "#"
	flush := func() {
		b.AppendUnstructuredTokens(hclwrite.Tokens{{Type: hclsyntax.TokenComment, Bytes: []byte(line + "\n")}})
		line = "#"
	}
	for word := range strings.FieldsSeq(oneLine(text)) {
		if line != "#" && len(line)+len(word) >= width {
			flush()
		}
		line += " " + word
	}
	flush()
}

// oneLine keeps text from ending the comment that it stands in.
func oneLine(text string) string {
	return strings.Map(func(r rune) rune {
		if isHidden(r) {
			return ' '
		}
		return r
	}, text)
}

func isHidden(r rune) bool {
	return unicode.IsControl(r) || unicode.In(r, unicode.Zl, unicode.Zp, unicode.Bidi_Control)
}

// setLongText writes the text of a step: as a heredoc where it has lines and one
// would keep it exactly, and else in quotes.
func (b block) setLongText(name, text string) {
	const indent, marker = "      ", "EOT"
	body, endsInNewline := strings.CutSuffix(text, "\n")
	lines := strings.Split(body, "\n")
	// HCL strips the indent that all lines share, and editors the spaces that end one.
	isFragile := func(line string) bool {
		return strings.TrimSpace(line) == marker || strings.TrimRightFunc(line, unicode.IsSpace) != line || strings.ContainsFunc(line, isHidden)
	}
	if len(lines) < 2 || lines[0] == "" || lines[len(lines)-1] == "" || strings.TrimSpace(lines[0]) != lines[0] || slices.ContainsFunc(lines, isFragile) {
		b.setText(name, text)
		return
	}
	escape := strings.NewReplacer("${", "$${", "%{", "%%{")
	for i, line := range lines {
		if line != "" {
			lines[i] = indent + "  " + escape.Replace(line)
		}
	}
	heredoc := "<<-" + marker + "\n" + strings.Join(lines, "\n") + "\n" + indent + marker
	if !endsInNewline {
		heredoc = "chomp(" + heredoc + "\n)"
	}
	b.set(name, heredoc)
}

func templateText(e *expr.Expr) string {
	text, _ := e.TemplateText()
	return text
}
