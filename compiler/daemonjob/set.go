package daemonjob

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"ravi/schema"
	"ravi/schema/expr"
	"ravi/schema/fault"
	"ravi/schema/schedule"
	"ravi/schema/subject"
	"ravi/schema/suggest"
)

// setter gives a job one value. An empty one clears what is optional.
type setter func(job *schema.Job, value string) error

type setting struct {
	set   setter
	value string
}

func (s setting) apply(job *schema.Job) error {
	if !utf8.ValidString(s.value) || strings.ContainsRune(s.value, 0) {
		return fmt.Errorf("%q is not text in UTF-8", s.value)
	}
	return s.set(job, s.value)
}

type key struct {
	name string
	set  setter
}

func keysOf(kind schema.JobKind) []key {
	keys := []key{
		{"name", setName}, {"description", setDescription}, {"message", setMessage}, {"shell", setShell}, {"exec", setShell},
		{"timeout", setTimeout}, {"env-file", setEnvFile}, {"on-error", setOnError}, {"agent", setAgent}, {"account", setAccount},
		{"session", setSession},
	}
	if kind == schema.Trigger {
		return append(keys, key{"topic", setTopic}, key{"filter", setFilter}, key{"cooldown", setCooldown})
	}
	return append(keys, key{"cron", setCron}, key{"every", setEvery}, key{"tz", setZone}, key{"timezone", setZone},
		key{"reply-session", setSession}, key{"delete-after", setDeleteAfter})
}

// Keys returns what Set can change on a kind of job.
func Keys(kind schema.JobKind) []string {
	var names []string
	for _, k := range keysOf(kind) {
		names = append(names, k.name)
	}
	return names
}

// Set changes one key of a job, as the daemon's set does: "-" or "null" clears it.
func Set(job *schema.Job, name, value string) error {
	names := Keys(job.Kind)
	at := slices.Index(names, name)
	if at < 0 {
		return fault.New(fault.Usage, "there is no key %q; the keys are %s", name, strings.Join(names, ", ")).Suggest(suggest.Nearest(name, names))
	}
	if Clears(value) {
		value = ""
	}
	if err := (setting{keysOf(job.Kind)[at].set, value}).apply(job); err != nil {
		return fault.New(fault.Usage, "%s: %v", name, err)
	}
	return nil
}

// Clears reports whether a value for Set stands for none.
func Clears(value string) bool { return value == "" || value == "-" || value == "null" }

func isBlank(text string) bool { return strings.TrimSpace(text) == "" }

func setName(job *schema.Job, name string) error {
	if isBlank(name) {
		return errors.New("the name is empty")
	}
	job.Name = name
	return nil
}

func setDescription(job *schema.Job, text string) error {
	job.Description = text
	return nil
}

func setOnError(job *schema.Job, target string) error {
	session, found := strings.CutPrefix(target, schema.SessionTargetPrefix)
	switch {
	case target == "":
		job.OnError = nil
		return nil
	case !found:
		return fmt.Errorf("%q is not a target for errors; write notify-session:NAME", target)
	}
	job.OnError = []schema.AlertTarget{{Session: session}}
	return checkSession(session)
}

func checkSession(name string) error {
	if isSessionKey(name) {
		return fmt.Errorf("%s: %w", name, errSessionKey)
	}
	if subject.CheckToken(name) != nil {
		return fmt.Errorf("%q cannot be the name of a session: use one word, with no space, dot, * or >", name)
	}
	return nil
}

func setTopic(job *schema.Job, topic string) error {
	if err := subject.CheckPattern(topic); err != nil {
		return err
	}
	if subject.IsSession(topic) {
		return errors.New("a trigger cannot hear ravi.session.*, where its own prompts would wake it again")
	}
	// The old topic's template does not describe the new one's events.
	if step := firstAction(job); step != nil && step.Prompt != nil && topic != job.Topic {
		step.Prompt.FromCatalog = false
	}
	job.Topic = topic
	return nil
}

func setFilter(job *schema.Job, text string) (err error) {
	if job.Filter = nil; isBlank(text) {
		return nil
	}
	if job.Filter, err = expr.ParseFilter(text); err != nil {
		return &FilterError{Filter: text, cause: err}
	}
	return nil
}

// FilterError is a filter that does not parse. In the daemon, its trigger never fires.
type FilterError struct {
	Filter string
	cause  error
}

func (e *FilterError) Error() string {
	return fmt.Sprintf("the filter %s is not valid: %v", e.Filter, e.cause)
}

// ParseInterval reads a duration of a second or more, which must have a unit.
func ParseInterval(text string) (schema.Duration, error) {
	d, err := schema.ParseDuration(text)
	switch _, isBare := expr.ParseNumber(text); {
	case err != nil:
		return 0, err
	case isBare:
		return 0, fmt.Errorf("%s has no unit; write %[1]ss, %[1]sm, %[1]sh or %[1]sd", text)
	case d.Std() < time.Second:
		return 0, fmt.Errorf("%s is too short; the least is 1s", text)
	}
	return d, nil
}

func setCooldown(job *schema.Job, text string) (err error) {
	if job.Cooldown = 0; text != "" {
		job.Cooldown, err = ParseInterval(text)
	}
	return err
}

func setZone(job *schema.Job, name string) error {
	job.Timezone = name
	_, err := schedule.Zone(name)
	return err
}

// unschedule also ends the deletion that came with running once.
func unschedule(job *schema.Job) {
	job.DeleteAfterRun = job.DeleteAfterRun && job.At.IsZero()
	job.Schedule, job.Every, job.At = "", 0, time.Time{}
}

func setCron(job *schema.Job, spec string) error {
	unschedule(job)
	job.Schedule = strings.Join(strings.Fields(spec), " ")
	_, err := schedule.Cron(job.Schedule, nil)
	return err
}

func setEvery(job *schema.Job, text string) (err error) {
	unschedule(job)
	job.Every, err = ParseInterval(text)
	return err
}

func setAt(job *schema.Job, text string) (err error) {
	unschedule(job)
	job.DeleteAfterRun = true
	job.At, err = schedule.ParseAt(text, time.UTC)
	return err
}

func setDeleteAfter(job *schema.Job, text string) error {
	value, err := (&schema.Field{Name: "delete-after", Type: schema.CheckboxField}).Parse(text)
	if err != nil {
		return fmt.Errorf("%q is not true or false", text)
	}
	job.DeleteAfterRun = expr.Equal(value, expr.Bool(true))
	return nil
}
