package cli

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
)

// column is one column of a list as text.
type column[T any] struct {
	title string
	cell  func(T) string
}

// writeTable writes nothing for no items.
func writeTable[T any](w io.Writer, items []T, columns ...column[T]) {
	if len(items) == 0 {
		return
	}
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	writeRow := func(cell func(column[T]) string) {
		cells := make([]string, len(columns))
		for i, c := range columns {
			cells[i] = printableLine(cell(c))
		}
		fmt.Fprintln(table, strings.Join(cells, "\t"))
	}
	writeRow(func(c column[T]) string { return strings.ToUpper(c.title) })
	for _, item := range items {
		writeRow(func(c column[T]) string { return c.cell(item) })
	}
	_ = table.Flush() // w keeps its own error
}

// pair is a labelled line of a show command.
type pair struct{ label, value string }

// writePairs leaves out those with no value.
func writePairs(w io.Writer, pairs ...pair) {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	for _, p := range pairs {
		if p.value != "" {
			fmt.Fprintf(table, "%s:\t%s\n", p.label, printableLine(p.value))
		}
	}
	_ = table.Flush() // w keeps its own error
}
