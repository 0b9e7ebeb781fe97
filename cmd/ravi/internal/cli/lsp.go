package cli

import (
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"ravi/compiler"
	"ravi/compiler/lsp"
)

func (a *app) lspCommand() *cobra.Command {
	var variables variableFlags
	command := &cobra.Command{
		Use:   "lsp [DIR]",
		Short: "Serve an editor: findings, completion, hover and fixes",
		Long: "Serve an editor over the Language Server Protocol, on stdin and stdout.\n\n" +
			"A file belongs to the project in DIR or else to the nearest folder, from its own upwards, that has a project block.",
		Example: "  ravi lsp\n  ravi lsp routines",
		Args:    takes(0, 1),
		RunE:    func(_ *cobra.Command, args []string) error { return a.serveEditor(args, variables) },
	}
	variables.add(command)
	// Some clients add it to every server's command line.
	command.Flags().Bool("stdio", true, "talk on stdin and stdout, the only way there is")
	return command
}

func (a *app) serveEditor(args []string, variables variableFlags) (err error) {
	config := lsp.Config{Version: thisBuild().Version, Now: time.Now,
		Options: func(dir string) (compiler.Options, error) { return a.compilerOptions(dir, variables) }}
	if len(args) > 0 {
		_, root, err := openProject(args[0])
		if err != nil {
			return err
		}
		root.Close()
		if config.Dir, err = filepath.Abs(args[0]); err != nil {
			return err
		}
	}
	if _, err := config.Options("."); err != nil {
		return err
	}
	return lsp.Serve(a.command.Context(), a.Stdin, a.Stdout, config)
}
