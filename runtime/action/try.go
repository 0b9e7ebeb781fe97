package action

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"ravi/internal/wait"
	"ravi/runtime/action/internal/mask"
	"ravi/schema"
)

// try is one call of Run.
type try struct {
	*Runner
	*Request
	args   *arguments
	masker mask.Masker
}

// runGivenRoom waits out a full disk, which is no failure of the step and uses none of its timeout.
func (t *try) runGivenRoom(ctx context.Context) Result {
	const lookInterval = 250 * time.Millisecond
	result := t.run(ctx)
	if result.needsRoom {
		t.logger.Warn("a step waits for room on the disk", "run", t.RunID, "error", result.Error)
	}
	for result.needsRoom && wait.For(ctx, lookInterval) {
		result = t.run(ctx)
	}
	return result
}

func (t *try) run(ctx context.Context) Result {
	timeout := t.Step.Timeout
	if t.Agent != nil {
		timeout = cmp.Or(timeout, t.Agent.Timeout)
	}
	limit := cmp.Or(timeout, schema.DefaultTimeout).Std()
	ctx, cancel := context.WithTimeoutCause(ctx, limit, timeoutError(limit))
	defer cancel()
	switch {
	case t.Verify && t.Step.Verify == "":
		return refused(errors.New("the step has no verify command"))
	case t.Verify || t.Step.Shell != nil || t.hasLocalAgent():
		return t.runProcess(ctx)
	case t.Step.HTTP != nil:
		return t.runHTTP(ctx)
	}
	return t.promptDaemon(ctx)
}

func (r *Request) hasLocalAgent() bool {
	return r.Step.Prompt != nil && r.Agent.IsLocal()
}

func (r *Request) report(p Progress) {
	if r.Progress != nil {
		r.Progress(p)
	}
}

// refused is a failure that another try would meet again.
func refused(err error) Result { return Result{Outcome: Failed, Error: err.Error()} }

// hindered is a failure that may pass.
func hindered(err error) Result { return Result{Outcome: Failed, Error: err.Error(), Retryable: true} }

func inDoubt(err error) Result { return Result{Outcome: Unknown, Error: err.Error()} }

// interruption returns why ctx has ended, or else err.
func interruption(ctx context.Context, err error) error {
	switch cause := context.Cause(ctx); {
	case cause == nil:
		return err
	case errors.Is(cause, context.Canceled):
		return errors.New("stopped before it ended")
	default:
		return cause
	}
}

type timeoutError time.Duration

func (e timeoutError) Error() string { return fmt.Sprintf("timed out after %s", schema.Duration(e)) }
