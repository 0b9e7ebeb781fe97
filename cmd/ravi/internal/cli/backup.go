package cli

import (
	"fmt"
	"io"
	"path/filepath"

	"github.com/spf13/cobra"

	"ravi/runtime/api"
	"ravi/runtime/store"
)

func (a *app) backupCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "backup FILE",
		Short: "Write a consistent copy of the store, with or without a runner up",
		Long: `Write a consistent copy of the store to a new file, with or without a runner up.

To restore it, copy it into an empty directory as ` + store.FileName + `, and give that directory to --state.`,
		Example: "  ravi backup monday.db",
		Args:    takes(1, 1),
		RunE:    func(_ *cobra.Command, args []string) error { return a.backup(args[0]) },
	}
}

func (a *app) backup(file string) error {
	path, err := filepath.Abs(file)
	if err != nil {
		return err
	}
	request := api.BackupRequest{Path: path}
	if _, err := callShowing(a, "Copying the store", api.Backup, request); err != nil {
		return err
	}
	return a.print(request, func(w io.Writer) {
		fmt.Fprintf(w, "Wrote %s. To restore it, copy it into an empty state directory as %s.\n", printableLine(path), store.FileName)
	})
}
