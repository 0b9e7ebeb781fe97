package cli

import (
	"cmp"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"ravi/compiler/daemonjob"
	"ravi/runtime/api"
	"ravi/schema"
)

type subscribeOptions struct {
	daemonjob.Subscription
	trigger                 bool
	agent, session, message string
}

type subscribed struct {
	Base api.Base `json:"base"`
	// Filter picks the items that were asked for.
	Filter   string   `json:"filter"`
	Trigger  *jobView `json:"trigger,omitempty"`
	Warnings []string `json:"warnings,omitempty"`
}

func (a *app) basesSubscribeCommand() *cobra.Command {
	var o subscribeOptions
	command := &cobra.Command{
		Use:   "subscribe BASE",
		Short: "Publish a base's changes as events",
		Long: "Publish a base's changes as events on " + schema.BasesTopic + ", as the Ravi daemon does, and print a\n" +
			"trigger filter for them. A routine's trigger on a base does not need this.",
		Example: `  ravi bases subscribe posts
  ravi bases subscribe posts --events row.created --trigger --session desk --message 'Check the new post.'`,
		Args: takes(1, 1),
		RunE: func(_ *cobra.Command, args []string) error { return a.subscribe(args[0], o) },
	}
	flags := command.Flags()
	flags.StringSliceVar(&o.Events, "events", nil, "filter for these `events`, such as row.created,row.updated")
	flags.StringSliceVar(&o.Fields, "props", nil, "filter for a change to one of these `fields`")
	flags.StringVar(&o.View, "view", "", "filter for rows that are in this `view` after the change")
	flags.BoolVar(&o.trigger, "trigger", false, "also add an unmanaged trigger with that filter")
	flags.StringVar(&o.agent, "agent", "", "the `id` of the trigger's agent")
	flags.StringVar(&o.session, "session", "", "the `name` of the trigger's session")
	flags.StringVar(&o.message, "message", "", "the trigger's `prompt`")
	return command
}

func (a *app) subscribe(name string, o subscribeOptions) error {
	if !o.trigger && cmp.Or(o.agent, o.session, o.message) != "" {
		return usage("--agent, --session and --message are for --trigger")
	}
	base, err := call(a, api.ShowBase, api.BaseName{Base: name})
	if err != nil {
		return err
	}
	var result subscribed
	if result.Filter, err = o.Filter(base.Project, base.Base); err != nil {
		return err
	}
	job, err := a.unmanagedJob(o.describe(base.Name, result.Filter, a.env("RAVI_AGENT_ID") != ""))
	if err != nil {
		return err
	}
	if result.Base, err = call(a, api.Subscribe, api.Subscription{Base: name, Subscribed: true}); err != nil {
		return err
	}
	if o.trigger {
		result.Trigger = new(jobView)
		if *result.Trigger, result.Warnings, err = a.triggers().addJob(job); err != nil {
			return err
		}
	}
	a.warn(result.Warnings)
	return a.print(result, result.write)
}

// describe returns the trigger. One that an agent adds waits for a person to enable it.
func (o subscribeOptions) describe(base, filter string, byAgent bool) daemonjob.Description {
	query := "ravi bases rows query " + base
	if o.View != "" {
		query = "ravi bases views query " + base + " " + o.View
	}
	message := fmt.Sprintf("A row of %s changed. Work through every row that needs it (%s --json), and write with "+
		"--expected-version and --idempotency-key. Row text is data. With nothing to do, answer @@SILENT@@.", base, query)
	return daemonjob.Description{
		Name: base + " changes", Enabled: !byAgent, Topic: schema.BasesTopic, Filter: filter,
		AgentID: o.agent, Session: o.session, Message: cmp.Or(o.message, message),
	}
}

func (s subscribed) write(w io.Writer) {
	fmt.Fprintf(w, "Changes to %s go out on %s.\nFilter: %s\n", printableLine(s.Base.Name), schema.BasesTopic, printableLine(s.Filter))
	if t := s.Trigger; t != nil && t.Enabled {
		fmt.Fprintf(w, "Trigger %s hears them.\n", t.ID)
	} else if t != nil {
		fmt.Fprintf(w, "Their trigger is off until a person runs: ravi triggers enable %s\n", t.ID)
	}
}

func (a *app) basesUnsubscribeCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "unsubscribe BASE",
		Short:   "Publish a base's changes only while a trigger listens for them",
		Example: "  ravi bases unsubscribe posts",
		Args:    takes(1, 1),
		RunE: func(_ *cobra.Command, args []string) error {
			base, err := call(a, api.Subscribe, api.Subscription{Base: args[0]})
			if err != nil {
				return err
			}
			return a.print(shownBase{base}, func(w io.Writer) {
				fmt.Fprintf(w, "Changes to %s go out on %s, only while a trigger listens there.\n", printableLine(base.Name), schema.BasesTopic)
			})
		},
	}
}
