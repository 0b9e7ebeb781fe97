// Package sheet reads a base's rows from CSV as spreadsheets save it, and writes
// CSV in which a spreadsheet finds no formula.
package sheet

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"ravi/schema"
	"ravi/schema/expr"
)

const (
	// textMark in front of a cell tells a spreadsheet that the rest is text.
	textMark = "'"
	// unsetCell stands for no value where an empty cell would mean the field's default.
	unsetCell = `\N`
	// formulaStarts has the full-width forms too, which some locales take.
	formulaStarts = "-=+@＝＋－＠"
	formulaStart  = "[" + formulaStarts + "]"
)

// A spreadsheet that is set to another separator does not see our quotes, and starts
// a cell after each semicolon, tab and line break in the text.
var (
	innerFormula       = regexp.MustCompile(`([;\t\r\n])(['" ]*` + formulaStart + `)`)
	markedInnerFormula = regexp.MustCompile(`([;\t\r\n])'(['" ]*` + formulaStart + `)`)
)

// needsMark reports whether text would be misread in a cell, by a spreadsheet or by us.
func needsMark(text string) bool {
	text = strings.TrimLeft(text, textMark)
	visible := strings.TrimLeftFunc(text, func(r rune) bool { return unicode.IsSpace(r) || !unicode.IsGraphic(r) })
	first, _ := utf8.DecodeRuneInString(visible)
	return visible == "" || text == unsetCell || text[0] == '\t' || text[0] == '\r' || strings.ContainsRune(formulaStarts, first)
}

func cellOf(field *schema.Field, value expr.Value) string {
	text := value.String()
	switch {
	case value.Kind() <= expr.KindNull && field.Default != nil:
		return unsetCell
	case value.Kind() <= expr.KindNull:
		return ""
	case value.Kind() == expr.KindNumber:
		return value.Raw()
	case field.Type == schema.JSONField:
		text = value.Raw()
	}
	if text = innerFormula.ReplaceAllString(text, "$1'$2"); needsMark(text) {
		return textMark + text
	}
	return text
}

// valueOf returns an absent value for a cell that leaves the field to its default.
func valueOf(field *schema.Field, cell string) (expr.Value, error) {
	if strings.Contains(cell, textMark) {
		cell = markedInnerFormula.ReplaceAllString(cell, "$1$2")
	}
	text, isMarked := strings.CutPrefix(cell, textMark)
	switch {
	case cell == unsetCell:
		return expr.Null(), nil
	case strings.TrimSpace(cell) == "" && field.Default != nil:
		return expr.Value{}, nil
	case !isMarked || !needsMark(text):
		return field.Parse(cell)
	case field.Type == schema.TextField:
		return expr.Text(text), nil
	}
	return field.Parse(text)
}
