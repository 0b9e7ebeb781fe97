package cli

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"ravi/cmd/ravi/internal/jsonl"
	"ravi/cmd/ravi/internal/sheet"
	"ravi/runtime/api"
	"ravi/schema"
	"ravi/schema/expr"
	"ravi/schema/fault"
)

// An import is one transaction, during which no job starts.
const (
	mostImportMiB  = 64
	mostImportRows = 500_000
)

func (a *app) rowsImportCommand() *cobra.Command {
	var in api.ImportRequest
	command := &cobra.Command{
		Use:   "import BASE FILE",
		Short: "Add the rows of a CSV or JSON Lines file: all of them, or none",
		Long: fmt.Sprintf(`Add the rows of a CSV or JSON Lines file, or of the standard input as -: all of them, or none.

A CSV file needs a header of field names. An empty cell gives a field its default, and \N no value.
Rows get new ids: only a unique field ties one to a stored row, for --on-conflict.
A file may have %d rows and %d MiB.`, mostImportRows, mostImportMiB),
		Example: "  ravi bases rows import posts new.csv --on-conflict update",
		Args:    takes(2, 2),
		RunE: func(_ *cobra.Command, args []string) error {
			in.Base = args[0]
			return a.importRows(in, args[1])
		},
	}
	addConflictFlag(command, &in.OnConflict)
	return command
}

func (a *app) importRows(in api.ImportRequest, path string) error {
	base, err := call(a, api.ShowBase, api.BaseName{Base: in.Base})
	if err != nil {
		return err
	}
	if in.OnConflict != schema.ConflictFail && !slices.ContainsFunc(base.Fields, func(f schema.Field) bool { return f.Unique }) {
		return usage("base %s has no unique field, so --on-conflict would find no stored row, and all would be added again", base.Name)
	}
	var imported api.Imported
	err = a.withInput(path, func(source io.Reader) (err error) {
		if in.Rows, err = readFileRows(source, base.Base); err == nil {
			imported, err = callShowing(a, fmt.Sprintf("Importing %d rows", len(in.Rows)), api.ImportRows, in)
		}
		return err
	})
	if err != nil {
		return err
	}
	return a.print(imported, func(w io.Writer) {
		fmt.Fprintf(w, "%d created, %d updated, %d unchanged.\n", imported.Created, imported.Updated, imported.Unchanged)
	})
}

func readFileRows(source io.Reader, base *schema.Base) (rows []api.FileRow, err error) {
	text, err := readAtMost(source, mostImportMiB)
	if err != nil {
		return nil, err
	}
	count := 0
	take := func(line int, values expr.Value) {
		if count++; count <= mostImportRows {
			rows = append(rows, api.FileRow{Line: line, Values: values})
		}
	}
	if isJSONRows(text) {
		err = readJSONRows(text, take)
	} else {
		err = sheet.Read(text, base, take)
	}
	if err == nil && count > mostImportRows {
		return nil, fault.New(fault.LimitExceeded, "it has %d rows; the limit is %d", count, mostImportRows).Try("Import it in parts.")
	}
	return rows, err
}

// isJSONRows reports whether text starts as an object or a list of them does, or
// is the export of no rows.
func isJSONRows(text []byte) bool {
	start := bytes.TrimLeft(text, "[] \t\r\n")
	return len(start) == 0 || start[0] == '{'
}

// readJSONRows takes objects of fields, rows as export writes them, and lists of either.
func readJSONRows(text []byte, take func(int, expr.Value)) error {
	return jsonl.Each(bytes.NewReader(text), mostImportMiB, func(line int, raw []byte) error {
		rest := string(raw)
		list := expr.Raw(rest)
		if list.Kind() != expr.KindList {
			list = expr.List(list)
		}
		for row := range list.Items() {
			before, after, _ := strings.Cut(rest, row.Raw())
			line += strings.Count(before, "\n")
			if values := row.Get("values"); row.Get("id").Exists() && values.Kind() == expr.KindObject {
				take(line, values)
			} else {
				take(line, row)
			}
			line, rest = line+strings.Count(row.Raw(), "\n"), after
		}
		return nil
	})
}
