package engine

import (
	"encoding/json"

	"ravi/runtime/action"
	"ravi/runtime/store"
	"ravi/schema"
	"ravi/schema/expr"
)

// shadow records what each step would do, and does none of it.
func (t *Turn) shadow(job *Job, r *store.Run) {
	e := t.loadEvent(r.Event)
	r.Steps = nil
	for i := range job.Steps {
		step := &job.Steps[i]
		r.Steps = append(r.Steps, store.StepRecord{Label: step.Label, Kind: step.Kind(), State: store.Skipped, StartedAt: t.Now, EndedAt: t.Now})
		record := &r.Steps[i]
		scope, err := t.stepScope(job, r, e, step)
		if err == nil {
			record.Would, err = wouldDo(job, step, scope)
		}
		if err != nil {
			t.failStep(job, r, record, err.Error(), "")
			return
		}
	}
	t.endWithNote(job, r, store.Succeeded, "shadow: no step was done")
}

// wouldDo returns a step's arguments, or nothing where its when is false. What
// depends on an earlier step's result is shown as it was written.
func wouldDo(job *Job, step *schema.Step, scope expr.Scope) (expr.Value, error) {
	if !step.When.Reads("step") {
		if wanted, err := step.When.Test(&scope); !wanted {
			return expr.Value{}, err
		}
	}
	step, err := withoutResults(step)
	if err != nil {
		return expr.Value{}, err
	}
	if step.External() {
		request := action.Request{Step: step, Scope: scope, Job: describe(job)}
		if step.Prompt != nil {
			request.Agent = job.Project.Manifest.Agent(step.Prompt.Agent)
		}
		return action.Resolve(request)
	}
	args, err := resolveInternal(step, &scope)
	return args.object(), err
}

// withoutResults returns a copy of a step in which what reads a result is its own text.
func withoutResults(step *schema.Step) (*schema.Step, error) {
	encoded, err := schema.Marshal(step)
	if err != nil {
		return nil, err
	}
	var copied schema.Step
	if err := json.Unmarshal(encoded, &copied); err != nil {
		return nil, err
	}
	for _, e := range copied.Exprs() {
		spellOutResults(e)
	}
	return &copied, nil
}

// spellOutResults leaves the other members of an object or a list to be evaluated.
func spellOutResults(e *expr.Expr) {
	switch {
	case !e.Reads("step"):
	case e.Op == expr.OpObject || e.Op == expr.OpList:
		for _, part := range e.Args {
			spellOutResults(part)
		}
	default:
		*e = *expr.Literal(expr.Text("(known after an earlier step: " + e.String() + ")"))
	}
}
