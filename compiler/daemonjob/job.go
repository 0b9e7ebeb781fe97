package daemonjob

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"ravi/schema"
	"ravi/schema/catalog"
	"ravi/schema/expr"
)

// DefaultCooldown is what the daemon gives a trigger that sets none.
const DefaultCooldown = schema.Duration(5 * time.Second)

// Job returns the job that does what is described, with no address yet. A
// schedule that names no zone gets the one given.
func (d *Description) Job(zone string) (schema.Job, error) {
	job := schema.Job{Kind: schema.Cron, Disabled: !d.Enabled}
	var settings []setting
	if d.Schedule == nil {
		job.Kind, settings = schema.Trigger, d.triggerSettings(&job)
	} else {
		settings = d.cronSettings(zone)
	}
	settings = append(settings, d.actionSettings()...)
	settings = append(settings, setting{setName, d.Name}, setting{setDescription, d.Description}, setting{setOnError, d.OnError})
	for _, s := range settings {
		if err := s.apply(&job); err != nil {
			return job, err
		}
	}
	*job.Steps[0].ReplyTo() = d.chat()
	return job, nil
}

func (d *Description) triggerSettings(job *schema.Job) []setting {
	job.Cooldown, job.Debounce = DefaultCooldown, milliseconds(d.DebounceMs)
	if d.CooldownMs != nil {
		job.Cooldown = milliseconds(*d.CooldownMs)
	}
	return []setting{{setTopic, d.Topic}, {setFilter, d.Filter}}
}

func milliseconds(n int64) schema.Duration {
	return schema.Duration(n) * schema.Duration(time.Millisecond)
}

func (d *Description) cronSettings(zone string) []setting {
	s := d.Schedule
	settings := []setting{{setZone, cmp.Or(s.Timezone, zone)}}
	switch s.Type {
	case ByCron:
		settings = append(settings, setting{setCron, s.Cron})
	case ByInterval:
		settings = append(settings, setting{setEvery, milliseconds(s.Every).String()})
	case ByInstant:
		settings = append(settings, setting{setAt, time.UnixMilli(s.At).UTC().Format(time.RFC3339Nano)})
	default:
		settings = append(settings, setting{refuseScheduleType, s.Type})
	}
	if d.DeleteAfterRun != nil && *d.DeleteAfterRun {
		settings = append(settings, setting{setDeleteAfter, "true"})
	}
	return settings
}

func refuseScheduleType(_ *schema.Job, kind string) error {
	return fmt.Errorf("a schedule of type %q is not cron, every or at", kind)
}

func (d *Description) actionSettings() []setting {
	if d.ExecutionType == executesShell || d.ExecutionType == "" && d.ShellCommand != "" {
		settings := []setting{{setShell, d.ShellCommand}, {setEnvFile, d.ShellEnvFile}, {setAgent, d.AgentID}}
		if d.ShellTimeoutMs != 0 {
			settings = append(settings, setting{setTimeout, milliseconds(d.ShellTimeoutMs).String()})
		}
		return settings
	}
	message := setting{setMessage, d.Message}
	topic, _ := catalog.Lookup(d.Topic, nil)
	if d.Schedule == nil && (d.Message == "" || d.MessageSource == fromCatalog && d.Message == topic.Template) {
		message = setting{setCatalogMessage, topic.Template}
	}
	// The daemon's default agent need not be called main.
	agent := d.AgentID
	if agent == "" && d.EffectiveAgentID != DefaultAgent {
		agent = d.EffectiveAgentID
	}
	return []setting{message, {setAgent, agent}, {setSession, d.session()}}
}

func setCatalogMessage(job *schema.Job, template string) error {
	if template == "" {
		return fmt.Errorf("the trigger needs a message or a shell command, since %s has no template", job.Topic)
	}
	job.Steps = []schema.Step{{Label: promptLabel, Prompt: &schema.Prompt{Message: expr.ParseTemplate(template, expr.InMessage), FromCatalog: true}}}
	return nil
}

// session returns where the prompt goes: a reply session takes the place of the main one.
func (d *Description) session() string {
	session := cmp.Or(d.Session, d.SessionTarget, MainSession)
	switch {
	case session != MainSession:
		return session
	case d.Routing != nil && d.Routing.SessionName != "":
		return d.Routing.SessionName
	case d.HasUnknownSession():
		return MainSession
	}
	return cmp.Or(d.ReplySession, MainSession)
}

// HasUnknownSession reports whether the job runs in a session that is given by
// its key, which only the daemon can turn into a name.
func (d *Description) HasUnknownSession() bool {
	return isSessionKey(d.ReplySession) && cmp.Or(d.Session, d.SessionTarget, MainSession) == MainSession &&
		d.ShellCommand == "" && (d.Routing == nil || d.Routing.SessionName == "")
}

func isSessionKey(session string) bool { return strings.HasPrefix(session, "agent:") }

var errSessionKey = errors.New("that is a session's key, which only the daemon can look up; give the session's name")

func (d *Description) chat() schema.Chat {
	chat := d.ReplySource
	if d.Routing != nil {
		chat = cmp.Or(d.Routing.Source, chat)
	}
	chat.AccountID = cmp.Or(d.AccountID, chat.AccountID)
	return chat
}

// Label turns a display name into a label that is easy to type.
func Label(name string) string {
	const longest = 48
	bare := strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Mn, r) {
			return -1
		}
		return r
	}, norm.NFD.String(name))
	return cmp.Or(strings.ReplaceAll(strings.TrimSuffix(expr.Slug(bare, longest), "-"), "-", "_"), "job")
}
