package schema

import (
	"encoding/csv"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"ravi/schema/expr"
	"ravi/schema/suggest"
)

// Unset returns what the field reads as when it has no value.
func (f *Field) Unset() expr.Value {
	switch f.Type {
	case CheckboxField:
		return expr.Bool(false)
	case ListField:
		return expr.List()
	}
	return expr.Null()
}

// Check returns v in its stored form, or says why the field refuses it. It
// converts no type into another. Null unsets the field, required or not.
func (f *Field) Check(v expr.Value) (expr.Value, error) {
	if v.Kind() <= expr.KindNull {
		return f.Unset(), nil
	}
	if f.Type == JSONField {
		return v.Compact(), nil
	}
	if v.Kind() != f.kind() {
		return expr.Value{}, f.refuse(v, conversionHint(v.Kind(), f.kind()))
	}
	switch f.Type {
	case SelectField, ApprovalField:
		return f.checkOption(v)
	case ListField:
		return f.checkList(v)
	case DateField:
		if _, err := time.Parse(time.DateOnly, v.String()); err != nil {
			return expr.Value{}, f.refuse(v, "")
		}
		return expr.Text(v.String()), nil
	case TimeField:
		t, ok := expr.ParseTime(v.String())
		if !ok {
			return expr.Value{}, f.refuse(v, "")
		}
		return expr.Time(t), nil
	}
	return v, nil
}

// Parse is Check for text that a person typed. Blank text unsets the field.
func (f *Field) Parse(text string) (expr.Value, error) {
	trimmed := strings.TrimSpace(text)
	switch {
	case !utf8.ValidString(text):
		return expr.Value{}, fmt.Errorf("field %q got text that is not UTF-8", f.Name)
	case f.Type == TextField && text != "":
		return expr.Text(text), nil
	case trimmed == "":
		return f.Unset(), nil
	}
	v, err := f.typed(trimmed)
	if err != nil {
		return expr.Value{}, f.refuse(expr.Text(trimmed), err.Error())
	}
	return f.Check(v)
}

// typed reads text as the field's type. Text that it cannot read stays text,
// for Check to refuse.
func (f *Field) typed(text string) (expr.Value, error) {
	switch f.Type {
	case NumberField:
		if number, ok := expr.ParseNumber(text); ok {
			return number, nil
		}
		return expr.Value{}, errors.New("write it as 1234.5, with no thousands separator")
	case CheckboxField:
		switch strings.ToLower(text) {
		case "true", "yes", "1":
			return expr.Bool(true), nil
		case "false", "no", "0":
			return expr.Bool(false), nil
		}
	case SelectField, ApprovalField:
		return expr.Text(f.optionInAnyCase(text)), nil
	case ListField:
		return parseList(text)
	case JSONField:
		return expr.Parse([]byte(text))
	case DateField:
		if t, err := time.Parse("2006/01/02", text); err == nil {
			return expr.Text(t.Format(time.DateOnly)), nil
		}
	case TimeField:
		for _, layout := range []string{time.RFC3339, "2006-01-02T15:04Z07:00", "2006-01-02T15:04:05Z0700", "2006-01-02T15:04:05Z07"} {
			if t, err := time.Parse(layout, strings.Replace(text, " ", "T", 1)); err == nil {
				return expr.Time(t), nil
			}
		}
	}
	return expr.Text(text), nil
}

// parseList reads JSON, or items between commas. Quotes around an item, as in CSV,
// let it hold a comma.
func parseList(text string) (expr.Value, error) {
	if text[0] == '[' {
		return expr.Parse([]byte(text))
	}
	reader := csv.NewReader(strings.NewReader(text))
	reader.TrimLeadingSpace, reader.FieldsPerRecord = true, -1
	lines, err := reader.ReadAll()
	if err != nil {
		return expr.Value{}, errors.New(`write it as a, b or as ["a", "b"]`)
	}
	var items []expr.Value
	for _, item := range slices.Concat(lines...) {
		if item = strings.TrimSpace(item); item != "" {
			items = append(items, expr.Text(item))
		}
	}
	return expr.List(items...), nil
}

func (f *Field) options() []string {
	if f.Type == ApprovalField {
		return ApprovalStates()
	}
	return f.Options
}

// optionInAnyCase returns the only option that text spells, or else text.
func (f *Field) optionInAnyCase(text string) string {
	var alike []string
	for _, option := range f.options() {
		if strings.EqualFold(expr.Canonical(option), expr.Canonical(text)) {
			alike = append(alike, option)
		}
	}
	if len(alike) == 1 {
		return alike[0]
	}
	return text
}

func (f *Field) checkOption(v expr.Value) (expr.Value, error) {
	text := expr.Canonical(v.String())
	for _, option := range f.options() {
		if expr.Canonical(option) == text {
			return expr.Text(option), nil
		}
	}
	err := f.refuse(v, "")
	if question := suggest.DidYouMean(text, f.options()); question != "" {
		err = fmt.Errorf("%w. %s", err, question)
	}
	return expr.Value{}, err
}

func (f *Field) checkList(v expr.Value) (expr.Value, error) {
	for item := range v.Items() {
		if item.Kind() != expr.KindString {
			return expr.Value{}, fmt.Errorf("field %q takes a list of text, and one item is %s%s",
				f.Name, item.Brief(), afterColon(conversionHint(item.Kind(), expr.KindString)))
		}
	}
	return v.Compact(), nil
}

func (f *Field) kind() expr.Kind {
	switch f.Type {
	case NumberField:
		return expr.KindNumber
	case CheckboxField:
		return expr.KindBool
	case ListField:
		return expr.KindList
	}
	return expr.KindString
}

func (f *Field) refuse(v expr.Value, hint string) error {
	return fmt.Errorf("field %q takes %s, not %s%s", f.Name, f.wants(), v.Brief(), afterColon(hint))
}

func (f *Field) wants() string {
	switch f.Type {
	case SelectField, ApprovalField:
		return "one of " + strings.Join(f.options(), ", ")
	case ListField:
		return "a list of text"
	case DateField:
		return "a date as YYYY-MM-DD"
	case TimeField:
		return "a time with its offset, such as 2027-03-01T09:00:00-03:00"
	case JSONField:
		return "JSON"
	}
	return f.kind().String()
}

func conversionHint(got, want expr.Kind) string {
	switch {
	case want == expr.KindString && (got == expr.KindNumber || got == expr.KindBool):
		return "use tostring() to store it as text"
	case want == expr.KindString && got > expr.KindString:
		return "use jsonencode() to store it as text"
	case want == expr.KindNumber && got == expr.KindString:
		return "use tonumber() to read it as a number"
	}
	return ""
}

func afterColon(hint string) string {
	if hint == "" {
		return ""
	}
	return ": " + hint
}
