package engine_test

import (
	"strings"
	"time"

	"ravi/schema"
	"ravi/schema/expr"
)

// The runner never sees HCL, so these tests write manifests in shorthand.

const topic = "shop.order"

func ref(path string) *expr.Expr {
	parts := strings.Split(path, ".")
	return expr.Ref(parts[0], parts[1:]...)
}

func text(s string) *expr.Expr { return expr.Literal(expr.Text(s)) }

func equal(a, b *expr.Expr) *expr.Expr { return &expr.Expr{Op: expr.OpEqual, Args: []*expr.Expr{a, b}} }

func is(path, value string) *expr.Expr { return equal(ref(path), text(value)) }

func callOf(name string, args ...*expr.Expr) *expr.Expr {
	return &expr.Expr{Op: expr.OpCall, Name: name, Args: args}
}

func object(key string, value *expr.Expr) *expr.Expr {
	return &expr.Expr{Op: expr.OpObject, Args: []*expr.Expr{text(key), value}}
}

func dur(d time.Duration) schema.Duration { return schema.Duration(d) }

func shell(label string, args ...*expr.Expr) schema.Step {
	return schema.Step{Label: label, Shell: &schema.Shell{Argv: append([]*expr.Expr{text(label)}, args...)}}
}

func set(field string, value *expr.Expr) schema.Step {
	return schema.Step{Label: "set_" + field, Update: &schema.Update{Base: "items", Set: schema.Exprs{field: value}}}
}

func insert(name *expr.Expr) schema.Step {
	return schema.Step{Label: "add", Insert: &schema.Insert{Base: "items", Values: object("name", name)}}
}

func publish(to string) schema.Step {
	return schema.Step{Label: "publish", Publish: &schema.Publish{Topic: text(to)}}
}

func with[T any](value T, change func(*T)) T {
	change(&value)
	return value
}

func job(label string, kind schema.JobKind, steps []schema.Step) schema.Job {
	return schema.Job{Address: "r." + label, Routine: "r", Kind: kind, Steps: steps, OnError: []schema.AlertTarget{{Notifier: "page"}}}
}

func onEvent(label string, steps ...schema.Step) schema.Job {
	return with(job(label, schema.Trigger, steps), func(j *schema.Job) { j.Topic = topic })
}

// onRows works on the items that have a status.
func onRows(label, status string, steps ...schema.Step) schema.Job {
	return overRows(job(label, schema.Trigger, steps), status)
}

func overRows(j schema.Job, status string) schema.Job {
	j.Base, j.Where = "items", is("row.status", status)
	return j
}

func cron(label string, every time.Duration, steps ...schema.Step) schema.Job {
	return with(job(label, schema.Cron, steps), func(j *schema.Job) { j.Every = dur(every) })
}

func sweep(label string, every time.Duration, covers string, steps ...schema.Step) schema.Job {
	return with(job(label, schema.Sweep, steps), func(j *schema.Job) { j.Every, j.Covers = dur(every), []string{"r." + covers} })
}

func manifest(jobs ...schema.Job) *schema.Manifest {
	m := &schema.Manifest{
		Format: schema.Format, Project: "p", Routines: []schema.Routine{{Address: "r"}}, Jobs: jobs,
		Notifiers: []schema.Notifier{{Name: "page", Steps: []schema.Step{shell("page", ref("alert.kind"), ref("alert.job"), ref("alert.count"))}}},
		Bases: []schema.Base{{Name: "items", Fields: []schema.Field{
			{Name: "ids", Type: schema.ListField},
			{Name: "name", Type: schema.TextField, Unique: true},
			{Name: "note", Type: schema.TextField},
			{Name: "ok", Type: schema.ApprovalField, Approvers: []string{"ops"}, Locks: []string{"note"}},
			{Name: "status", Type: schema.TextField, Default: []byte(`"new"`)},
		}}},
	}
	m.Jobs = append([]schema.Job{}, jobs...)
	m.Sort()
	return m
}
