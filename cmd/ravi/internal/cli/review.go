package cli

import (
	"runtime/debug"

	"github.com/spf13/cobra"
)

func (a *app) reviewCommands() []*cobra.Command {
	return []*cobra.Command{
		a.initCommand(),
		a.fmtCommand(),
		a.importCommand(),
		a.validateCommand(),
		a.testCommand(),
		a.planCommand(),
		a.applyCommand(),
		a.revisionsCommand(),
		a.rollbackCommand(),
		a.graphCommand(),
		a.explainCommand(),
	}
}

// tuneCollector trades memory for time in the review commands, which end soon.
func (a *app) tuneCollector() {
	const percent = 400
	if a.command.GroupID == groupReview && a.env("GOGC") == "" {
		debug.SetGCPercent(percent)
	}
}
