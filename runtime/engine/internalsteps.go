package engine

import (
	"errors"
	"fmt"
	"slices"

	"ravi/runtime/base"
	"ravi/runtime/bus"
	"ravi/runtime/store"
	"ravi/schema"
	"ravi/schema/expr"
	"ravi/schema/fault"
)

// runInternal does a step whose whole effect is in this transaction, and returns its result.
func (t *Turn) runInternal(job *Job, r *store.Run, e *event, step *schema.Step, scope *expr.Scope) (expr.Value, error) {
	args, err := resolveInternal(step, scope)
	switch {
	case err != nil:
		return expr.Value{}, err
	case step.Insert != nil:
		return t.insert(job, r, step.Insert, args)
	case step.Update != nil:
		return t.update(job, r, e, step.Update, args)
	}
	out, err := t.draftEvent(bus.Message{Subject: args.topic.String(), Data: []byte(args.data.Raw())}, r)
	if err == nil {
		t.later(func() { t.publish(out) })
	}
	return expr.Object(), err
}

func (t *Turn) failInternal(job *Job, r *store.Run, record *store.StepRecord, err error) {
	// A stranger's reaction is no fault of the routine.
	if _, isStranger := errors.AsType[*base.NotApproverError](err); isStranger && !r.HadEffect() {
		record.State, record.EndedAt = store.Skipped, t.Now
		t.endWithNote(job, r, store.Skipped, err.Error())
		return
	}
	reason := err.Error()
	if nearest := fault.Of(err).Suggestions; len(nearest) > 0 {
		reason += fmt.Sprintf("; did you mean %q?", nearest[0])
	}
	t.failStep(job, r, record, reason, "")
}

// internalArgs is the arguments of an insert, update or publish, evaluated.
type internalArgs struct {
	topic, data, values, rows, id, set, append, archive, decision, by expr.Value
}

func resolveInternal(step *schema.Step, scope *expr.Scope) (args internalArgs, err error) {
	eval := func(attribute string, e *expr.Expr) (value expr.Value) {
		if e != nil && err == nil {
			if value, err = e.Eval(scope); err != nil {
				err = fmt.Errorf("%s: %w", attribute, err)
			}
		}
		return value
	}
	evalNamed := func(attribute string, exprs schema.Exprs) expr.Value {
		if len(exprs) == 0 {
			return expr.Value{}
		}
		members := make([]expr.Member, 0, len(exprs))
		for _, name := range exprs.Names() {
			members = append(members, expr.Member{Key: name, Value: eval(attribute+"."+name, exprs[name])})
		}
		return expr.Object(members...)
	}
	switch {
	case step.Publish != nil:
		args.topic, args.data = eval("topic", step.Publish.Topic), expr.Object()
		if step.Publish.Data != nil {
			args.data = eval("data", step.Publish.Data)
		}
	case step.Insert != nil:
		args.values, args.rows = eval("values", step.Insert.Values), eval("rows", step.Insert.Rows)
	default:
		u := step.Update
		args.id, args.archive = eval("id", u.ID), eval("archive", u.Archive)
		args.set, args.append = evalNamed("set", u.Set), evalNamed("append", u.Append)
		if u.Decide != nil {
			args.decision, args.by = eval("decide.decision", u.Decide.Decision), eval("decide.by", u.Decide.By)
		}
	}
	return args, err
}

// object returns the arguments under the names that the language gives them.
func (a internalArgs) object() expr.Value {
	return expr.Object([]expr.Member{
		{Key: "topic", Value: a.topic}, {Key: "data", Value: a.data}, {Key: "values", Value: a.values}, {Key: "rows", Value: a.rows},
		{Key: "id", Value: a.id}, {Key: "set", Value: a.set}, {Key: "append", Value: a.append}, {Key: "archive", Value: a.archive},
		{Key: "decision", Value: a.decision}, {Key: "by", Value: a.by},
	}...)
}

func (j *Job) table(name string) (*base.Table, error) {
	table := j.Project.Table(name)
	if name == j.Base {
		table = j.Table
	}
	if table == nil {
		return nil, fmt.Errorf("base %s is no longer declared", name)
	}
	return table, nil
}

func (t *Turn) insert(job *Job, r *store.Run, step *schema.Insert, args internalArgs) (expr.Value, error) {
	table, err := job.table(step.Base)
	if err != nil {
		return expr.Value{}, err
	}
	var rows []expr.Value
	switch {
	case args.values.Exists():
		rows = []expr.Value{args.values}
	case args.rows.Kind() == expr.KindList:
		rows = slices.Collect(args.rows.Items())
	case args.rows.Kind() != expr.KindNull:
		rows = []expr.Value{args.rows}
	}
	var changes []*base.Change
	insertAll := func() (err error) {
		_, changes, err = t.writerFor(r).InsertAll(table, rows, step.OnConflict)
		return err
	}
	if len(rows) > 1 {
		err = t.tx.Atomically(insertAll)
	} else {
		err = insertAll()
	}
	if err != nil {
		return expr.Value{}, err
	}
	t.wrote(r, changes)
	ids := make([]expr.Value, len(changes))
	for i, change := range changes {
		ids[i] = expr.Text(change.Row.ID.String())
	}
	return expr.Object(expr.Member{Key: "ids", Value: expr.List(ids...)}, expr.Member{Key: "count", Value: expr.Int(int64(len(ids)))}), nil
}

func (t *Turn) update(job *Job, r *store.Run, e *event, step *schema.Update, args internalArgs) (expr.Value, error) {
	table, err := job.table(step.Base)
	if err != nil {
		return expr.Value{}, err
	}
	id := r.Row.String()
	if args.id.Exists() {
		id = args.id.String()
	}
	row, err := table.Get(t.tx, id)
	if err != nil {
		return expr.Value{}, err
	}
	patch, err := patchOf(step, args, e)
	if err != nil {
		return expr.Value{}, err
	}
	if row.ID == r.Row && row.Version != r.RowVersion {
		if err := checkUnchanged(table, row, r.Seen, patch.Set); err != nil {
			return expr.Value{}, err
		}
	}
	change, err := t.writerFor(r).Update(table, row, patch)
	if err != nil {
		return expr.Value{}, err
	}
	t.wrote(r, []*base.Change{change})
	return expr.Object(expr.Member{Key: "version", Value: expr.Int(row.Version)}), nil
}

func patchOf(step *schema.Update, args internalArgs, e *event) (base.Patch, error) {
	patch := base.Patch{Set: args.set, Append: args.append}
	if args.archive.Exists() {
		if args.archive.Kind() != expr.KindBool {
			return patch, fmt.Errorf("archive: must be true or false, not %s", args.archive.Kind())
		}
		patch.Archive = new(args.archive.Raw() == "true")
	}
	if step.Decide != nil {
		if e == nil || e.RowChange || e.Probe || e.Run != 0 {
			return patch, errors.New("decide: only an event from outside passes on a decision, never one that a step emitted")
		}
		patch.Decide = &base.Decision{Field: step.Decide.Field, Decision: args.decision.String(), By: args.by.String()}
	}
	return patch, nil
}

// checkUnchanged refuses to overwrite a value that someone else wrote after the run read the row.
func checkUnchanged(table *base.Table, row *store.Row, seen, set expr.Value) error {
	current := table.Values(row)
	for name, wanted := range set.Members() {
		if now := current.Get(name); now.Exists() && now.Key() != seen.Get(name).Key() && now.Key() != wanted.Key() {
			return fault.New(fault.Conflict, "conflict: field %s of row %s was changed by someone else after this run read it", name, row.ID)
		}
	}
	return nil
}
