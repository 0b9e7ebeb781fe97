package cli

import (
	"strings"

	"github.com/spf13/cobra"
)

// setHelp keeps cobra's help, but for what it gets wrong here.
func setHelp(root *cobra.Command) {
	// A group runs only to report a wrong command, so that is no way to use it.
	root.SetUsageTemplate(strings.Replace(root.UsageTemplate(), "{{if .Runnable}}", "{{if not .HasSubCommands}}", 1))
	root.InitDefaultHelpCmd()
	help, _, _ := root.Find([]string{"help"}) // it was just added
	help.Use, help.Short, help.Long = "help [COMMAND...]", "Show a command's help", ""
	help.Example = "  ravi help runs resolve"
	help.RunE = func(_ *cobra.Command, args []string) error {
		command, rest, _ := root.Find(args) // the root takes any argument
		if len(rest) > 0 && command.HasSubCommands() {
			return unknownCommand(command, rest[0])
		}
		command.InitDefaultHelpFlag()
		return command.Help()
	}
}
