package engine

import (
	"bytes"
	"cmp"
	"fmt"
	"strings"

	"ravi/runtime/action"
	"ravi/runtime/store"
	"ravi/schema"
)

// doubt deals with a try that may have had its effect. It is never repeated
// blindly: only when that is harmless, or known to be needed.
func (t *Turn) doubt(job *Job, r *store.Run, step *schema.Step, result action.Result, interrupted bool) {
	record := r.Unfinished()
	record.State = store.Unknown
	if !record.Verifying {
		record.Error = result.Error
	}
	if interrupted {
		record.Interruptions++
	} else {
		record.Doubts++
		record.Receipt = ""
	}
	switch {
	case r.Cancelling:
		record.EndedAt = t.Now
		t.endWithNote(job, r, store.Cancelled, fmt.Sprintf("%s; step %q was cut short, and may have had its effect", cancelledByPerson, step.Label))
	case record.Receipt != "" && record.Interruptions <= mostInterruptions:
		t.pause(r, record, 0)
	case step.SafeToRepeat() || job.IsNotifier():
		t.repeat(job, r, step, t.stepDetails(step, record, result))
	case step.Verify != "" && record.Interruptions <= mostInterruptions:
		record.Verifying = true
		t.pause(r, record, 0)
	default:
		t.leaveToPerson(job, r, record.Error, t.stepDetails(step, record, result))
	}
}

// repeat runs a step in doubt again, within bounds.
func (t *Turn) repeat(job *Job, r *store.Run, step *schema.Step, details string) {
	record := r.Unfinished()
	record.State, record.Verifying, record.Receipt = store.Failed, false, ""
	isSpent := record.Doubts > max(leastDoubts, job.retries(step))
	switch {
	case isSpent && step.MayFail:
		t.goOnAfterFailure(job, r, step, action.Output{}, record.Error)
	case isSpent || record.Interruptions > mostInterruptions:
		t.failStep(job, r, record, record.Error, details)
	case record.Doubts == 0:
		t.pause(r, record, 0)
	default:
		t.pause(r, record, backoff(r, step, record.Doubts))
	}
}

// takeVerdict reads the answer of a step's verify command.
func (t *Turn) takeVerdict(job *Job, r *store.Run, step *schema.Step, result action.Result) {
	record := r.Unfinished()
	record.State, record.Verifying = store.Unknown, false
	line, rest, _ := bytes.Cut(result.Output.Text, []byte("\n"))
	verdict := strings.TrimSpace(string(line))
	switch {
	case result.Outcome == action.Succeeded && verdict == "done":
		t.takeSuccess(job, r, step, settledOutput(step.Kind(), rest))
	case result.Outcome == action.Succeeded && verdict == "absent":
		t.repeat(job, r, step, "")
	default:
		answer := cmp.Or(result.Error, fmt.Sprintf(`it said %.80q, not "done" or "absent"`, verdict))
		t.leaveToPerson(job, r, record.Error+"; verify could not tell: "+answer, "")
	}
}

// settledOutput is the output of a step that verify or a person says was done.
func settledOutput(kind schema.StepKind, text []byte) action.Output {
	const statusOK = 200
	if kind == schema.HTTPStep {
		return action.Output{Text: text, Code: statusOK}
	}
	return action.Output{Text: text}
}

func (t *Turn) leaveToPerson(job *Job, r *store.Run, reason, details string) {
	record := r.Unfinished()
	record.EndedAt, record.Error, record.Verifying, record.Receipt = t.Now, reason, false, ""
	r.Error = clip(fmt.Sprintf("step %s: %s", record.Label, reason))
	t.end(job, r, store.Unknown)
	t.alert(job, store.Alert{Kind: store.AlertUnknown, Run: r.ID, Error: r.Error, Details: details})
}
