// Package daemonjob translates between our jobs and the Ravi daemon's way of
// describing a trigger or a cron: its JSON, its flags and the keys of its set.
package daemonjob

import (
	"cmp"
	"time"

	"ravi/schema"
	"ravi/schema/expr"
	"ravi/schema/schedule"
)

// The daemon's words for sessions and for what a job executes.
const (
	MainSession     = "main"
	IsolatedSession = "isolated"
	DefaultAgent    = "main"

	executesAgent = "agent"
	executesShell = "shell"
	fromCatalog   = "catalog"
)

// Description is a trigger or, where it has a Schedule, a cron, as the daemon prints it.
type Description struct {
	ID          string `json:"id"`
	Name        string `json:"name"`
	Description string `json:"description,omitempty"`
	Enabled     bool   `json:"enabled"`

	Topic         string `json:"topic,omitempty"`
	Filter        string `json:"filter,omitempty"`
	CooldownMs    *int64 `json:"cooldownMs,omitempty"`
	DebounceMs    int64  `json:"debounceMs,omitempty"`
	Session       string `json:"session,omitempty"`
	MessageSource string `json:"messageSource,omitempty"`

	Schedule       *Schedule `json:"schedule,omitempty"`
	DeleteAfterRun *bool     `json:"deleteAfterRun,omitempty"`
	SessionTarget  string    `json:"sessionTarget,omitempty"`
	Routing        *Routing  `json:"routing,omitempty"`

	ExecutionType string      `json:"executionType,omitempty"`
	Message       string      `json:"message"`
	AgentID       string      `json:"agentId,omitempty"`
	AccountID     string      `json:"accountId,omitempty"`
	ReplySession  string      `json:"replySession,omitempty"`
	ReplySource   schema.Chat `json:"replySource,omitzero"`

	ShellCommand   string `json:"shellCommand,omitempty"`
	ShellTimeoutMs int64  `json:"shellTimeoutMs,omitempty"`
	ShellEnvFile   string `json:"shellEnvFile,omitempty"`
	OnError        string `json:"onError,omitempty"`

	// The rest follows from the above, and is only printed.

	EffectiveAgentID        string `json:"effectiveAgentId,omitempty"`
	OwnerAgentID            string `json:"ownerAgentId,omitempty"`
	MessageTemplateID       string `json:"messageTemplateId,omitempty"`
	FilterStatus            string `json:"filterStatus,omitempty"`
	CooldownDescription     string `json:"cooldownDescription,omitempty"`
	ScheduleDescription     string `json:"scheduleDescription,omitempty"`
	ShellTimeoutDescription string `json:"shellTimeoutDescription,omitempty"`
}

// Schedule says when a cron runs. Every and At are in milliseconds.
type Schedule struct {
	Type     string `json:"type"`
	Cron     string `json:"cron,omitempty"`
	Timezone string `json:"timezone,omitempty"`
	Every    int64  `json:"every,omitempty"`
	At       int64  `json:"at,omitempty"`
}

// The types of schedule.
const (
	ByCron     = "cron"
	ByInterval = "every"
	ByInstant  = "at"
)

// Routing is the session and the chat that a cron's reply session stands for.
type Routing struct {
	Kind        string      `json:"kind"`
	SessionName string      `json:"sessionName,omitempty"`
	Source      schema.Chat `json:"source,omitzero"`
}

// Describe returns a job in the daemon's words. Of several steps, it tells of
// the first that the daemon could have.
func Describe(job *schema.Job) Description {
	d := Description{Name: job.DisplayName(), Description: job.Description, Enabled: !job.Disabled}
	if len(job.OnError) > 0 {
		d.OnError = job.OnError[0].String()
	}
	step, session := firstAction(job), MainSession
	switch {
	case step == nil:
	case step.Prompt != nil:
		session = d.describePrompt(job, step.Prompt)
	default:
		d.describeShell(job, step)
	}
	var chat schema.Chat
	if step != nil {
		if d.AccountID = step.ReplyTo().AccountID; step.ReplyTo().ChatID != "" {
			chat = *step.ReplyTo()
		}
	}
	if job.Kind == schema.Trigger {
		d.describeTrigger(job, session, chat)
	} else {
		d.describeCron(job, session, chat)
	}
	return d
}

