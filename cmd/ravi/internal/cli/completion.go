package cli

import (
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"ravi/schema/suggest"
)

type completionScript struct {
	Script string `json:"script"`
}

// completionCommand is in place of cobra's own, which succeeds for a shell that it does not know.
func (a *app) completionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "completion SHELL",
		Short: "Print the completion script for bash, zsh or fish",
		Long: `Print the completion script for bash, zsh or fish. The .deb and .rpm install all three.
Otherwise, load it from the shell's startup file:

  bash  source <(ravi completion bash)  # needs bash-completion
  zsh   source <(ravi completion zsh)   # after compinit
  fish  ravi completion fish | source`,
		Example:   "  ravi completion bash",
		Args:      takes(1, 1),
		ValidArgs: []string{"bash", "zsh", "fish"},
		RunE: func(command *cobra.Command, args []string) (err error) {
			var script strings.Builder
			switch root := command.Root(); args[0] {
			case "bash":
				err = root.GenBashCompletionV2(&script, true)
			case "zsh":
				err = root.GenZshCompletion(&script)
			case "fish":
				err = root.GenFishCompletion(&script, true)
			default:
				err = usage("the shell is bash, zsh or fish, not %q", args[0]).Suggest(suggest.Nearest(args[0], command.ValidArgs))
			}
			if err != nil {
				return err
			}
			return a.print(completionScript{script.String()}, func(w io.Writer) { fmt.Fprint(w, script.String()) })
		},
	}
}
