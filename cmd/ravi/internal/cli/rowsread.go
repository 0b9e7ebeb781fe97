package cli

import (
	"fmt"
	"io"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"ravi/runtime/api"
	"ravi/schema/expr"
)

type shownRow struct {
	Row api.Row `json:"row"`
}

func (a *app) rowsGetCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "get BASE ROW",
		Short:   "Show one row",
		Example: "  ravi bases rows get posts r_1",
		Args:    takes(2, 2),
		RunE: func(_ *cobra.Command, args []string) error {
			row, err := call(a, api.GetRow, api.RowName{Base: args[0], ID: args[1]})
			if err != nil {
				return err
			}
			return a.print(shownRow{row}, func(w io.Writer) { writeRow(w, row) })
		},
	}
}

func writeRow(w io.Writer, row api.Row) {
	pairs := []pair{{"id", row.ID}, {"version", nonZero(row.Version)}, {"archived", clock(row.ArchivedAt)}}
	for name, value := range row.Values.Members() {
		pairs = append(pairs, pair{name, valueText(value)})
	}
	writePairs(w, pairs...)
}

func valueText(value expr.Value) string {
	if value.Kind() <= expr.KindNull {
		return "-"
	}
	return value.String()
}

func (a *app) rowsQueryCommand() *cobra.Command {
	return a.querying(&cobra.Command{
		Use:   "query BASE",
		Short: "List rows, oldest first",
		Example: `  ravi bases rows query posts --where 'row.status == "new"' --sort title:desc
  ravi bases rows query posts --filter '{"prop": "status", "op": "eq", "value": "new"}'`,
		Args: takes(1, 1),
	})
}

func (a *app) viewsQueryCommand() *cobra.Command {
	return a.querying(&cobra.Command{
		Use:     "query BASE VIEW",
		Short:   "List the rows of a view",
		Example: "  ravi bases views query posts waiting",
		Args:    takes(2, 2),
	})
}

// querying finishes a command that lists rows, of a view where a second argument names one.
func (a *app) querying(command *cobra.Command) *cobra.Command {
	var list listFlags
	var pick rowPicker
	list.add(command, listLimit)
	pick.add(command)
	sort := command.Flags().StringSlice("sort", nil, "order by these `fields`, such as status,asked_at:desc")
	archived := command.Flags().Bool("include-archived", false, "list archived rows too")
	command.RunE = func(_ *cobra.Command, args []string) error {
		query, err := a.rowQuery(args[0], pick)
		if err != nil {
			return err
		}
		if query.OrderBy, err = parseSort(*sort); err != nil {
			return err
		}
		if query.Page, query.Archived = list.Page, *archived; len(args) > 1 {
			query.View = args[1]
		}
		if err := a.checkRowFields(args[0], list.fields); err != nil {
			return err
		}
		rows, err := call(a, api.QueryRows, query)
		if err != nil {
			return err
		}
		if a.json && query.View != "" {
			return a.printView(list, rows)
		}
		return printList(a, list, rows, rowColumns(rows.Items, *archived)...)
	}
	return command
}

// checkRowFields refuses a name in --fields that no row of the base has.
func (a *app) checkRowFields(name string, fields []string) error {
	const prefix = "values."
	if len(fields) == 0 {
		return nil
	}
	base, err := call(a, api.ShowBase, api.BaseName{Base: name})
	if err != nil {
		return err
	}
	known := jsonFields(reflect.TypeFor[api.Row]())
	for _, field := range base.FieldNames() {
		known = append(known, prefix+field)
	}
	for _, field := range fields {
		// A path may go on into a list or JSON.
		if path := strings.Split(field, "."); !slices.Contains(known, strings.Join(path[:min(2, len(path))], ".")) {
			if base.Field(field) != nil {
				return usage("in --fields, write %s as %s", field, prefix+field).Suggest([]string{prefix + field})
			}
			return unknownField(field, known)
		}
	}
	return nil
}

// printView also has the rows under the daemon's key.
func (a *app) printView(list listFlags, rows api.List[api.Row]) error {
	page, err := listingOf(list, rows)
	if err != nil {
		return err
	}
	return a.print(struct {
		listing
		Rows []expr.Value `json:"rows"`
	}{page, page.Items}, nil)
}

func rowColumns(rows []api.Row, withArchived bool) []column[api.Row] {
	columns := []column[api.Row]{
		{"id", func(r api.Row) string { return r.ID }},
		{"version", func(r api.Row) string { return strconv.FormatInt(r.Version, 10) }},
	}
	if withArchived {
		columns = append(columns, column[api.Row]{"archived", func(r api.Row) string { return orDash(clock(r.ArchivedAt)) }})
	}
	if len(rows) > 0 {
		for name := range rows[0].Values.Members() {
			columns = append(columns, column[api.Row]{name, func(r api.Row) string { return abridged(valueText(r.Values.Get(name))) }})
		}
	}
	return columns
}

func (a *app) rowsHistoryCommand() *cobra.Command {
	var list listFlags
	command := &cobra.Command{
		Use:     "history BASE ROW",
		Short:   "List who wrote what to a row, oldest first",
		Example: "  ravi bases rows history posts r_1",
		Args:    takes(2, 2),
		RunE: func(_ *cobra.Command, args []string) error {
			writes, err := call(a, api.RowHistory, api.HistoryRequest{RowName: api.RowName{Base: args[0], ID: args[1]}, Page: list.Page})
			if err != nil {
				return err
			}
			return printList(a, list, writes, []column[api.RowWrite]{
				{"version", func(w api.RowWrite) string { return nonZero(w.Version) }},
				{"at", func(w api.RowWrite) string { return clock(w.At) }},
				{"what", func(w api.RowWrite) string { return string(w.Verb) }},
				{"by", func(w api.RowWrite) string { return strings.TrimSpace(w.Actor.ID + " " + w.Actor.Run) }},
				{"changes", changesText},
			}...)
		},
	}
	list.add(command, 0)
	return command
}

func changesText(write api.RowWrite) string {
	var changes []string
	for _, c := range write.Changes {
		changes = append(changes, fmt.Sprintf("%s: %s → %s", c.Field, abridged(valueText(c.Before)), abridged(valueText(c.After))))
	}
	if write.DecidedBy != "" {
		changes = append(changes, "decided by "+write.DecidedBy)
	}
	return strings.Join(changes, "; ")
}