func firstAction(job *schema.Job) *schema.Step {
	for i := range job.Steps {
		if step := &job.Steps[i]; step.Prompt != nil || step.Shell != nil {
			return step
		}
	}
	return nil
}

func (d *Description) describePrompt(job *schema.Job, prompt *schema.Prompt) (session string) {
	d.ExecutionType, d.Message = executesAgent, templateText(prompt.Message)
	d.AgentID, d.EffectiveAgentID = prompt.Agent, cmp.Or(prompt.Agent, DefaultAgent)
	if prompt.FromCatalog {
		d.MessageSource, d.MessageTemplateID = fromCatalog, TemplateID(job.Topic)
	}
	if prompt.Isolated {
		return IsolatedSession
	}
	return cmp.Or(templateText(prompt.Session), MainSession)
}

func (d *Description) describeShell(job *schema.Job, step *schema.Step) {
	shell := step.Shell
	d.ExecutionType, d.ShellEnvFile, d.ShellCommand = executesShell, shell.EnvFile, cmp.Or(shell.Command, shell.Script)
	if len(shell.Argv) > 0 {
		d.ShellCommand = (&expr.Expr{Op: expr.OpList, Args: shell.Argv}).String()
	}
	d.ShellTimeoutMs, d.ShellTimeoutDescription = step.Timeout.Std().Milliseconds(), cmp.Or(step.Timeout, schema.DefaultTimeout).String()
	d.AgentID, d.OwnerAgentID = job.Owner, cmp.Or(job.Owner, DefaultAgent)
}

func (d *Description) describeTrigger(job *schema.Job, session string, chat schema.Chat) {
	d.Topic, d.Session, d.ReplySource = cmp.Or(job.Topic, schema.BasesTopic), session, chat
	d.CooldownMs, d.CooldownDescription = new(job.Cooldown.Std().Milliseconds()), job.Cooldown.String()
	d.DebounceMs, d.MessageSource, d.FilterStatus = job.Debounce.Std().Milliseconds(), cmp.Or(d.MessageSource, "manual"), "none"
	d.EffectiveAgentID, d.OwnerAgentID = cmp.Or(d.EffectiveAgentID, d.OwnerAgentID), ""
	if job.Filter != nil {
		text, _ := job.Filter.FilterText()
		d.Filter, d.FilterStatus = cmp.Or(text, job.Filter.String()), "valid"
	}
}

func (d *Description) describeCron(job *schema.Job, session string, chat schema.Chat) {
	d.DeleteAfterRun, d.SessionTarget, d.Routing = new(job.DeleteAfterRun), session, &Routing{Kind: "none"}
	if session != MainSession && session != IsolatedSession {
		d.SessionTarget, d.ReplySession = MainSession, session
	}
	if d.ReplySession != "" || chat != (schema.Chat{}) {
		d.Routing = &Routing{Kind: "resolved-session", SessionName: d.ReplySession, Source: chat}
	}
	switch {
	case job.Schedule != "":
		zone := cmp.Or(job.Timezone, "UTC")
		d.Schedule, d.ScheduleDescription = &Schedule{Type: ByCron, Cron: job.Schedule, Timezone: zone}, "cron: "+job.Schedule+" ("+zone+")"
	case job.Every != 0:
		d.Schedule, d.ScheduleDescription = &Schedule{Type: ByInterval, Every: job.Every.Std().Milliseconds()}, "every "+job.Every.String()
	default:
		d.Schedule, d.ScheduleDescription = &Schedule{Type: ByInstant, At: job.At.UnixMilli()}, "once at "+LocalAt(job)
	}
}

// LocalAt returns the instant of a job that runs once, in the job's zone.
func LocalAt(job *schema.Job) string {
	at := job.At
	if zone, err := schedule.Zone(job.Timezone); err == nil {
		at = at.In(zone)
	}
	return at.Format(time.RFC3339Nano)
}

func templateText(e *expr.Expr) string {
	text, _ := e.TemplateText()
	return cmp.Or(text, e.String())
}

// TemplateID returns the daemon's name for the template of a topic in the catalog.
func TemplateID(topic string) string {
	if topic == "ravi.inbox.mail.received" {
		return "mail-inbox-default"
	}
	return topic
}
