package cli

import "github.com/spf13/cobra"

func (a *app) runCommands() []*cobra.Command {
	return []*cobra.Command{
		a.serveCommand(),
		a.signInCommand(),
		a.tokensCommand(),
		a.auditCommand(),
		a.emitCommand(),
		a.statusCommand(),
		a.whyCommand(),
		a.runsCommand(),
		a.backupCommand(),
		a.migrateCommand(),
	}
}
