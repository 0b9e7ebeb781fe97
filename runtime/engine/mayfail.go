package engine

import (
	"ravi/runtime/action"
	"ravi/runtime/store"
	"ravi/schema"
)

// noExitCode is what later steps read of a shell step that failed with no code of its own.
const noExitCode = -1

// goOnAfterFailure finishes a step that may fail and has, and takes the next.
// The record counts as succeeded, so that a retry passes over it, and keeps its error.
func (t *Turn) goOnAfterFailure(job *Job, r *store.Run, step *schema.Step, output action.Output, reason string) {
	if step.Shell != nil && output.Code == 0 {
		output.Code = noExitCode
	}
	record := r.Unfinished()
	markDone(record, output, t.Now)
	record.Error = clip(reason)
	t.proceed(job, r)
}

// isAnswer tells a failure of what a step asked from one of the step itself,
// such as a secret that is not set, which no may_fail excuses.
func isAnswer(result action.Result) bool { return result.Retryable || result.Output.Code != 0 }

// StateOf returns the state of a step as people see it.
func StateOf(record *store.StepRecord) store.RunState {
	if record.State == store.Succeeded && record.Error != "" {
		return store.Failed
	}
	return record.State
}
