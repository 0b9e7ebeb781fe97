package cli

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"ravi/runtime/runner"
	"ravi/runtime/store"
)

func (a *app) migrateCommand() *cobra.Command {
	var to string
	command := &cobra.Command{
		Use:   "migrate --to URL",
		Short: "Copy a SQLite store into an empty PostgreSQL database",
		Long: `Copy the store in the --state directory into an empty PostgreSQL database, whole or not at all.

Stop its runner first, and do not serve the directory again: both would run the same work.`,
		Example: `  ravi migrate --to "$DATABASE_URL"`,
		Args:    takes(0, 0),
		RunE:    func(*cobra.Command, []string) error { return a.migrate(to) },
	}
	command.Flags().StringVar(&to, "to", "", "the postgres:// `URL` of the new store")
	return command
}

type migrateResult struct {
	To     string            `json:"to"`
	Tables []store.TableSize `json:"tables"`
}

func (a *app) migrate(to string) error {
	if a.server != "" || a.state == "" && a.env("RAVI_SERVER") != "" {
		return usage("migrate works on the machine that has the store, not through a server")
	}
	from, err := a.stateLocation()
	if err != nil {
		return err
	}
	progress := a.showProgress("Copying the store")
	tables, err := runner.Migrate(a.command.Context(), from, to)
	progress.erase()
	if err != nil {
		return err
	}
	result := migrateResult{store.Describe(to), tables}
	return a.print(result, func(w io.Writer) {
		var rows int64
		for _, table := range tables {
			rows += table.Rows
		}
		fmt.Fprintf(w, "Copied %d rows in %d tables to %s, and counted them there.\n", rows, len(tables), printableLine(result.To))
		fmt.Fprintf(w, "Serve that URL from now on. With --local-dir %s the routines keep their working directories.\n", printableLine(from))
	})
}
