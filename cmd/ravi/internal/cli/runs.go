package cli

import (
	"cmp"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"ravi/runtime/api"
	"ravi/runtime/store"
	"ravi/schema"
)

func (a *app) runsCommand() *cobra.Command {
	return a.group(&cobra.Command{
		Use:   "runs",
		Short: "Look at runs, and settle those that need a person",
		Long:  "Look at runs, and settle those that need a person. A run is one piece of a job's work.",
		Example: `  ravi runs list
  ravi runs show run_1`,
	},
		a.runsListCommand(), a.runsShowCommand(), a.runsLogsCommand(),
		a.runsRetryCommand(), a.runsCancelCommand(), a.runsResolveCommand())
}

func (a *app) runsListCommand() *cobra.Command {
	var in api.RunsRequest
	var list listFlags
	command := &cobra.Command{
		Use:   "list",
		Short: "List runs, newest first",
		Example: `  ravi runs list --state failed --since 24h
  ravi runs list --job publishing.ask --json`,
		Args: takes(0, 0),
		RunE: func(*cobra.Command, []string) error {
			in.Page = list.Page
			runs, err := call(a, api.Runs, in)
			if err != nil {
				return err
			}
			return printList(a, list, runs, runColumns()...)
		},
	}
	list.add(command, listLimit)
	flags := command.Flags()
	flags.StringVar(&in.Job, "job", "", "only the runs of this `job`")
	flags.Var(&runStateFlag{a, &in}, "state", "only runs that are queued, running, succeeded, empty, skipped, missed, cancelled, failed or unknown; a value with a / is the global --state")
	flags.Var(momentFlag{&in.Since}, "since", "only runs queued since this time, or so long ago")
	return command
}

// runStateFlag is both meanings of --state: a run's state or, with a slash or a dot, the store.
type runStateFlag struct {
	app     *app
	request *api.RunsRequest
}

func (f *runStateFlag) Type() string   { return "state" }
func (f *runStateFlag) String() string { return string(f.request.State) }

func (f *runStateFlag) Set(text string) error {
	if strings.ContainsAny(text, "/.") {
		f.app.state = text
	} else {
		f.request.State = store.RunState(text)
	}
	return nil
}

func runColumns() []column[api.Run] {
	return []column[api.Run]{
		{"id", func(r api.Run) string { return r.ID }},
		{"job", func(r api.Run) string { return r.Job }},
		{"state", runStateText},
		{"cause", func(r api.Run) string { return string(r.Cause) }},
		{"row", func(r api.Run) string { return orDash(r.Row) }},
		{"queued", func(r api.Run) string { return clock(r.QueuedAt) }},
		{"took", func(r api.Run) string { return orDash(took(r.StartedAt, r.EndedAt)) }},
		{"note", func(r api.Run) string { return abridged(cmp.Or(r.Error, r.Note)) }},
	}
}

func runStateText(r api.Run) string {
	switch {
	case r.Shadow:
		return string(r.State) + " (shadow)"
	case r.Parked:
		return string(r.State) + " (parked)"
	}
	return string(r.State)
}

func took(from, to time.Time) string {
	if from.IsZero() || to.Before(from) {
		return ""
	}
	return to.Sub(from).Round(time.Millisecond).String()
}

// shownRun has the run under its own key, and its steps at the top too.
type shownRun struct {
	Run   api.RunDetail `json:"run"`
	Steps []api.Step    `json:"steps"`
}

func (a *app) runsShowCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "show ID",
		Short:   "Show a run: its cause, its steps, and what it waits for",
		Example: "  ravi runs show run_1",
		Args:    takes(1, 1),
		RunE: func(_ *cobra.Command, args []string) error {
			run, err := call(a, api.ShowRun, api.RunName{ID: args[0]})
			if err != nil {
				return err
			}
			return a.print(shownRun{run, run.Steps}, func(w io.Writer) { writeRun(w, run) })
		},
	}
}

func writeRun(w io.Writer, r api.RunDetail) {
	var alert string
	if r.Alert != nil {
		alert = strings.TrimSpace(fmt.Sprintf("%s, of %s %s", r.Alert.Kind, r.Alert.Job, r.Alert.Run))
	}
	writePairs(w,
		pair{"Run", r.ID}, pair{"Job", r.Job}, pair{"State", runStateText(r.Run)},
		pair{"Waits", r.Waits}, pair{"Error", r.Error}, pair{"Note", r.Note},
		pair{"Cause", strings.TrimSpace(string(r.Cause)+" "+r.Source) + ", at " + clock(r.ScheduledAt)},
		pair{"Caused by", r.Parent}, pair{"Event", nonZero(r.Event)}, pair{"Data", r.Data.Compact().Raw()}, pair{"Alert", alert},
		pair{"Row", r.Row}, pair{"Rows", strings.Join(r.Rows, " ")}, pair{"Group", r.Group}, pair{"Key", r.Key},
		pair{"Attempt", nonZero(r.Attempt)}, pair{"Revision", nonZero(r.Revision)},
		pair{"Queued", clock(r.QueuedAt)}, pair{"Started", clock(r.StartedAt)}, pair{"Ended", clock(r.EndedAt)},
	)
	if len(r.Steps) > 0 {
		fmt.Fprintln(w)
	}
	writeTable(w, r.Steps, []column[api.Step]{
		{"step", func(s api.Step) string { return s.Label }},
		{"kind", func(s api.Step) string { return string(s.Kind) }},
		{"state", func(s api.Step) string { return string(s.State) }},
		{"tries", func(s api.Step) string { return orDash(nonZero(s.Tries)) }},
		{"took", func(s api.Step) string { return orDash(took(s.StartedAt, s.EndedAt)) }},
		{"outcome", func(s api.Step) string { return stepOutcome(s, r.Shadow) }},
	}...)
}

func stepOutcome(s api.Step, isShadow bool) string {
	switch {
	case s.Would.Exists():
		return "would: " + s.Would.Raw()
	case s.Error != "":
		return s.Error
	case isShadow:
		return "would not run: its when is false"
	case s.Kind == schema.HTTPStep && s.Code != 0:
		return "status " + strconv.Itoa(s.Code)
	}
	return abridged(s.Result.Raw())
}
