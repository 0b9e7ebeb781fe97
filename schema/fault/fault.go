// Package fault is the error that a person or a program can act on: it has a
// stable code, and says what to do next.
package fault

import (
	"errors"
	"fmt"
)

// Code names a kind of failure in JSON output.
type Code string

// The codes.
const (
	Internal        Code = "INTERNAL"
	Usage           Code = "USAGE"
	NeedsExecute    Code = "WRITE_REQUIRES_EXECUTE"
	InvalidConfig   Code = "INVALID_CONFIG"
	LintFailed      Code = "LINT_FAILED"
	TestFailed      Code = "TEST_FAILED"
	PlanStale       Code = "PLAN_STALE"
	InvalidInput    Code = "INVALID_INPUT"
	LimitExceeded   Code = "LIMIT_EXCEEDED"
	Conflict        Code = "CONFLICT"
	VersionConflict Code = "VERSION_CONFLICT"
	Unauthorized    Code = "UNAUTHORIZED"
	Forbidden       Code = "FORBIDDEN"
	Unavailable     Code = "UNAVAILABLE"
	Ambiguous       Code = "AMBIGUOUS"
	NeedsPerson     Code = "NEEDS_PERSON"

	ProjectNotFound  Code = "PROJECT_NOT_FOUND"
	RevisionNotFound Code = "REVISION_NOT_FOUND"
	JobNotFound      Code = "JOB_NOT_FOUND"
	TriggerNotFound  Code = "TRIGGER_NOT_FOUND"
	CronNotFound     Code = "CRON_JOB_NOT_FOUND"
	RunNotFound      Code = "RUN_NOT_FOUND"
	EventNotFound    Code = "EVENT_NOT_FOUND"
	BaseNotFound     Code = "BASE_NOT_FOUND"
	ViewNotFound     Code = "VIEW_NOT_FOUND"
	RuleNotFound     Code = "RULE_NOT_FOUND"
	RowNotFound      Code = "ROW_NOT_FOUND"
	TokenNotFound    Code = "TOKEN_NOT_FOUND"
	WebhookNotFound  Code = "WEBHOOK_NOT_FOUND"
)

// Error is a failure with a code.
type Error struct {
	Code            Code     `json:"code"`
	Message         string   `json:"message"`
	Retryable       bool     `json:"retryable"`
	SuggestedAction string   `json:"suggestedAction"`
	Suggestions     []string `json:"suggestions,omitempty"`
	AcceptedFlags   []string `json:"acceptedFlags,omitempty"`
}

// New returns an error with a formatted message.
func New(code Code, format string, args ...any) *Error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...), Retryable: code == Unavailable}
}

func (e *Error) Error() string { return e.Message }

// Try adds what to do next.
func (e *Error) Try(action string) *Error {
	e.SuggestedAction = action
	return e
}

// Suggest adds the names that may have been meant.
func (e *Error) Suggest(names []string) *Error {
	e.Suggestions = names
	return e
}

// Of returns err with the code of the Error inside it, or as Internal.
func Of(err error) *Error {
	described := Error{Code: Internal}
	if inner, found := errors.AsType[*Error](err); found {
		described = *inner
	}
	described.Message = err.Error()
	return &described
}
