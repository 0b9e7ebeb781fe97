package cli

import (
	"fmt"
	"io"
	"reflect"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"ravi/runtime/api"
	"ravi/schema"
	"ravi/schema/expr"
	"ravi/schema/suggest"
)

// listFlags is what every list takes.
type listFlags struct {
	api.Page
	fields []string
}

// add declares the flags. A limit of zero lists all by default.
func (f *listFlags) add(command *cobra.Command, limit int) {
	flags := command.Flags()
	flags.StringSliceVar(&f.fields, "fields", nil, "print only these `fields` of the JSON, with commas between")
	flags.IntVar(&f.Limit, "limit", limit, "print at most this many; 0 for all")
	flags.IntVar(&f.Offset, "offset", 0, "skip this many first")
	command.PreRunE = func(*cobra.Command, []string) error {
		if f.Limit < 0 || f.Offset < 0 {
			return usage("--limit and --offset cannot be negative")
		}
		return nil
	}
}

// listing is a list as JSON.
type listing struct {
	Total   int          `json:"total"`
	HasMore bool         `json:"hasMore"`
	Items   []expr.Value `json:"items"`
}

// listingOf returns a page of a list, with the fields that the flags ask for.
func listingOf[T any](flags listFlags, list api.List[T]) (listing, error) {
	items, err := pickFields(list.Items, flags.fields)
	return listing{list.Total, flags.Offset+len(items) < list.Total, items}, err
}

// printList prints a list, and says so when it is only a part.
func printList[T any](a *app, flags listFlags, list api.List[T], columns ...column[T]) error {
	page, err := listingOf(flags, list)
	if err != nil {
		return err
	}
	err = a.print(page, func(w io.Writer) {
		if len(flags.fields) > 0 {
			writeTable(w, page.Items, fieldColumns(flags.fields)...)
		} else {
			writeTable(w, list.Items, columns...)
		}
	})
	if !a.json {
		a.notePart(len(page.Items), flags.Offset+len(page.Items), list.Total)
	}
	return err
}

func (a *app) notePart(count, shown, total int) {
	switch {
	case total == 0:
		fmt.Fprintln(a.Stderr, "There are none.")
	case shown < total:
		fmt.Fprintf(a.Stderr, "This is %d of %d. For more: --offset %d, or --limit 0 for all.\n", count, total, shown)
	case count < total:
		fmt.Fprintf(a.Stderr, "This is %d of %d.\n", count, total)
	}
}

// pickFields encodes items with only the fields named, or with all. A name may
// be a path, as in values.status.
func pickFields[T any](items []T, fields []string) ([]expr.Value, error) {
	known := jsonFields(reflect.TypeFor[T]())
	for _, field := range fields {
		if name, _, _ := strings.Cut(field, "."); !slices.Contains(known, name) {
			return nil, unknownField(name, known)
		}
	}
	picked := make([]expr.Value, len(items))
	for i, item := range items {
		encoded, err := schema.Marshal(item)
		if err != nil {
			return nil, err
		}
		if picked[i] = expr.Raw(string(encoded)); len(fields) > 0 {
			members := make([]expr.Member, len(fields))
			for j, field := range fields {
				members[j] = expr.Member{Key: field, Value: picked[i].Get(strings.Split(field, ".")...)}
			}
			picked[i] = expr.Object(members...)
		}
	}
	return picked, nil
}

func unknownField(name string, known []string) error {
	return usage("there is no field %q; the fields are %s", name, strings.Join(known, ", ")).Suggest(suggest.Nearest(name, known))
}

// jsonFields returns the names under which a struct's fields are encoded.
func jsonFields(t reflect.Type) (names []string) {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	for _, field := range reflect.VisibleFields(t) {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" && name != "-" && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

func fieldColumns(fields []string) []column[expr.Value] {
	columns := make([]column[expr.Value], len(fields))
	for i, field := range fields {
		columns[i] = column[expr.Value]{field, func(item expr.Value) string { return item.Get(field).String() }}
	}
	return columns
}

// listLimit is how many entries a list that can grow without end prints by default.
const listLimit = 50
