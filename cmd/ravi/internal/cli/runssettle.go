package cli

import (
	"io"

	"github.com/spf13/cobra"

	"ravi/runtime/api"
)

// settlement is what a braked command would do to a run.
type settlement struct {
	Effect string        `json:"effect"`
	Run    api.RunDetail `json:"run"`
}

// settling finishes a command that changes one run, behind the brake. do also says what the change is.
func (a *app) settling(command *cobra.Command, do func(api.RunChange) (run api.RunDetail, effect string, err error)) *cobra.Command {
	execute := command.Flags().Bool("execute", false, "do it; without this, only show the run and exit 3")
	command.Args = takes(1, 1)
	command.RunE = func(_ *cobra.Command, args []string) error {
		run, effect, err := do(api.RunChange{ID: args[0], DryRun: !*execute})
		if err != nil {
			return err
		}
		text := func(w io.Writer) { writeRun(w, run) }
		if !*execute {
			return brake("this would "+effect, settlement{effect, run}, text)
		}
		return a.print(shownRun{run, run.Steps}, text)
	}
	return command
}

func (a *app) runsRetryCommand() *cobra.Command {
	return a.settling(&cobra.Command{
		Use:     "retry ID",
		Short:   "Give a run a new attempt, from the step that did not finish",
		Example: "  ravi runs retry run_1 --execute",
	}, func(change api.RunChange) (api.RunDetail, string, error) {
		run, err := call(a, api.Retry, change)
		return run, "try " + run.ID + " again, from the step that did not finish", err
	})
}

func (a *app) runsCancelCommand() *cobra.Command {
	return a.settling(&cobra.Command{
		Use:     "cancel ID",
		Short:   "Give up on a run, and end its processes",
		Example: "  ravi runs cancel run_1 --execute",
	}, func(change api.RunChange) (api.RunDetail, string, error) {
		run, err := call(a, api.Cancel, change)
		return run, "give " + run.ID + " up, and end any step that is going", err
	})
}

func (a *app) runsResolveCommand() *cobra.Command {
	var in api.Resolution
	var absent bool
	command := &cobra.Command{
		Use:   "resolve ID",
		Short: "Settle an unknown run: say whether its step had its effect",
		Long: `Settle a run that is unknown: its step was cut short, and may or may not have had its effect.
Look at the system that the step acts on, then give --done or --absent.`,
		Example: `  ravi runs resolve run_2 --done --output '{"messageId": "M1"}' --execute
  ravi runs resolve run_3 --absent --execute`,
	}
	flags := command.Flags()
	flags.BoolVar(&in.Done, "done", false, "it had its effect: the run goes on from the next step")
	flags.StringVar(&in.Output, "output", "", "with --done, the `text` that the step gave back")
	flags.BoolVar(&absent, "absent", false, "it had no effect: the step runs again")
	return a.settling(command, func(change api.RunChange) (run api.RunDetail, effect string, err error) {
		switch {
		case in.Done == absent:
			return run, "", usage("give one of --done and --absent")
		case absent && flags.Changed("output"):
			return run, "", usage("--output goes with --done")
		case absent:
			effect = "run the step in doubt again"
		default:
			effect = "take the step in doubt as done, and go on from the next"
		}
		in.RunChange = change
		run, err = call(a, api.Resolve, in)
		return run, effect, err
	})
}
