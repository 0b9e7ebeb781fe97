package cli

import "github.com/spf13/cobra"

func (a *app) reviewCommands() []*cobra.Command {
	return []*cobra.Command{
		a.validateCommand(),
		a.planCommand(),
		a.applyCommand(),
	}
}
