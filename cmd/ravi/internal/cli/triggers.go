package cli

import (
	"cmp"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"ravi/compiler/daemonjob"
	"ravi/runtime/api"
	"ravi/schema"
	"ravi/schema/expr"
)

func (a *app) triggers() jobGroup {
	return jobGroup{app: a, name: "triggers", noun: "trigger", kinds: []schema.JobKind{schema.Trigger}, columns: []column[jobView]{
		{"id", func(v jobView) string { return v.ID }},
		{"name", func(v jobView) string { return v.Name }},
		{"project", func(v jobView) string { return v.Project }},
		{"state", func(v jobView) string { return string(v.State) }},
		{"wakes on", func(v jobView) string { return cmp.Or(v.Spec.Topic, schema.BaseAddress(v.Spec.Base)) }},
		{"runs", func(v jobView) string { return strconv.FormatInt(v.FireCount, 10) }},
		{"last", func(v jobView) string { return string(v.LastOutcome) }},
	}}
}

func (a *app) triggersCommand() *cobra.Command {
	g := a.triggers()
	return a.group(&cobra.Command{
		Use:   "triggers",
		Short: "List, add and change the jobs that events start",
		Example: `  ravi triggers list
  ravi triggers disable publishing.ask`,
	},
		g.listCommand("List triggers, newest first"), g.showCommand(), g.addTriggerCommand(), g.setCommand(), g.enableCommand(), g.disableCommand(),
		g.braked("test", "Start a trigger with a made-up event", "a made-up event would really run the trigger's steps", g.testTrigger),
		g.removeCommand(), a.topicsCommand())
}

func (g jobGroup) addTriggerCommand() *cobra.Command {
	var o addOptions
	var cooldown string
	command := &cobra.Command{
		Use: "add NAME", Short: "Add an unmanaged trigger: one that is in no file",
		Long: `Add a trigger that is in no file. No apply touches it, and ravi import turns it into a file.
It needs --topic, and one of --shell and --message.`, Args: takes(1, 1),
		Example: `  ravi triggers add 'My trigger' --topic ravi.inbound.reaction --shell 'cat "$RAVI_TRIGGER_DATA_FILE"'`,
		RunE: func(_ *cobra.Command, args []string) error {
			if o.Topic == "" {
				return usage("--topic is missing").Try("List the known ones with: ravi triggers topics")
			}
			pause, err := daemonjob.ParseInterval(cooldown)
			if err != nil {
				return usage("--cooldown: %v", err)
			}
			o.CooldownMs = new(pause.Std().Milliseconds())
			if err := o.finish(g.app, args[0]); err != nil {
				return err
			}
			return g.add(o.Description)
		},
	}
	o.declare(command)
	flags := command.Flags()
	flags.StringVar(&o.Topic, "topic", "", "the NATS subject or `pattern` to hear")
	flags.StringVar(&o.Filter, "filter", "", "only events that meet this `condition`, such as 'data.emoji includes \"👍\"'")
	flags.StringVar(&cooldown, "cooldown", daemonjob.DefaultCooldown.String(), "the least `time` between starts; events inside it wait")
	flags.StringVar(&o.Session, "session", "", "main, isolated, a session's `name`, or a template such as issue-{{data.id}} (RAVI_SESSION_NAME)")
	return command
}

func (g jobGroup) testTrigger(v jobView) error {
	data := expr.Object(
		expr.Member{Key: "_test", Value: expr.Bool(true)},
		expr.Member{Key: "message", Value: expr.Text("Test event fired via CLI")},
		expr.Member{Key: "timestamp", Value: expr.Text(api.WallClock().UTC().Format(time.RFC3339))},
	)
	outcome, err := call(g.app, api.TestTrigger, api.TestRequest{Job: v.ID, Data: []byte(data.Raw())})
	if err != nil {
		return err
	}
	return g.report(v, outcome.Changed, jobWrite{Status: "test_emitted"})
}
