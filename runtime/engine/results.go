package engine

import (
	"cmp"
	"fmt"
	"time"

	"ravi/runtime/action"
	"ravi/runtime/store"
	"ravi/schema"
)

const (
	// leastDoubts is how often a step that is safe to repeat, or known to have had
	// no effect, runs again after an unknown outcome, where its retries are fewer.
	leastDoubts = 2
	// mostInterruptions bounds the repeats of a step that takes its runner down.
	mostInterruptions = 25
	longestBackoff    = time.Hour
	longestRetryAfter = 24 * time.Hour
)

// trying returns the run that a try belongs to, or nil once the try is over.
func (t *Turn) trying(try Try) *store.Run {
	if r := t.tx.Run(try.Run); r != nil && r.State == store.Running && r.Try == try.Number && r.Runner != "" {
		return r
	}
	return nil
}

// StepProgressed keeps the news of a try that is still going.
func (t *Turn) StepProgressed(try Try, progress action.Progress) {
	r := t.trying(try)
	if r == nil {
		return
	}
	record := r.Unfinished()
	t.saveLog(r, record, progress.Logs)
	if progress.Receipt != "" {
		record.Receipt = progress.Receipt
		t.save(r)
	}
}

func (t *Turn) saveLog(r *store.Run, record *store.StepRecord, logs action.Logs) {
	label := record.Label
	if record.Verifying {
		label += " (verify)"
	}
	t.tx.SaveLog(r.ID, store.Log{Try: r.Try, Step: label, Logs: logs})
}

// StepEnded takes the result of a try, which frees its worker. A try is
// interrupted when the runner, not the step, is why its outcome is unknown.
func (t *Turn) StepEnded(try Try, result action.Result, interrupted bool) {
	t.Busy--
	if r := t.trying(try); r != nil {
		t.saveLog(r, r.Unfinished(), result.Logs)
		t.takeResult(r, result, interrupted)
		t.settle()
	}
}

// Recover settles the tries that nobody is waiting for any more. Their
// processes must be known to have ended.
func (t *Turn) Recover(isLost func(runner string, try Try) bool) {
	for _, id := range t.tx.RunningIDs() {
		if r := t.tx.Run(id); r != nil && r.Runner != "" && isLost(r.Runner, Try{r.ID, r.Try}) {
			t.takeResult(r, action.Result{Outcome: action.Unknown, Error: errInterrupted.Error()}, true)
			t.settle()
		}
	}
}

func (t *Turn) takeResult(r *store.Run, result action.Result, interrupted bool) {
	job, record := t.jobOf(r), r.Unfinished()
	step := job.step(record.Label)
	if step == nil {
		t.tx.Spoil(fmt.Errorf("%s is at step %q, which its revision does not have", r.ID, record.Label))
		return
	}
	r.Runner = ""
	if result.Outcome == action.Succeeded && !record.Verifying {
		t.checkSuccess(job, r, step, &result)
	}
	switch {
	case result.Outcome == action.Unknown && (interrupted || !record.Verifying):
		t.doubt(job, r, step, result, interrupted)
	case record.Verifying:
		t.takeVerdict(job, r, step, result)
	case result.Unresolved:
		record.State, record.EndedAt = store.Skipped, t.Now
		t.skipUnresolved(job, r, result.Error)
	case result.Outcome == action.Failed:
		t.takeFailure(job, r, step, result)
	default:
		t.takeSuccess(job, r, step, result.Output)
	}
}

// checkSuccess turns a result that the step's success condition refuses into a failure.
func (t *Turn) checkSuccess(job *Job, r *store.Run, step *schema.Step, result *action.Result) {
	if step.Success == nil {
		return
	}
	scope, err := t.stepScope(job, r, t.loadEvent(r.Event), step)
	scope.Result = result.Output.Value(step.Kind())
	holds := false
	if err == nil {
		holds, err = step.Success.Test(&scope)
	}
	switch {
	case result.Output.TooLarge:
		result.Outcome, result.Error = action.Unknown, "success cannot be checked: the output is over the limit of 16 MiB"
	case err != nil:
		result.Outcome, result.Error = action.Unknown, "success cannot be checked: "+err.Error()
	case !holds:
		result.Outcome, result.Retryable, result.Error = action.Failed, true, "success: "+step.Success.Why(&scope)
	}
}

func (t *Turn) takeSuccess(job *Job, r *store.Run, step *schema.Step, output action.Output) {
	markDone(r.Unfinished(), output, t.Now)
	if step.Prompt != nil && job.promptsDaemon(step) {
		r.QuietUntil = t.Now.Add(cmp.Or(step.Timeout, schema.DefaultTimeout).Std())
	}
	if step.Prompt != nil && output.Silent() {
		t.endWithNote(job, r, store.Empty, "the agent had nothing to say")
		return
	}
	t.proceed(job, r)
}

func markDone(record *store.StepRecord, output action.Output, now time.Time) {
	record.State, record.EndedAt, record.Output = store.Succeeded, now, output
	record.Error, record.Receipt, record.Verifying = "", "", false
}

func (t *Turn) takeFailure(job *Job, r *store.Run, step *schema.Step, result action.Result) {
	record := r.Unfinished()
	record.Failures++
	record.Receipt, record.Output = "", action.Output{Code: result.Output.Code}
	if !result.Retryable || record.Failures > job.retries(step) || r.Cancelling {
		if step.MayFail && isAnswer(result) && !r.Cancelling {
			t.goOnAfterFailure(job, r, step, result.Output, result.Error)
		} else {
			t.failStep(job, r, record, result.Error, t.stepDetails(step, record, result))
		}
		return
	}
	record.State, record.Error = store.Failed, result.Error
	t.pause(r, record, max(backoff(r, step, record.Failures), min(result.RetryAfter, longestRetryAfter)))
}

func (j *Job) promptsDaemon(step *schema.Step) bool {
	agent := j.Project.Manifest.Agent(step.Prompt.Agent)
	return !agent.IsLocal()
}

func (j *Job) retries(step *schema.Step) int {
	switch {
	case step.Retries != nil:
		return *step.Retries
	case step.Prompt != nil && j.promptsDaemon(step) && !j.IsNotifier():
		return schema.DefaultPromptRetries
	}
	return 0
}

// backoff doubles with each try, and adds up to a quarter so that runs which
// failed together come back apart. The jitter comes from the run's id, which
// keeps the core free of chance.
func backoff(r *store.Run, step *schema.Step, tries int) time.Duration {
	wait := cmp.Or(step.Backoff, schema.DefaultBackoff).Std()
	for limit := max(wait, longestBackoff); tries > 1 && wait < limit; tries-- {
		wait = min(2*wait, limit)
	}
	const spread = 251
	return wait + wait/(4*spread)*time.Duration((int64(r.ID)*97+int64(r.Try)*31)%spread)
}
