package cli

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"ravi/cmd/ravi/internal/sheet"
	"ravi/runtime/api"
	"ravi/schema/fault"
)

type exportOptions struct {
	rowPicker
	view, format, out string
}

type exported struct {
	Path  string `json:"path"`
	Count int    `json:"count"`
}

func (a *app) rowsExportCommand() *cobra.Command {
	var o exportOptions
	command := &cobra.Command{
		Use:   "export BASE",
		Short: "Write a base's rows as CSV or JSON Lines, oldest first",
		Long: `Write a base's rows as CSV or JSON Lines, oldest first, without those that are archived.

In CSV, text that a spreadsheet would take for a formula gets a ' in front, which import takes off.`,
		Example: "  ravi bases rows export posts --out posts.csv",
		Args:    takes(1, 1),
		RunE:    func(_ *cobra.Command, args []string) error { return a.exportRows(args[0], o) },
	}
	o.add(command)
	flags := command.Flags()
	flags.StringVar(&o.view, "view", "", "only the rows of this `view`")
	flags.StringVar(&o.format, "format", "", "write in this `format`: csv or jsonl; by default csv, unless --out ends in .jsonl")
	flags.StringVar(&o.out, "out", "", "write to this new `file`, and not to the standard output")
	return command
}

func (a *app) exportRows(name string, o exportOptions) error {
	if strings.EqualFold(filepath.Ext(o.out), ".jsonl") {
		o.format = cmp.Or(o.format, "jsonl")
	}
	switch {
	case o.format != "" && o.format != "csv" && o.format != "jsonl":
		return usage("--format is csv or jsonl, not %q", o.format)
	case o.out == "" && a.json:
		return usage("with --json, give --out FILE; for rows as JSON, give --format jsonl")
	case o.out == "":
		_, err := a.writeRows(a.Stdout, name, o)
		return err
	}
	file, err := os.OpenFile(o.out, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, os.ErrExist) {
		return fault.New(fault.Conflict, "%s is there already, and an export overwrites nothing", o.out).Try("Give it a new name.")
	} else if err != nil {
		return fault.New(fault.InvalidInput, "%v", err)
	}
	count, err := a.writeRows(file, name, o)
	if err = errors.Join(err, file.Close()); err != nil {
		return errors.Join(err, os.Remove(o.out))
	}
	return a.print(exported{o.out, count}, func(w io.Writer) { fmt.Fprintf(w, "Rows written to %s: %d.\n", printableLine(o.out), count) })
}

func (a *app) writeRows(w io.Writer, name string, o exportOptions) (count int, err error) {
	query, err := a.rowQuery(name, o.rowPicker)
	if err != nil {
		return 0, err
	}
	if query.View = o.view; o.format == "jsonl" {
		out := bufio.NewWriter(w)
		encoder := json.NewEncoder(out)
		encoder.SetEscapeHTML(false)
		if count, err = a.scanRows(query, func(row api.Row) error { return encoder.Encode(row) }); err != nil {
			return 0, err
		}
		return count, out.Flush()
	}
	base, err := call(a, api.ShowBase, api.BaseName{Base: name})
	if err != nil {
		return 0, err
	}
	out, err := sheet.NewWriter(w, base.Base)
	if err != nil {
		return 0, err
	}
	if count, err = a.scanRows(query, func(row api.Row) error { return out.Write(row.ID, row.Values) }); err != nil {
		return 0, err
	}
	return count, out.Flush()
}

func (a *app) scanRows(query api.RowQuery, take func(api.Row) error) (count int, err error) {
	for page := (api.Scanned{More: true}); page.More; count += len(page.Rows) {
		if page, err = call(a, api.ScanRows, api.ScanRequest{RowQuery: query, After: page.Last}); err != nil {
			return 0, err
		}
		for _, row := range page.Rows {
			if err := take(row); err != nil {
				return 0, err
			}
		}
	}
	return count, nil
}
