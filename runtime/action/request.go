// Package action does the external steps: shell, http and prompt. It tries a
// step once and says what came of it; the engine decides what happens next.
package action

import (
	"time"

	"ravi/schema"
	"ravi/schema/expr"
)

// Request is one try at an external step.
type Request struct {
	Step *schema.Step
	// Agent is the block that a prompt names, or nil.
	Agent *schema.Agent
	// Scope has no secrets: the Runner adds them.
	Scope   expr.Scope
	Job     Job
	Shipped schema.Shipment
	RunID   string
	Attempt int
	// Key is the same at every try of this step for this work.
	Key string
	// Verify asks the step's verify command about an earlier try, in place of
	// running the step. The answer is the result's Output.
	Verify bool
	// Receipt is what an earlier try reported before it was cut off. With one,
	// a prompt is not sent again, only waited for.
	Receipt string
	// Notice marks a prompt as an alert about Job: its message is sent as it is.
	Notice bool
	// Unread says that nothing reads a shell or http step's output, so that only
	// its logs are kept.
	Unread bool
	// Env holds the variables with which ravi reaches this runner as this run.
	Env []string
	// Progress, where set, hears of a receipt at once, and of the logs of a
	// long step once a second. It is never called after Run returns.
	Progress func(Progress)
}

// Job is the job that a step belongs to.
type Job struct {
	ID      string
	Project string
	Address string
	Name    string
	Routine string
	Kind    schema.JobKind
	// Topic is a trigger's pattern.
	Topic string
}

// Progress is news of a step that is still going.
type Progress struct {
	Logs    Logs
	Receipt string
}

// Outcome says whether a step had its effect.
type Outcome string

// The outcomes of a try.
const (
	Succeeded Outcome = "succeeded"
	Failed    Outcome = "failed"
	// Unknown means that the effect may or may not have happened.
	Unknown Outcome = "unknown"
)

// Result is what came of a try. Its processes have all ended, and secrets are
// masked in every part of it.
type Result struct {
	Outcome Outcome
	Error   string
	// Retryable says that a failure may pass, so the step's retries apply.
	Retryable  bool
	RetryAfter time.Duration
	// Unresolved says that a session name did not resolve, so nothing was sent.
	Unresolved bool
	// Signal names the signal that ended a process.
	Signal string
	Output Output
	Logs   Logs

	// needsRoom says that a full disk kept the step from starting.
	needsRoom bool
}

// MaxOutput is the most of a step's output that a later step can read.
const MaxOutput = 16 << 20

// Output is what a step gave back: stdout, a response body or a reply.
type Output struct {
	Text []byte `json:"text,omitempty"`
	// Code is the exit code or the HTTP status.
	Code int `json:"code,omitempty"`
	// TooLarge says that Text was dropped for being over MaxOutput.
	TooLarge bool `json:"too_large,omitempty"`
}

// Logs holds the first and last 64 KiB of each stream.
type Logs struct {
	Stdout []byte
	Stderr []byte
}
