package importer

import (
	"strings"

	"github.com/hashicorp/hcl/v2/hclwrite"

	"ravi/compiler/daemonjob"
	"ravi/schema"
	"ravi/schema/expr"
)

// routineFile returns the file of one job. mode is HCL, or empty.
func routineFile(e *Entry, mode string, waivers schema.Waivers) []byte {
	file := hclwrite.NewEmptyFile()
	top, job := block{file.Body()}, &e.job
	top.comment("Imported from " + e.Source + ".")
	for _, note := range e.Notes {
		top.comment(note)
	}
	routine := top.open("routine", job.Routine)
	routine.setText("owner", job.Owner)
	routine.set("mode", mode)
	routine.setTexts("waive", waivers)
	if len(routine.Attributes()) > 0 {
		routine.AppendNewline()
	}
	writeJob(routine.open(string(job.Kind), strings.TrimPrefix(job.Address, job.Routine+".")), job)
	if e.movedFrom != "" {
		top.AppendNewline()
		top.comment("Takes over the job's id, history and pause. It can go after the first apply.")
		moved := top.open("moved")
		moved.setText("from", e.movedFrom)
		moved.setText("to", job.Address)
	}
	// Values that were set as raw text are laid out only by a second pass.
	return hclwrite.Format(file.Bytes())
}

func writeJob(b block, job *schema.Job) {
	b.setText("name", job.Name)
	b.setText("description", job.Description)
	if job.Disabled {
		b.set("enabled", "false")
	}
	b.setText("topic", job.Topic)
	b.set("filter", job.Filter.String())
	b.setDuration("cooldown", job.Cooldown)
	b.setDuration("debounce", job.Debounce)
	if job.Covers != nil {
		b.set("covers", listOf(job.Covers))
	}
	b.setText("schedule", job.Schedule)
	b.setDuration("every", job.Every)
	if !job.At.IsZero() {
		b.setText("at", daemonjob.LocalAt(job))
	}
	b.setText("timezone", job.Timezone)
	for _, target := range job.OnError {
		b.setText("on_error", target.String())
	}
	for i := range job.Steps {
		b.AppendNewline()
		writeStep(b, &job.Steps[i])
	}
}

func listOf(texts []string) string {
	items := make([]expr.Value, len(texts))
	for i, text := range texts {
		items[i] = expr.Text(text)
	}
	return expr.Literal(expr.List(items...)).String()
}

func writeStep(job block, step *schema.Step) {
	b := job.open(string(step.Kind()), step.Label)
	if shell := step.Shell; shell != nil {
		b.setLongText("command", shell.Command)
		if shell.Argv != nil {
			b.set("argv", (&expr.Expr{Op: expr.OpList, Args: shell.Argv}).String())
		}
		b.setLongText("stdin", templateText(shell.Stdin))
		b.setText("dir", shell.Dir)
		b.setDuration("timeout", step.Timeout)
		b.setText("env_file", shell.EnvFile)
		b.setExprs("env", shell.Env)
	} else {
		writePrompt(b, step.Prompt)
	}
	chat := step.ReplyTo()
	b.setTexts("reply_to", map[string]string{"channel": chat.Channel, "account_id": chat.AccountID, "chat_id": chat.ChatID, "thread_id": chat.ThreadID})
}

func writePrompt(b block, prompt *schema.Prompt) {
	if prompt.Agent != "" {
		b.set("agent", expr.Ref("agent", prompt.Agent).String())
	}
	b.setText("session", templateText(prompt.Session))
	if prompt.Isolated {
		b.set("isolated", "true")
	}
	if prompt.FromCatalog {
		b.comment("With no message, it sends the topic's own template.")
	} else {
		b.setLongText("message", templateText(prompt.Message))
	}
}
