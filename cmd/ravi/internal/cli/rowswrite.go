package cli

import (
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"ravi/runtime/api"
	"ravi/schema"
	"ravi/schema/fault"
)

// keyFlag reads an idempotency key, by the daemon's rule.
type keyFlag struct{ key *string }

func addKeyFlag(command *cobra.Command, key *string) {
	command.Flags().Var(keyFlag{key}, "idempotency-key", "write only once for this key, within 24 hours")
}

func (f keyFlag) Type() string   { return "key" }
func (f keyFlag) String() string { return *f.key }

func (f keyFlag) Set(text string) error {
	if !regexp.MustCompile(`^[A-Za-z0-9._:-]+$`).MatchString(text) || len(text) < 8 || len(text) > 128 {
		return usage("a key is 8 to 128 of A-Z, a-z, 0-9 and . _ : -")
	}
	*f.key = text
	return nil
}

// conflictFlag reads what to do when a unique field is taken.
type conflictFlag struct{ *schema.OnConflict }

func addConflictFlag(command *cobra.Command, onConflict *schema.OnConflict) {
	*onConflict = schema.ConflictFail
	command.Flags().Var(conflictFlag{onConflict}, "on-conflict", "when a unique field is taken: fail, ignore, or update that row")
}

func (f conflictFlag) Type() string   { return "action" }
func (f conflictFlag) String() string { return string(*f.OnConflict) }

func (f conflictFlag) Set(text string) error {
	if *f.OnConflict = schema.OnConflict(text); !slices.Contains([]schema.OnConflict{schema.ConflictFail, schema.ConflictIgnore, schema.ConflictUpdate}, *f.OnConflict) {
		return usage("write fail, ignore or update")
	}
	return nil
}

type writtenRow struct {
	Row api.Row `json:"row"`
	// Changed is false where the idempotency key was known, or a conflict left the row as it was.
	Changed  bool `json:"changed"`
	Replayed bool `json:"replayed"`
}

func (a *app) printWritten(written api.Written, err error) error {
	if err != nil {
		return err
	}
	result := writtenRow{Row: written.Rows[0], Changed: written.Created+written.Updated > 0, Replayed: written.Replayed}
	if result.Replayed && !a.json {
		fmt.Fprintln(a.Stderr, "This write was made before, under the same key.")
	} else if !result.Changed && !a.json {
		fmt.Fprintln(a.Stderr, "The row was there already.")
	}
	return a.print(result, func(w io.Writer) { writeRow(w, result.Row) })
}

func (a *app) rowsAddCommand() *cobra.Command {
	var in api.AddRequest
	var given valueFlags
	command := &cobra.Command{
		Use:     "add BASE",
		Short:   "Add a row",
		Example: `  ravi bases rows add posts --set url=https://example.com/a --set 'msg_ids:=["M1"]'`,
		Args:    takes(1, 1),
		RunE: func(_ *cobra.Command, args []string) error {
			values, err := a.readValues(given)
			if err != nil {
				return err
			}
			in.Base, in.Rows = args[0], []api.Values{values}
			return a.printWritten(call(a, api.AddRows, in))
		},
	}
	given.add(command)
	addKeyFlag(command, &in.IdempotencyKey)
	addConflictFlag(command, &in.OnConflict)
	return command
}

const versionHelp = "\n\nIt needs --expected-version, with the version that ravi bases rows get prints, or --last-write-wins."

// updating finishes a command that changes one row. fill says how.
func (a *app) updating(command *cobra.Command, needsVersion bool, fill func(*api.UpdateRequest) error) *cobra.Command {
	var in api.UpdateRequest
	flags := command.Flags()
	flags.Int64Var(&in.ExpectedVersion, "expected-version", 0, "write only if the row is still at this `version`")
	anyVersion := flags.Bool("last-write-wins", false, "write whatever version the row is at")
	addKeyFlag(command, &in.IdempotencyKey)
	command.Args = takes(2, 2)
	command.RunE = func(_ *cobra.Command, args []string) error {
		switch hasVersion := flags.Changed("expected-version"); {
		case hasVersion && *anyVersion, needsVersion && !hasVersion && !*anyVersion:
			return usage("give one of --expected-version and --last-write-wins")
		case hasVersion && in.ExpectedVersion < 1:
			return usage("--expected-version is 1 or more")
		}
		in.RowName = api.RowName{Base: args[0], ID: args[1]}
		if err := fill(&in); err != nil {
			return err
		}
		return a.printWritten(call(a, api.UpdateRow, in))
	}
	return command
}

func (a *app) rowsUpdateCommand() *cobra.Command {
	var given valueFlags
	command := &cobra.Command{
		Use:     "update BASE ROW",
		Short:   "Change a row",
		Long:    "Change a row." + versionHelp,
		Example: "  ravi bases rows update posts r_1 --set status=asked --append msg_ids=M2 --expected-version 1",
	}
	given.add(command)
	appended := command.Flags().StringArray("append", nil, "add to a list: `field=text`, or field:=JSON for several")
	return a.updating(command, true, func(in *api.UpdateRequest) (err error) {
		if len(given.set)+len(given.values)+len(*appended) == 0 {
			return usage("there is nothing to write: give --set, --values or --append")
		}
		if in.Set, err = a.readValues(given); err == nil {
			in.Append, err = readAppends(*appended)
		}
		return err
	})
}

func (a *app) rowsArchiveCommand() *cobra.Command {
	return a.updating(&cobra.Command{
		Use:     "archive BASE ROW",
		Short:   "Put a row out of sight of jobs and queries",
		Long:    "Put a row out of sight of jobs and queries, until it is restored." + versionHelp,
		Example: "  ravi bases rows archive posts r_1 --last-write-wins",
	}, true, func(in *api.UpdateRequest) error {
		in.Archive = new(true)
		return nil
	})
}

func (a *app) rowsRestoreCommand() *cobra.Command {
	return a.updating(&cobra.Command{
		Use:     "restore BASE ROW",
		Short:   "Bring an archived row back",
		Long:    "Bring an archived row back." + versionHelp,
		Example: "  ravi bases rows restore posts r_1 --last-write-wins",
	}, true, func(in *api.UpdateRequest) error {
		in.Archive = new(false)
		return nil
	})
}

func (a *app) approvalCommand(name, short, state string) *cobra.Command {
	command := &cobra.Command{Use: name + " BASE ROW", Short: short, Example: "  ravi bases rows " + name + " posts r_1 --expected-version 1"}
	prop := command.Flags().String("prop", "", "the approval `field`, where the base has several")
	return a.updating(command, false, func(in *api.UpdateRequest) error {
		base, err := call(a, api.ShowBase, api.BaseName{Base: in.Base})
		if err != nil {
			return err
		}
		var names []string
		for _, field := range base.Fields {
			if field.Type == schema.ApprovalField {
				names = append(names, field.Name)
			}
		}
		switch {
		case len(names) == 0:
			return fault.New(fault.InvalidInput, "base %s has no approval field", base.Name)
		case len(names) == 1 && *prop == "":
			*prop = names[0]
		case !slices.Contains(names, *prop):
			return usage("--prop must name an approval of base %s: %s", base.Name, strings.Join(names, ", "))
		}
		in.Set.Text = map[string]string{*prop: state}
		return nil
	})
}
