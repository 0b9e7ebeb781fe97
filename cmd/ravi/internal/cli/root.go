package cli

import (
	"context"
	"runtime/debug"
	"slices"

	"github.com/spf13/cobra"
)

// The groups of the help page.
const (
	groupReview = "review"
	groupRun    = "run"
	groupManage = "manage"
)

// Commands returns the tree of commands, for documenting it.
func Commands() *cobra.Command { return new(app).root() }

func (a *app) root() *cobra.Command {
	root := a.group(&cobra.Command{
		Use:   "ravi",
		Short: "Routines as code: plan them, apply them, run them durably",
		Long: `Routines as code: plan them, apply them, run them durably.

A project is a directory of *.hcl files that declare jobs: triggers, crons and sweeps.
ravi apply stores it in the state, and ravi serve runs what is stored.`,
		Example: `  ravi init
  ravi test
  ravi plan
  ravi apply
  ravi serve`,
	})
	a.addVersionFlag(root)
	root.SilenceErrors, root.SilenceUsage = true, true
	root.SetFlagErrorFunc(flagError)
	flags := root.PersistentFlags()
	flags.StringVar(&a.state, "state", "", "the state `directory`, or a postgres:// URL (RAVI_STATE; default $XDG_STATE_HOME/ravi)")
	flags.StringVar(&a.server, "server", "", "reach a runner at this `URL` (RAVI_SERVER, with RAVI_TOKEN)")
	flags.BoolVar(&a.json, "json", false, "print one JSON object")
	add := func(id, title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: id, Title: title})
		for _, command := range commands {
			command.GroupID = id
			root.AddCommand(command)
		}
	}
	add(groupReview, "Review and apply:", a.reviewCommands()...)
	add(groupRun, "Run and watch:", a.runCommands()...)
	add(groupManage, "Jobs and state:", a.manageCommands()...)
	root.AddCommand(a.lspCommand(), a.versionCommand(), a.completionCommand())
	setHelp(root)
	return root
}

func (a *app) execute(ctx context.Context) (err error) {
	if err := a.forwardForeign(ctx); err != nil {
		return err
	}
	root := a.root()
	root.SetArgs(a.Args)
	root.SetIn(a.Stdin)
	root.SetOut(a.Stdout)
	root.SetErr(a.Stderr)
	root.PersistentPreRun = func(command *cobra.Command, _ []string) {
		a.command = command
		a.tuneCollector()
	}
	command, err := root.ExecuteContextC(ctx)
	if a.command == nil {
		// Parsing stopped early, maybe before it came to --json.
		a.command, a.json = command, a.json || slices.Contains(a.Args, "--json")
	}
	return err
}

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

func (a *app) manageCommands() []*cobra.Command {
	return []*cobra.Command{
		a.basesCommand(),
		a.triggersCommand(),
		a.cronCommand(),
	}
}

// tuneCollector trades memory for time in the review commands, which end soon.
func (a *app) tuneCollector() {
	const percent = 400
	if a.command.GroupID == groupReview && a.env("GOGC") == "" {
		debug.SetGCPercent(percent)
	}
}
