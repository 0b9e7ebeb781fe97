package plan

import (
	"slices"

	"github.com/google/go-cmp/cmp"
)

// compare returns the attributes that differ, in reading order.
func compare(before, after attributes) []Field {
	var fields []Field
	if len(before) == 0 || len(after) == 0 {
		for _, a := range before {
			fields = append(fields, Field{Path: a.path, Before: a.value})
		}
		for _, a := range after {
			fields = append(fields, Field{Path: a.path, After: a.value})
		}
		return fields
	}
	var reporter fieldReporter
	cmp.Equal(before.byPath(), after.byPath(), cmp.Reporter(&reporter))
	place := readingOrder(before, after)
	slices.SortFunc(reporter.fields, func(a, b Field) int { return place[a.Path] - place[b.Path] })
	return reporter.fields
}

func (a attributes) byPath() map[string]string {
	values := make(map[string]string, len(a))
	for _, attribute := range a {
		values[attribute.path] = attribute.value
	}
	return values
}

// readingOrder numbers the paths of after, with each that only before has
// placed behind the one that it followed.
func readingOrder(before, after attributes) map[string]int {
	place := make(map[string]int, len(after))
	for i, a := range after {
		place[a.path] = (i + 1) * (len(before) + 1)
	}
	last := 0
	for _, a := range before {
		if _, kept := place[a.path]; !kept {
			place[a.path] = last + 1
		}
		last = place[a.path]
	}
	return place
}

// fieldReporter collects the entries in which two maps of attributes differ.
type fieldReporter struct {
	path   cmp.Path
	fields []Field
}

func (r *fieldReporter) PushStep(step cmp.PathStep) { r.path = append(r.path, step) }
func (r *fieldReporter) PopStep()                   { r.path = r.path[:len(r.path)-1] }

func (r *fieldReporter) Report(result cmp.Result) {
	entry, isEntry := r.path.Last().(cmp.MapIndex)
	if result.Equal() || !isEntry {
		return
	}
	field := Field{Path: entry.Key().String()}
	before, after := entry.Values()
	if before.IsValid() {
		field.Before = before.String()
	}
	if after.IsValid() {
		field.After = after.String()
	}
	r.fields = append(r.fields, field)
}
