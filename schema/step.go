package schema

import (
	"net/http"
	"time"

	"ravi/schema/expr"
)

// StepKind is the block type of a step.
type StepKind string

// The kinds of step.
const (
	ShellStep   StepKind = "shell"
	HTTPStep    StepKind = "http"
	PromptStep  StepKind = "prompt"
	PublishStep StepKind = "publish"
	InsertStep  StepKind = "insert"
	UpdateStep  StepKind = "update"
)

// The defaults of external steps.
const (
	DefaultTimeout       = Duration(10 * time.Minute)
	DefaultBackoff       = Duration(5 * time.Second)
	DefaultPromptRetries = 5
)

// Exprs is named expressions: variables, headers or fields.
type Exprs map[string]*expr.Expr

// Step is one thing that a run does. Exactly one of its six kinds is set.
type Step struct {
	Label string     `json:"label"`
	When  *expr.Expr `json:"when,omitempty"`

	Shell   *Shell   `json:"shell,omitempty"`
	HTTP    *HTTP    `json:"http,omitempty"`
	Prompt  *Prompt  `json:"prompt,omitempty"`
	Publish *Publish `json:"publish,omitempty"`
	Insert  *Insert  `json:"insert,omitempty"`
	Update  *Update  `json:"update,omitempty"`

	// The rest is for external steps only.
	Timeout Duration `json:"timeout,omitempty"`
	// Retries is nil for the default, which depends on the kind.
	Retries    *int     `json:"retries,omitempty"`
	Backoff    Duration `json:"backoff,omitempty"`
	Idempotent bool     `json:"idempotent,omitempty"`
	// Verify is a command for sh -c.
	Verify  string     `json:"verify,omitempty"`
	Success *expr.Expr `json:"success,omitempty"`
	// MayFail lets the run go on after a shell or http step has failed.
	MayFail bool `json:"may_fail,omitempty"`
}

// Shell starts a process. Exactly one of Command, Argv and Script is set.
type Shell struct {
	Command string       `json:"command,omitempty"`
	Argv    []*expr.Expr `json:"argv,omitempty"`
	// Script is the Path of a shipped file.
	Script  string       `json:"script,omitempty"`
	Args    []*expr.Expr `json:"args,omitempty"`
	Env     Exprs        `json:"env,omitempty"`
	EnvFile string       `json:"env_file,omitempty"`
	Stdin   *expr.Expr   `json:"stdin,omitempty"`
	Dir     string       `json:"dir,omitempty"`
	// ReplyTo is the chat that a trigger's process finds in RAVI_TRIGGER_SOURCE_*.
	ReplyTo Chat `json:"reply_to,omitzero"`
}

// HTTP sends a request.
type HTTP struct {
	// URL has its run-time parts, secrets aside, wrapped in expr.EscapeURL.
	URL *expr.Expr `json:"url"`
	// Method is always filled in, in upper case.
	Method  string     `json:"method"`
	Query   Exprs      `json:"query,omitempty"`
	Headers Exprs      `json:"headers,omitempty"`
	Body    *expr.Expr `json:"body,omitempty"`
	Form    Exprs      `json:"form,omitempty"`
}

// Prompt gives a message to a local agent, or to a session of the Ravi daemon.
type Prompt struct {
	// Message has its ${...} parts wrapped in expr.EscapeJSON.
	Message *expr.Expr `json:"message"`
	// FromCatalog says that Message is the topic's own template.
	FromCatalog bool `json:"from_catalog,omitempty"`
	// Session has its ${...} parts wrapped in expr.EscapeToken.
	Session  *expr.Expr `json:"session,omitempty"`
	Agent    string     `json:"agent,omitempty"`
	Isolated bool       `json:"isolated,omitempty"`
	// ReplyTo is the chat that gets the daemon's reply.
	ReplyTo Chat `json:"reply_to,omitzero"`
}

// Chat is a conversation on one of the Ravi daemon's channels.
type Chat struct {
	Channel   string `json:"channel"`
	AccountID string `json:"accountId"`
	ChatID    string `json:"chatId"`
	ThreadID  string `json:"threadId,omitempty"`
}

// Publish emits an event.
type Publish struct {
	// Topic has its run-time parts wrapped in expr.EscapeToken.
	Topic *expr.Expr `json:"topic"`
	Data  *expr.Expr `json:"data,omitempty"`
}

// OnConflict says what an insert does with a row whose unique field is taken.
type OnConflict string

// The values of on_conflict.
const (
	ConflictFail   OnConflict = "fail"
	ConflictIgnore OnConflict = "ignore"
	ConflictUpdate OnConflict = "update"
)

// Insert adds rows. Exactly one of Values and Rows is set.
type Insert struct {
	Base       string     `json:"base"`
	Values     *expr.Expr `json:"values,omitempty"`
	Rows       *expr.Expr `json:"rows,omitempty"`
	OnConflict OnConflict `json:"on_conflict,omitempty"`
}

// Update changes the job's row, or the row that ID names.
type Update struct {
	// Base is always filled in.
	Base    string     `json:"base"`
	ID      *expr.Expr `json:"id,omitempty"`
	Set     Exprs      `json:"set,omitempty"`
	Append  Exprs      `json:"append,omitempty"`
	Archive *expr.Expr `json:"archive,omitempty"`
	Decide  *Decide    `json:"decide,omitempty"`
}

// Decide passes on a person's decision on an approval field.
type Decide struct {
	Field    string     `json:"field"`
	Decision *expr.Expr `json:"decision"`
	By       *expr.Expr `json:"by"`
}

// Kind returns the step's block type.
func (s *Step) Kind() StepKind {
	switch {
	case s.Shell != nil:
		return ShellStep
	case s.HTTP != nil:
		return HTTPStep
	case s.Prompt != nil:
		return PromptStep
	case s.Publish != nil:
		return PublishStep
	case s.Insert != nil:
		return InsertStep
	}
	return UpdateStep
}

// ReplyTo returns the chat of a prompt or a shell step, and nil for any other.
func (s *Step) ReplyTo() *Chat {
	switch {
	case s.Prompt != nil:
		return &s.Prompt.ReplyTo
	case s.Shell != nil:
		return &s.Shell.ReplyTo
	}
	return nil
}

// External reports whether the step's effect lies outside the store.
func (s *Step) External() bool { return s.Shell != nil || s.HTTP != nil || s.Prompt != nil }

// SafeToRepeat reports whether running the step twice does no harm.
func (s *Step) SafeToRepeat() bool {
	return s.Idempotent || s.HTTP != nil && (s.HTTP.Method == http.MethodGet || s.HTTP.Method == http.MethodHead)
}
