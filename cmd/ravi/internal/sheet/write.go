package sheet

import (
	"encoding/csv"
	"io"

	"ravi/schema"
	"ravi/schema/expr"
)

// Writer writes rows under a header.
type Writer struct {
	csv    *csv.Writer
	fields []schema.Field
}

// NewWriter starts a sheet whose columns are id and the base's fields.
func NewWriter(w io.Writer, base *schema.Base) (*Writer, error) {
	writer := &Writer{csv.NewWriter(w), base.Fields}
	return writer, writer.csv.Write(append([]string{"id"}, base.FieldNames()...))
}

// Write adds a row.
func (w *Writer) Write(id string, values expr.Value) error {
	cells := append(make([]string, 0, 1+len(w.fields)), id)
	for i := range w.fields {
		cells = append(cells, cellOf(&w.fields[i], values.Get(w.fields[i].Name)))
	}
	return w.csv.Write(cells)
}

// Flush writes what is still held.
func (w *Writer) Flush() error {
	w.csv.Flush()
	return w.csv.Error()
}
