package engine

import (
	"fmt"
	"slices"
	"time"

	"ravi/runtime/action"
	"ravi/runtime/store"
	"ravi/schema"
	"ravi/schema/expr"
)

// proceed takes a running run's steps in order, up to the next external one.
func (t *Turn) proceed(job *Job, r *store.Run) {
	e := t.loadEvent(r.Event)
	for i := range job.Steps {
		step := &job.Steps[i]
		record := r.Step(step.Label)
		if record != nil && record.Finished() {
			continue
		}
		if step.External() && r.Cancelling {
			t.endWithNote(job, r, store.Cancelled, cancelledByPerson)
			return
		}
		if record == nil {
			r.Steps = append(r.Steps, store.StepRecord{Label: step.Label, Kind: step.Kind(), StartedAt: t.Now})
			record = &r.Steps[len(r.Steps)-1]
		}
		scope, err := t.stepScope(job, r, e, step)
		wanted := err == nil
		// A step in doubt is past its when.
		if wanted && record.State != store.Unknown {
			if wanted, err = step.When.Test(&scope); err != nil {
				err = fmt.Errorf("when: %w", err)
			}
		}
		switch {
		case err != nil:
		case !wanted:
			record.State, record.EndedAt = store.Skipped, t.Now
			continue
		case step.External():
			t.launch(job, r, step, record, scope)
			return
		default:
			record.Result, err = t.runInternal(job, r, e, step, &scope)
		}
		if err != nil {
			t.failInternal(job, r, record, err)
			return
		}
		record.State, record.EndedAt, record.Error = store.Succeeded, t.Now, ""
	}
	t.end(job, r, store.Succeeded)
}

// launch records a try, which starts once the turn is committed.
func (t *Turn) launch(job *Job, r *store.Run, step *schema.Step, record *store.StepRecord, scope expr.Scope) {
	if !t.canStart() {
		t.pause(r, record, 0)
		return
	}
	r.Try++
	r.Runner, r.WakeAt, record.State = t.Runner, time.Time{}, store.Running
	if !record.Verifying && record.Receipt == "" {
		record.Tries++
	}
	request := action.Request{
		Step: step, Scope: scope, Job: describe(job), Shipped: job.Shipped,
		RunID: r.ID.String(), Attempt: r.Attempt + record.Failures + record.Doubts + record.Interruptions, Key: t.stepKey(r, step.Label),
		Verify: record.Verifying, Receipt: record.Receipt, Unread: !record.Verifying && !isOutputRead(job, step),
	}
	if step.Prompt != nil {
		request.Agent = job.Project.Manifest.Agent(step.Prompt.Agent)
	}
	if job.isSessionNotifier() {
		request.Notice, request.Job = true, t.describeByID(r.Alert.Job)
	}
	t.Busy++
	t.effects.Start = append(t.effects.Start, Start{Try: Try{r.ID, r.Try}, Request: request})
	t.save(r)
}

// pause leaves a running run between tries, to go on after a wait.
func (t *Turn) pause(r *store.Run, record *store.StepRecord, wait time.Duration) {
	if record.State == "" {
		record.State = store.Queued
	}
	r.Runner, r.WakeAt = "", t.Now.Add(wait)
	t.save(r)
}

// resume goes on with a run whose pause is over, once it has a worker.
func (t *Turn) resume(r *store.Run) {
	const workerWait = 250 * time.Millisecond
	job := t.jobOf(r)
	if job.needsWorker() && t.Busy >= t.Workers {
		r.WakeAt = t.Now.Add(workerWait)
		t.save(r)
		return
	}
	t.proceed(job, r)
}

// jobOf returns the definition that a running run began on.
func (t *Turn) jobOf(r *store.Run) *Job {
	current := t.world.Job(r.Job)
	if current != nil && current.Project.Name() == r.Project && current.Project.Revision.Number == r.Revision {
		return current
	}
	project := &Project{
		Revision: store.Revision{Project: r.Project, Number: r.Revision},
		Manifest: t.worlds.manifest(t.tx, r.Project, r.Revision),
	}
	if now := t.world.Project(r.Project); now != nil {
		project.tables = now.tables
	}
	if project.Manifest == nil {
		project.Manifest = &schema.Manifest{}
	}
	spec := specAt(project.Manifest, r.Address)
	if spec == nil {
		t.tx.Spoil(fmt.Errorf("revision %d of %s has no %s, which %s runs", r.Revision, r.Project, r.Address, r.ID))
		spec = &schema.Job{}
	}
	job := newJob(t.tx, r.Job, project, spec)
	if job.Table == nil && spec.Base != "" && current != nil {
		// The base was moved.
		job.Table = current.Table
	}
	return job
}

func describe(job *Job) action.Job {
	return action.Job{
		ID: job.ID.String(), Project: job.Project.Name(), Address: job.Address, Name: job.DisplayName(),
		Routine: job.Routine, Kind: job.Kind, Topic: job.Topic,
	}
}

func (t *Turn) describeByID(id store.JobID) action.Job {
	if job := t.world.Job(id); job != nil {
		return describe(job)
	}
	name := t.world.NameOf(id)
	return action.Job{ID: id.String(), Project: name.Project, Address: name.Address, Name: name.Address}
}

// stepScope builds what a step reads.
func (t *Turn) stepScope(job *Job, r *store.Run, e *event, step *schema.Step) (expr.Scope, error) {
	scope := expr.Scope{Zone: job.Zone}
	if e != nil {
		scope = e.scope(job)
	}
	scope.Now, scope.Row = t.Now, r.Seen
	if r.Alert != nil {
		scope.Alert = t.alertValue(r.Alert)
	}
	if reads(step, "run", "") {
		scope.Run = runValue(r, t.state(r.Job))
	}
	if job.Batch && job.Table != nil && (step.External() || reads(step, "rows", "")) {
		rows := make([]expr.Value, 0, len(r.Rows))
		for _, id := range r.Rows {
			if row := t.tx.Row(id); row != nil {
				rows = append(rows, job.Table.Read(row))
			}
		}
		scope.Rows = expr.List(rows...)
	}
	var results []expr.Member
	for _, earlier := range r.Steps {
		if earlier.State != store.Succeeded || r.Shadow || !reads(step, "step", earlier.Label) {
			continue
		}
		if earlier.Output.TooLarge {
			return scope, fmt.Errorf("the output of step %q was not kept: a later step can read 16 MiB at most", earlier.Label)
		}
		result := earlier.Result
		if earlier.Tries > 0 {
			result = earlier.Output.Value(earlier.Kind)
		}
		results = append(results, expr.Member{Key: earlier.Label, Value: result})
	}
	scope.Step = expr.Object(results...)
	return scope, nil
}

// reads reports whether a step may read a run-time name: any of it, or the member given.
func reads(step *schema.Step, name, member string) bool {
	for _, e := range step.Exprs() {
		for ref := range e.Refs(name) {
			if member == "" || len(ref.Path) == 0 || ref.Path[0] == member {
				return true
			}
		}
	}
	return false
}

func isOutputRead(job *Job, step *schema.Step) bool {
	return step.Success != nil || step.Prompt != nil ||
		slices.ContainsFunc(job.Steps, func(other schema.Step) bool { return reads(&other, "step", step.Label) })
}
