package cli

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"ravi/runtime/api"
)

func (a *app) whyCommand() *cobra.Command {
	var in api.WhyRequest
	var data string
	command := &cobra.Command{
		Use:   "why JOB",
		Short: "Say why a job did or did not run",
		Long:  "Say why a job did or did not run: lately, or for one event, row or time." + jobHelp,
		Example: `  ravi why publishing.ask
  ravi why publishing.approve --data '{"emoji": "👎"}'
  ravi why publishing.collect --at 2h`,
		Args: takes(1, 1),
		RunE: func(command *cobra.Command, args []string) error {
			if err := exclusive(command, "event", "data", "row", "at"); err != nil {
				return err
			}
			switch given := command.Flags().Changed; {
			case given("event") && in.Event < 1, given("data") && data == "", given("row") && in.Row == "":
				return usage("--event takes a number from 1 up, --data a JSON value, and --row a row's id")
			case given("data"):
				in.Data = []byte(data)
			}
			in.Job = args[0]
			return a.why(in)
		},
	}
	flags := command.Flags()
	flags.Int64Var((*int64)(&in.Event), "event", 0, "for the stored event of this `number`, which emit and runs show print")
	flags.StringVar(&data, "data", "", "for an event with this `JSON` payload, were it to come now")
	flags.StringVar(&in.Row, "row", "", "for the row with this `id`")
	flags.Var(momentFlag{&in.At}, "at", "for this time, or so long ago")
	return command
}

func (a *app) why(in api.WhyRequest) error {
	explanation, err := call(a, api.Why, in)
	if err != nil {
		return err
	}
	return a.print(explanation, func(w io.Writer) {
		for _, reason := range explanation.Reasons {
			fmt.Fprintln(w, printableLine(reason))
		}
	})
}
