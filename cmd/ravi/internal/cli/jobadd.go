package cli

import (
	"cmp"
	"path/filepath"

	"github.com/spf13/cobra"

	"ravi/compiler/daemonjob"
	"ravi/compiler/edit"
	"ravi/schema"
)

// addOptions is the flags that triggers add and cron add share.
type addOptions struct {
	daemonjob.Description
	timeout schema.Duration
}

func (o *addOptions) declare(command *cobra.Command) {
	flags := command.Flags()
	flags.StringVar(&o.Message, "message", "", "the `prompt` for an agent")
	flags.StringVar(&o.AgentID, "agent", "", "the `id` of the agent that gets it (RAVI_AGENT_ID)")
	flags.StringVar(&o.AccountID, "account", "", "the `account` that replies")
	flags.StringVar(&o.ShellCommand, "shell", "", "run this `command` with sh -c, and wake no agent")
	flags.StringVar(&o.ShellCommand, "exec", "", "the same as --shell `command`")
	flags.Var(durationFlag{&o.timeout}, "timeout", "how long the command may take (default 10m)")
	flags.StringVar(&o.ShellEnvFile, "env-file", "", "a `file` of KEY=value lines for the command")
	flags.StringVar(&o.OnError, "on-error", "", "whom to tell of a failure: `notify-session:NAME`")
	flags.StringVar(&o.Description.Description, "description", "", "what the job is for")
}

// finish checks the flags against each other, and completes the description.
func (o *addOptions) finish(a *app, name string) (err error) {
	given := a.command.Flags().Changed
	isShell := given("shell") || given("exec")
	if err := cmp.Or(exclusive(a.command, "message", "shell", "exec"), exclusive(a.command, "isolated", "shell", "exec")); err != nil {
		return err
	}
	switch {
	case !isShell && (given("timeout") || given("env-file")):
		return usage("--timeout and --env-file are for a job with --shell")
	case isShell && o.ShellCommand == "":
		return usage("the command is empty")
	case given("timeout") && o.timeout <= 0:
		return usage("--timeout must be longer than nothing")
	case o.ShellEnvFile != "":
		o.ShellEnvFile, err = filepath.Abs(o.ShellEnvFile)
	}
	o.Name, o.Enabled, o.ShellTimeoutMs = name, true, o.timeout.Std().Milliseconds()
	return err
}

// takeCallersPlace gives a job the agent and the chat of the daemon's turn that
// adds it, and a trigger that turn's session too, where it names none.
func (a *app) takeCallersPlace(d *daemonjob.Description) {
	d.AgentID = cmp.Or(d.AgentID, a.env("RAVI_AGENT_ID"))
	if d.Session != "" && d.Session != daemonjob.MainSession && d.Session != daemonjob.IsolatedSession {
		return
	}
	if d.Schedule == nil {
		d.Session = cmp.Or(d.Session, a.env("RAVI_SESSION_NAME"))
	}
	chat := schema.Chat{Channel: a.env("RAVI_CHANNEL"), AccountID: a.env("RAVI_ACCOUNT_ID"), ChatID: a.env("RAVI_CHAT_ID")}
	if chat.Channel != "" && chat.AccountID != "" && chat.ChatID != "" {
		d.ReplySource = chat
	}
}

// unmanagedJob returns the job that a command describes.
func (a *app) unmanagedJob(d daemonjob.Description) (schema.Job, error) {
	a.takeCallersPlace(&d)
	job, err := d.Job("")
	if err != nil {
		return job, usage("%v", err)
	}
	edit.Place(&job)
	return job, nil
}

// addJob adds an unmanaged job, and returns it with its warnings.
func (g jobGroup) addJob(job schema.Job) (jobView, []string, error) {
	next, err := g.editProject(schema.AdHocProject, "add "+job.Address, func(m *schema.Manifest) (*schema.Manifest, error) {
		return edit.Add(m, job), nil
	})
	if err != nil {
		return jobView{}, nil, err
	}
	v, err := g.find(schema.AdHocProject + "/" + job.Address)
	return v, edit.Warnings(next, job.Address), err
}

func (g jobGroup) add(d daemonjob.Description) error {
	job, err := g.unmanagedJob(d)
	if err != nil {
		return err
	}
	v, warnings, err := g.addJob(job)
	if err != nil {
		return err
	}
	return g.report(v, true, jobWrite{Status: "created", Warnings: warnings, MessageTemplate: templateOf(v)})
}

// messageTemplate says where a trigger's message came from.
type messageTemplate struct {
	Source     string `json:"source"`
	TopicID    string `json:"topicId,omitempty"`
	TemplateID string `json:"templateId,omitempty"`
}

func templateOf(v jobView) *messageTemplate {
	switch {
	case v.Kind != schema.Trigger:
		return nil
	case v.MessageTemplateID != "":
		return &messageTemplate{"catalog_default", v.Topic, v.MessageTemplateID}
	}
	return &messageTemplate{Source: "explicit"}
}
