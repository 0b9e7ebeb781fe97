package daemonjob

import (
	"errors"
	"fmt"

	"ravi/schema"
	"ravi/schema/expr"
)

// The labels of the one step that a daemon's job has.
const (
	promptLabel = "ask"
	shellLabel  = "run"
)

// onlyStep returns the job's one step of a kind, since a key cannot say which of several it means.
func onlyStep(job *schema.Job, kind schema.StepKind) (*schema.Step, error) {
	var found []*schema.Step
	for i := range job.Steps {
		if job.Steps[i].Kind() == kind {
			found = append(found, &job.Steps[i])
		}
	}
	switch len(found) {
	case 0:
		return nil, fmt.Errorf("it is for a %s step, and this job has none", kind)
	case 1:
		return found[0], nil
	}
	return nil, fmt.Errorf("this job has %d %s steps; change the one you mean in its file", len(found), kind)
}

// stepLike returns the job's step of the same kind as blank. A job of one step
// is switched to that kind.
func stepLike(job *schema.Job, blank schema.Step) (*schema.Step, error) {
	switch {
	case job.Repeats():
		return nil, errors.New("this sweep repeats its triggers, and has no step of its own")
	case len(job.Steps) == 1 && job.Steps[0].Kind() != blank.Kind():
		if chat := job.Steps[0].ReplyTo(); chat != nil {
			*blank.ReplyTo() = *chat
		}
		job.Steps[0] = blank
	case len(job.Steps) == 0:
		job.Steps = []schema.Step{blank}
	}
	return onlyStep(job, blank.Kind())
}

func setMessage(job *schema.Job, text string) error {
	if isBlank(text) {
		return errors.New("the message is empty")
	}
	step, err := stepLike(job, schema.Step{Label: promptLabel, Prompt: &schema.Prompt{}})
	if err != nil {
		return err
	}
	step.Prompt.Message, step.Prompt.FromCatalog = template(job, text, expr.InMessage), false
	return nil
}

// template leaves a cron's text as it is: it has no event to read.
func template(job *schema.Job, text, manner string) *expr.Expr {
	if job.Kind != schema.Trigger {
		return expr.TextLiteral(text)
	}
	return expr.ParseTemplate(text, manner)
}

func setShell(job *schema.Job, command string) error {
	if isBlank(command) {
		return errors.New("the command is empty")
	}
	step, err := stepLike(job, schema.Step{Label: shellLabel, Shell: &schema.Shell{}})
	if err == nil {
		step.Shell.Command, step.Shell.Argv, step.Shell.Script, step.Shell.Args = command, nil, "", nil
	}
	return err
}

func setTimeout(job *schema.Job, text string) error {
	step, err := onlyStep(job, schema.ShellStep)
	if err != nil {
		return err
	}
	if step.Timeout = 0; text == "" {
		return nil
	}
	if step.Timeout, err = schema.ParseDuration(text); err == nil && step.Timeout <= 0 {
		return errors.New("the timeout must be longer than nothing")
	}
	return err
}

func setEnvFile(job *schema.Job, path string) error {
	step, err := onlyStep(job, schema.ShellStep)
	if err == nil {
		step.Shell.EnvFile = path
	}
	return err
}

// setAgent names the owner of a job that only runs a command, as in the daemon.
func setAgent(job *schema.Job, agent string) error {
	if len(job.Steps) == 1 && job.Steps[0].Shell != nil {
		job.Owner = agent
		return nil
	}
	step, err := onlyStep(job, schema.PromptStep)
	if err == nil {
		step.Prompt.Agent = agent
	}
	return err
}

func setAccount(job *schema.Job, account string) error {
	step := firstAction(job)
	switch {
	case step == nil:
		return errors.New("it is for a prompt or a shell step, and this job has none")
	case account == "":
		*step.ReplyTo() = schema.Chat{}
	default:
		step.ReplyTo().AccountID = account
	}
	return nil
}

func setSession(job *schema.Job, session string) error {
	step, err := onlyStep(job, schema.PromptStep)
	if err != nil {
		return err
	}
	prompt := step.Prompt
	if prompt.Session, prompt.Isolated = nil, session == IsolatedSession; prompt.Isolated || session == MainSession || session == "" {
		return nil
	}
	if prompt.Session = template(job, session, expr.InSession); prompt.Session.Op == expr.OpLiteral {
		return checkSession(session)
	}
	return nil
}
