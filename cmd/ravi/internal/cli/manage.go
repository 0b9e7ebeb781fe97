package cli

import "github.com/spf13/cobra"

func (a *app) manageCommands() []*cobra.Command {
	return []*cobra.Command{
		a.basesCommand(),
		a.triggersCommand(),
		a.cronCommand(),
	}
}
