package cli

import "github.com/spf13/cobra"

func (a *app) validateCommand() *cobra.Command {
	var f reviewFlags
	command := &cobra.Command{
		Use:     "validate [DIR]",
		Aliases: []string{"lint"},
		Short:   "Compile and lint a project",
		Long:    "Compile and lint a project, and report every finding. It needs no state and no network." + dirHelp,
		Example: "  ravi validate\n  ravi validate --strict --format github",
		Args:    takes(0, 1),
		RunE: func(_ *cobra.Command, args []string) error {
			p, err := a.compileProject(projectDir(args), f.variables)
			if err != nil {
				return err
			}
			p.lint()
			return a.printReview(p.reviewed(f.format), refusalOf(p.findings, f.strict))
		},
	}
	f.add(command)
	a.addReviewFormat(command, &f.format)
	return command
}
