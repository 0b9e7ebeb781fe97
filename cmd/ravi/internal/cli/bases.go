package cli

import (
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"ravi/runtime/api"
	"ravi/schema"
)

func (a *app) basesCommand() *cobra.Command {
	rows := a.group(&cobra.Command{
		Use:   "rows",
		Short: "Read and write the rows of a base",
		Example: `  ravi bases rows query posts
  ravi bases rows get posts r_1`,
	},
		a.rowsAddCommand(), a.rowsGetCommand(), a.rowsQueryCommand(), a.rowsUpdateCommand(),
		a.rowsArchiveCommand(), a.rowsRestoreCommand(), a.rowsHistoryCommand(), a.rowsImportCommand(), a.rowsExportCommand(),
		a.approvalCommand("request-approval", "Set a row's approval to pending", schema.Pending),
		a.approvalCommand("approve", "Approve a row, as one of its approvers", schema.Approved),
		a.approvalCommand("reject", "Reject a row, as one of its approvers", schema.Rejected),
	)
	return a.group(&cobra.Command{
		Use:   "bases",
		Short: "Look at bases, and read and write their rows",
		Long:  "Look at bases, and read and write their rows. A base is a table of durable state that a project declares.",
		Example: `  ravi bases list
  ravi bases rows query posts`,
	},
		a.basesListCommand(), a.basesShowCommand(), a.basesSubscribeCommand(), a.basesUnsubscribeCommand(),
		rows, a.group(&cobra.Command{
			Use:     "views",
			Short:   "Read a base through its saved queries",
			Example: "  ravi bases views query posts waiting",
		}, a.viewsQueryCommand()))
}

func (a *app) basesListCommand() *cobra.Command {
	var list listFlags
	command := &cobra.Command{
		Use:     "list",
		Short:   "List the bases",
		Example: "  ravi bases list",
		Args:    takes(0, 0),
		RunE: func(*cobra.Command, []string) error {
			bases, err := call(a, api.Bases, list.Page)
			if err != nil {
				return err
			}
			return printList(a, list, bases, []column[api.Base]{
				{"base", func(b api.Base) string { return b.Name }},
				{"project", func(b api.Base) string { return b.Project }},
				{"rows", func(b api.Base) string { return strconv.Itoa(b.Rows) }},
				{"description", func(b api.Base) string { return b.Description }},
			}...)
		},
	}
	list.add(command, 0)
	return command
}

type shownBase struct {
	Base api.Base `json:"base"`
}

func (a *app) basesShowCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "show BASE",
		Short:   "Show a base's fields and views",
		Example: "  ravi bases show posts",
		Args:    takes(1, 1),
		RunE: func(_ *cobra.Command, args []string) error {
			base, err := call(a, api.ShowBase, api.BaseName{Base: args[0]})
			if err != nil {
				return err
			}
			return a.print(shownBase{base}, func(w io.Writer) { writeBase(w, base) })
		},
	}
}

func writeBase(w io.Writer, b api.Base) {
	writePairs(w, pair{"Base", b.Name}, pair{"Project", b.Project}, pair{"Description", b.Description},
		pair{"Rows", strconv.Itoa(b.Rows)}, pair{"Subscribed", strconv.FormatBool(b.Subscribed)})
	fmt.Fprintln(w)
	writeTable(w, b.Fields, []column[schema.Field]{
		{"field", func(f schema.Field) string { return f.Name }},
		{"type", func(f schema.Field) string { return string(f.Type) }},
		{"rules", fieldRules},
	}...)
	if len(b.Views) > 0 {
		fmt.Fprintln(w)
	}
	writeTable(w, b.Views, []column[schema.View]{
		{"view", func(v schema.View) string { return v.Name }},
		{"where", func(v schema.View) string {
			if v.Where == nil {
				return "-"
			}
			return v.Where.String()
		}},
	}...)
}

func fieldRules(f schema.Field) string {
	var rules []string
	add := func(holds bool, rule string) {
		if holds {
			rules = append(rules, rule)
		}
	}
	add(f.Required, "required")
	add(f.Unique, "unique")
	add(f.Options != nil, "one of "+strings.Join(f.Options, ", "))
	add(f.Default != nil, "default "+string(f.Default))
	add(f.Approvers != nil, "decided by "+strings.Join(f.Approvers, ", "))
	add(f.Locks != nil, "locks "+strings.Join(f.Locks, ", "))
	return strings.Join(rules, "; ")
}
