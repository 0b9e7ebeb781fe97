package cli

import "github.com/spf13/cobra"

func (a *app) reviewCommands() []*cobra.Command {
	return []*cobra.Command{
		a.initCommand(),
		a.fmtCommand(),
		a.validateCommand(),
		a.planCommand(),
		a.applyCommand(),
		a.revisionsCommand(),
		a.rollbackCommand(),
		a.graphCommand(),
		a.explainCommand(),
	}
}
