package cli

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"ravi/runtime/api"
	"ravi/schema/expr"
	"ravi/schema/fault"
)

// valueFlags is the flags that give a row's values.
type valueFlags struct {
	set    []string
	values string
}

func (f *valueFlags) add(command *cobra.Command) {
	flags := command.Flags()
	flags.StringArrayVar(&f.set, "set", nil, "`field=text`, read as the field's type, or field:=JSON; no text unsets it")
	flags.StringVar(&f.values, "values", "", "many fields, as a `JSON` object or @file; --set wins over it")
}

func (a *app) readValues(f valueFlags) (api.Values, error) {
	typed, err := a.readObject(f.values)
	if err != nil {
		return api.Values{}, fmt.Errorf("--values: %w", err)
	}
	texts, seen := map[string]string{}, map[string]bool{}
	for _, argument := range f.set {
		field, value, isText, err := readAssignment("--set", argument)
		switch {
		case err != nil:
			return api.Values{}, err
		case seen[field]:
			return api.Values{}, usage("--set names %s twice", field)
		case isText:
			texts[field] = value.String()
		default:
			typed[field] = value
		}
		seen[field] = true
	}
	return api.Values{JSON: objectOf(typed), Text: texts}, nil
}

func (a *app) readObject(argument string) (map[string]expr.Value, error) {
	if argument == "" {
		return map[string]expr.Value{}, nil
	}
	text := []byte(argument)
	if path, isFile := strings.CutPrefix(argument, "@"); isFile {
		if err := a.withInput(path, func(r io.Reader) (err error) { text, err = readAtMost(r, 4); return err }); err != nil {
			return nil, err
		}
	}
	object, err := expr.Parse(text)
	switch {
	case err != nil:
		return nil, fault.New(fault.InvalidInput, "%v", err)
	case !utf8.Valid(text):
		return nil, fault.New(fault.InvalidInput, "the text is not UTF-8")
	case object.Kind() != expr.KindObject:
		return nil, fault.New(fault.InvalidInput, "it must be an object of fields, not %s", object.Kind()).Try("For many rows: ravi bases rows import")
	}
	return maps.Collect(object.Members()), nil
}

func readAppends(arguments []string) (expr.Value, error) {
	lists := map[string]expr.Value{}
	for _, argument := range arguments {
		field, value, _, err := readAssignment("--append", argument)
		if err != nil {
			return expr.Value{}, err
		}
		if value.Kind() != expr.KindList {
			value = expr.List(value)
		}
		lists[field] = expr.List(slices.AppendSeq(slices.Collect(lists[field].Items()), value.Items())...)
	}
	return objectOf(lists), nil
}

// readAssignment reads field=text or field:=JSON.
func readAssignment(flag, argument string) (field string, value expr.Value, isText bool, err error) {
	field, text, found := strings.Cut(argument, "=")
	field, isJSON := strings.CutSuffix(field, ":")
	switch {
	case !found || field == "":
		return "", value, false, usage("%s takes field=text or field:=JSON, not %q", flag, argument)
	case !utf8.ValidString(text):
		return "", value, false, fault.New(fault.InvalidInput, "%s %s: the text is not UTF-8", flag, field)
	case !isJSON:
		return field, expr.Text(text), true, nil
	}
	if value, err = expr.Parse([]byte(text)); err != nil {
		err = usage("%s %s: %v", flag, field, err)
	}
	return field, value, false, err
}

func objectOf(values map[string]expr.Value) expr.Value {
	var members []expr.Member
	for _, name := range slices.Sorted(maps.Keys(values)) {
		members = append(members, expr.Member{Key: name, Value: values[name]})
	}
	return expr.Object(members...)
}
