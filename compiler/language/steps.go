package language

import "slices"

const (
	inStep     = Event | Clock | Row | Rows | Step | Run | Alert
	withSecret = inStep | Secret
)

func steps() []*Block {
	when := []Attribute{{Name: "when", Type: "condition", Names: inStep, Doc: "Skip the step when this is false."}}
	external := slices.Concat(when, externalAttributes())
	return []*Block{
		{Type: "shell", Label: "label", Doc: "Starts a process.",
			Results: []string{"stdout", "json", "exit_code"}, Attributes: slices.Concat(shellAttributes(), external)},
		{Type: "http", Label: "label", Doc: "Sends a request.",
			Results: []string{"status", "body", "json"}, Attributes: slices.Concat(httpAttributes(), external)},
		{Type: "prompt", Label: "label", Doc: "Gives a message to an agent. Only a local agent has a result.",
			Results: []string{"reply", "json", "silent"}, Attributes: slices.Concat(promptAttributes(), external)},
		{Type: "publish", Label: "label", Doc: "Emits an event.", Attributes: slices.Concat(publishAttributes(), when)},
		{Type: "insert", Label: "label", Doc: "Adds rows.",
			Results: []string{"ids", "count"}, Attributes: slices.Concat(insertAttributes(), when)},
		{Type: "update", Label: "label", Doc: "Changes a row.",
			Results: []string{"version"}, Attributes: slices.Concat(updateAttributes(), when)},
	}
}

func externalAttributes() []Attribute {
	return []Attribute{
		{Name: "timeout", Type: "duration", Default: "10m", Doc: "How long one try may take."},
		{Name: "retries", Type: "number", Default: "0; 5 for a prompt to the daemon", Doc: "How many more tries follow a failure."},
		{Name: "backoff", Type: "duration", Default: "5s", Doc: "The first wait between tries. It doubles each time."},
		{Name: "idempotent", Type: "bool", Default: "false", Doc: "The step is safe to repeat when nobody knows whether it worked."},
		{Name: "verify", Type: "text", Doc: "A command that prints `done` or `absent`, asked when nobody knows whether the step worked."},
		{Name: "success", Type: "condition", Names: inStep | Result, Doc: "A further test of a step that has worked: it has failed when this is false."},
	}
}

func shellAttributes() []Attribute {
	return []Attribute{
		{Name: "command", Type: "text", Doc: "A command for `sh -c`."},
		{Name: "argv", Type: "list", Names: inStep, Doc: "A program and its arguments, with no shell."},
		{Name: "script", Type: "text", Doc: "A file to ship and run, relative to this file."},
		{Name: "args", Type: "list", Names: inStep, Doc: "The script's arguments."},
		{Name: "env", Type: "object", Names: withSecret, Doc: "Environment variables."},
		{Name: "env_file", Type: "text", Doc: "A file of `KEY=value` lines on the runner's machine."},
		{Name: "stdin", Type: "value", Names: withSecret, Doc: "What the process reads."},
		{Name: "dir", Type: "text", Default: "the routine's own", Doc: "The working directory."},
		replyTo("The chat that a trigger's process finds in `RAVI_TRIGGER_SOURCE_*`."),
		mayFail("`exit_code`, which is then never 0"),
	}
}

func httpAttributes() []Attribute {
	return []Attribute{
		{Name: "url", Type: "text", Required: true, Names: withSecret, Doc: "Where to send it. Run-time values are percent-encoded."},
		{Name: "method", Type: "text", Default: "POST with a body or form, else GET", Doc: "The method.",
			Values: []string{"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"}},
		{Name: "query", Type: "object", Names: withSecret, Doc: "Parameters to add to the URL."},
		{Name: "headers", Type: "object", Names: withSecret, Doc: "Request headers."},
		{Name: "body", Type: "value", Names: withSecret, Doc: "The body. An object goes as JSON."},
		{Name: "form", Type: "object", Names: withSecret, Doc: "Form fields, in place of `body`."},
		mayFail("`status`, which is 0 for no answer"),
	}
}

func promptAttributes() []Attribute {
	return []Attribute{
		{Name: "message", Type: "text", Default: "the topic's template", Names: inStep, Doc: "What to say. It may hold the daemon's `{{data.a.b}}` and `{{topic}}`."},
		{Name: "session", Type: "text", Names: inStep, Doc: "The daemon's session that gets it. It may hold `{{...}}` too."},
		{Name: "agent", Type: "agent", Doc: "The agent that gets it."},
		{Name: "isolated", Type: "bool", Default: "false", Doc: "Use a session of the job's own."},
		replyTo("The chat that gets the daemon's reply."),
	}
}

func mayFail(result string) Attribute {
	return Attribute{Name: "may_fail", Type: "bool", Default: "false", Doc: "Go on when it has failed. Later steps read its " + result + "."}
}

func replyTo(doc string) Attribute {
	return Attribute{Name: "reply_to", Type: "object", Keys: []string{"channel", "account_id", "chat_id", "thread_id"}, Doc: doc}
}

func publishAttributes() []Attribute {
	return []Attribute{
		{Name: "topic", Type: "text", Required: true, Names: inStep, Doc: "The subject. Each run-time value must be one plain token."},
		{Name: "data", Type: "value", Names: inStep, Doc: "The payload."},
	}
}

func insertAttributes() []Attribute {
	return []Attribute{
		{Name: "base", Type: "base", Required: true, Doc: "The base to add to."},
		{Name: "values", Type: "object", Names: inStep, Doc: "One row."},
		{Name: "rows", Type: "list", Names: inStep, Doc: "Many rows, in place of `values`. One object, or empty output, will do too."},
		{Name: "on_conflict", Type: "text", Default: "fail", Values: []string{"fail", "ignore", "update"}, Doc: "What to do when a unique field's value is taken."},
	}
}

func updateAttributes() []Attribute {
	return []Attribute{
		{Name: "set", Type: "object", Names: inStep, Doc: "New values, by field; `null` unsets one."},
		{Name: "append", Type: "object", Names: inStep, Doc: "Values to add to list fields."},
		{Name: "archive", Type: "condition", Names: inStep, Doc: "Archive the row when this is true."},
		{Name: "decide", Type: "object", Names: inStep, Keys: []string{"field", "decision", "by"}, Doc: "Passes on a person's decision on an approval, from an event."},
		{Name: "base", Type: "base", Default: "the job's", Doc: "The base of the row."},
		{Name: "id", Type: "text", Default: "the job's row", Names: inStep, Doc: "The row."},
	}
}
