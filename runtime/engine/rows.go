package engine

import (
	"fmt"
	"slices"

	"ravi/runtime/base"
	"ravi/runtime/store"
	"ravi/schema"
	"ravi/schema/expr"
	"ravi/schema/fault"
)

// Caller is who gives a command.
type Caller struct {
	Actor store.Actor
	// Try is set for a step's own credential.
	Try Try
}

// callingRun returns the run whose step is calling, or nil for a person.
func (t *Turn) callingRun(by Caller) (*store.Run, error) {
	if by.Try.Run == 0 {
		return nil, nil
	}
	if run := t.trying(by.Try); run != nil {
		return run, nil
	}
	return nil, fault.New(fault.Forbidden, "the step of %s that this credential was made for is over", by.Try.Run)
}

// WriteRows has write change rows of a base: all that it asks for, or none. The
// changes then wake their triggers.
func (t *Turn) WriteRows(name string, by Caller, write func(base.Writer, *base.Table) ([]*base.Change, error)) error {
	run, err := t.callingRun(by)
	if err != nil {
		return err
	}
	writer := base.Writer{Tx: t.tx, Now: t.Now, Actor: by.Actor}
	var job *Job
	var project *Project
	if run != nil {
		job, project, writer = t.jobOf(run), t.world.Project(run.Project), t.writerFor(run)
	}
	table, err := t.world.FindTable(name, project)
	if err != nil {
		return err
	}
	if job != nil && !job.mayWrite(table) {
		return fault.New(fault.Forbidden, "base %s is outside the reach of routine %s", table.Name, job.Routine).
			Try("Add it to the routine's reach.bases.")
	}
	var changes []*base.Change
	if err := t.tx.Atomically(func() (err error) {
		changes, err = write(writer, table)
		return err
	}); err != nil {
		return err
	}
	t.wrote(run, changes)
	if run != nil {
		t.save(run)
	}
	t.settle()
	return nil
}

func (j *Job) mayWrite(table *base.Table) bool {
	routine := j.Project.Manifest.Routine(j.Routine)
	return routine == nil || routine.Reach.Bases == nil ||
		table.Project == j.Project.Name() && slices.Contains(routine.Reach.Bases, table.Name)
}

func (t *Turn) writerFor(run *store.Run) base.Writer {
	return base.Writer{Tx: t.tx, Now: t.Now, Actor: store.Actor{Type: store.ActorCLI, ID: run.Address, Run: run.ID}}
}

// wrote follows up changes that run, or a person where that is nil, made.
func (t *Turn) wrote(run *store.Run, changes []*base.Change) {
	t.effects.Wrote = append(t.effects.Wrote, changes...)
	for _, change := range changes {
		if run != nil && run.Row == change.Row.ID {
			seeOwnWrite(run, change)
		}
	}
	t.later(func() {
		for _, change := range changes {
			t.announce(change, run)
		}
	})
}

// seeOwnWrite keeps a run's own writes from looking like someone else's.
func seeOwnWrite(run *store.Run, change *base.Change) {
	now := change.Table.Read(change.Row)
	if change.Row.Version == run.RowVersion+1 {
		run.Seen, run.RowVersion = now, change.Row.Version
		return
	}
	var members []expr.Member
	for name, value := range run.Seen.Members() {
		if change.Set.Get(name).Exists() {
			value = now.Get(name)
		}
		members = append(members, expr.Member{Key: name, Value: value})
	}
	run.Seen = expr.Object(members...)
}

// announce offers a change to the base's triggers, and puts it on the bus where anyone listens.
func (t *Turn) announce(change *base.Change, run *store.Run) {
	triggers := t.world.rowTriggers[change.Table.ID]
	goesOut := change.Table.Subscribed || len(t.world.routes().matching(schema.BasesTopic)) > 0
	if len(triggers) == 0 && !goesOut {
		return
	}
	var writer store.JobID
	if run != nil {
		writer = run.Job
	}
	// Of the items of one change, the first that a trigger's filter takes wakes it.
	triggers = slices.DeleteFunc(slices.Clone(triggers), func(job *Job) bool { return job.ID == writer })
	for _, item := range change.Items(t.tx.Control.StoreID) {
		e := t.ownEvent(schema.BasesTopic, item.Data, run)
		e.RowChange = true
		t.withEvent(e, func() {
			triggers = slices.DeleteFunc(triggers, func(job *Job) bool { return t.hearChange(job, e, change) })
		})
		if e.wanted {
			t.tx.AddEvent(&e.Event, false)
		} else {
			t.tx.ReturnEventID(e.ID)
		}
		if goesOut {
			out := t.ownEvent(schema.BasesTopic, item.Data, run)
			out.writer, out.MsgID = writer, item.Key
			t.publish(out)
		}
	}
	for _, job := range triggers {
		t.state(job.ID).Counters.Filtered++
	}
}

// hearChange returns false when the trigger's filter does not take the item.
func (t *Turn) hearChange(job *Job, e *event, change *base.Change) bool {
	w := work{job: job, cause: e.cause(), origin: rowIdentity(change.Row), event: e, scope: e.scope(job)}
	holds, err := job.Filter.Test(&w.scope)
	if !holds && err == nil {
		return false
	}
	w.row, w.scope.Row = change.Row, change.Table.Read(change.Row)
	if err != nil {
		err = fmt.Errorf("filter: %w", err)
	} else if holds, err = job.Where.Test(&w.scope); err != nil {
		err = fmt.Errorf("where: %w", err)
	}
	switch s := t.state(job.ID); {
	case err == nil && (!holds || change.Row.Archived()):
		t.conclude(w, store.NoRow, 0)
	case s.Paused:
		t.conclude(w, store.Paused, 0)
	case err != nil:
		t.misplace(w, err)
	case job.Batch:
		t.admitChangedBatch(w)
	default:
		t.admit(w)
	}
	return true
}

// admitChangedBatch reads the other rows only for a key or a group that needs
// them: the run finds its rows when it starts.
func (t *Turn) admitChangedBatch(w work) {
	changed := base.Match{Row: w.row, Read: w.scope.Row}
	w.row, w.scope.Row = nil, expr.Value{}
	if w.job.IdempotencyKey.Reads("rows") || w.job.Grouping().Reads("rows") {
		t.admitOverRows(w)
		return
	}
	t.admitFound(w, base.Found{Matches: []base.Match{changed}})
}
