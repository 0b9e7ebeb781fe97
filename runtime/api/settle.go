package api

import (
	"ravi/runtime/action"
	"ravi/runtime/engine"
	"ravi/runtime/store"
	"ravi/schema/fault"
)

// RunChange names a run to act on. With DryRun the act is only checked, and the
// answer is the run as it is.
type RunChange struct {
	ID     string `json:"id"`
	DryRun bool   `json:"dryRun,omitempty"`
}

// Retry gives a run a new attempt, from the step that did not finish.
var Retry = Op[RunChange, RunDetail]{name: "runs.retry", role: RoleOperate, do: func(c *call, in RunChange) (RunDetail, error) {
	check := func(tx *store.Tx, w *engine.World, r *store.Run) error { return w.CanRetry(tx, r) }
	return changeRun(c, in, check, (*engine.Turn).Retry)
}}

// Cancel gives a run up.
var Cancel = Op[RunChange, RunDetail]{name: "runs.cancel", role: RoleOperate, do: func(c *call, in RunChange) (RunDetail, error) {
	check := func(_ *store.Tx, _ *engine.World, r *store.Run) error { return engine.CanCancel(r) }
	return changeRun(c, in, check, (*engine.Turn).Cancel)
}}

// Resolution is a person's word on a step in doubt.
type Resolution struct {
	RunChange
	// Done says that the step had its effect, and Output what it gave back.
	Done   bool   `json:"done"`
	Output string `json:"output,omitempty"`
}

// Resolve settles a step in doubt, and lets its run go on.
var Resolve = Op[Resolution, RunDetail]{name: "runs.resolve", role: RoleOperate, do: func(c *call, in Resolution) (RunDetail, error) {
	if len(in.Output) > action.MaxOutput {
		return RunDetail{}, fault.New(fault.LimitExceeded, "the output is over the limit of 16 MiB")
	}
	c.detail = either(in.Done, "done", "absent")
	check := func(tx *store.Tx, _ *engine.World, r *store.Run) error { return engine.CanResolve(tx, r) }
	return changeRun(c, in.RunChange, check, func(t *engine.Turn, r *store.Run) error { return t.Resolve(r, in.Done, []byte(in.Output)) })
}}

func changeRun(c *call, in RunChange, check func(*store.Tx, *engine.World, *store.Run) error, change func(*engine.Turn, *store.Run) error) (RunDetail, error) {
	if in.DryRun {
		return inspectRun(c, in.ID, check)
	}
	return write(c, func(t *engine.Turn) (RunDetail, error) {
		r, err := engine.FindRun(t.Tx(), in.ID)
		if err == nil {
			err = change(t, r)
		}
		if err != nil {
			return RunDetail{}, err
		}
		c.target = r.ID.String()
		return detailRun(t.Tx(), t.World(), r), nil
	})
}
