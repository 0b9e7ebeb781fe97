package web

import (
	"net/url"
	"slices"
	"strings"

	"ravi/runtime/api"
	"ravi/schema"
	"ravi/schema/expr"
)

// input is one field of a row's form.
type input struct {
	schema.Field
	// Stored is the row's value now, and Value what the form shows.
	Stored, Value string
	// Clashes says that someone else changed the field too, to another value.
	Clashes bool
}

// IsLong reports whether the value needs more than one line.
func (in input) IsLong() bool {
	return in.Type == schema.ListField || in.Type == schema.JSONField || strings.ContainsAny(in.Value, "\r\n") || len(in.Value) > 80
}

// formText is a value as a person edits it: a list has an item on each line.
func formText(field *schema.Field, value expr.Value) string {
	switch {
	case !value.Exists() || value.Kind() == expr.KindNull || field.Type == schema.CheckboxField && value.Raw() == "false":
		return ""
	case field.Type == schema.ListField:
		return strings.Join(itemTexts(value), "\n")
	case field.Type == schema.JSONField:
		return value.Raw()
	}
	return value.String()
}

// edits returns the fields that the person changed in a posted form. The others
// are never written, so a form cannot undo what it did not show.
func edits(base *schema.Base, form url.Values) map[string]string {
	changed := map[string]string{}
	for _, field := range base.Fields {
		if was, isShown := form["was."+field.Name]; isShown && form.Get("set."+field.Name) != was[0] {
			changed[field.Name] = typed(form.Get("set." + field.Name))
		}
	}
	return changed
}

func valuesOf(base *schema.Base, edits map[string]string) api.Values {
	values := api.Values{Text: map[string]string{}}
	var lists []expr.Member
	for name, text := range edits {
		if base.Field(name).Type != schema.ListField {
			values.Text[name] = text
			continue
		}
		var items []expr.Value
		for _, line := range slices.DeleteFunc(strings.Split(text, "\n"), func(line string) bool { return line == "" }) {
			items = append(items, expr.Text(line))
		}
		lists = append(lists, expr.Member{Key: name, Value: expr.List(items...)})
	}
	values.JSON = expr.Object(lists...)
	return values
}

// inputsOf shows stored values, under the edits of a form that was refused.
func inputsOf(base *schema.Base, stored func(*schema.Field) expr.Value, form url.Values) []input {
	changed := edits(base, form)
	inputs := make([]input, len(base.Fields))
	for i := range base.Fields {
		field := &base.Fields[i]
		in := input{Field: *field, Stored: formText(field, stored(field))}
		var isEdited bool
		if in.Value, isEdited = changed[field.Name]; !isEdited {
			in.Value = in.Stored
		}
		in.Clashes = in.Value != in.Stored && typed(in.Stored) != typed(form.Get("was."+field.Name))
		inputs[i] = in
	}
	return inputs
}
