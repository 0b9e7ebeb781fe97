package schema

import (
	"iter"
	"maps"
	"slices"

	"ravi/schema/expr"
)

// Exprs yields the job's own expressions, not its steps', by attribute name.
func (j *Job) Exprs() iter.Seq2[string, *expr.Expr] {
	return func(yield func(string, *expr.Expr) bool) {
		w := exprWalk{yield: yield}
		w.visit("filter", j.Filter)
		w.visit("where", j.Where)
		w.visit("idempotency_key", j.IdempotencyKey)
		w.visit("group", j.Group)
	}
}

// Exprs yields the step's expressions by attribute name, in a fixed order.
func (s *Step) Exprs() iter.Seq2[string, *expr.Expr] {
	return func(yield func(string, *expr.Expr) bool) {
		w := exprWalk{yield: yield}
		w.visit("when", s.When)
		switch {
		case s.Shell != nil:
			w.visit("argv", s.Shell.Argv...)
			w.visit("args", s.Shell.Args...)
			w.visitNamed("env", s.Shell.Env)
			w.visit("stdin", s.Shell.Stdin)
		case s.HTTP != nil:
			w.visit("url", s.HTTP.URL)
			w.visitNamed("query", s.HTTP.Query)
			w.visitNamed("headers", s.HTTP.Headers)
			w.visit("body", s.HTTP.Body)
			w.visitNamed("form", s.HTTP.Form)
		case s.Prompt != nil:
			w.visit("message", s.Prompt.Message)
			w.visit("session", s.Prompt.Session)
		case s.Publish != nil:
			w.visit("topic", s.Publish.Topic)
			w.visit("data", s.Publish.Data)
		case s.Insert != nil:
			w.visit("values", s.Insert.Values)
			w.visit("rows", s.Insert.Rows)
		case s.Update != nil:
			w.visit("id", s.Update.ID)
			w.visitNamed("set", s.Update.Set)
			w.visitNamed("append", s.Update.Append)
			w.visit("archive", s.Update.Archive)
			if d := s.Update.Decide; d != nil {
				w.visit("decide", d.Decision, d.By)
			}
		}
		w.visit("success", s.Success)
	}
}

// Names returns the names in order.
func (e Exprs) Names() []string { return slices.Sorted(maps.Keys(e)) }

type exprWalk struct {
	yield   func(string, *expr.Expr) bool
	stopped bool
}

func (w *exprWalk) visit(attribute string, exprs ...*expr.Expr) {
	for _, e := range exprs {
		if e != nil && !w.stopped {
			w.stopped = !w.yield(attribute, e)
		}
	}
}

func (w *exprWalk) visitNamed(attribute string, exprs Exprs) {
	if len(exprs) == 0 {
		return
	}
	for _, name := range exprs.Names() {
		w.visit(attribute, exprs[name])
	}
}

// Files yields the shipped files of each job and notifier, shared ones each time.
func (m *Manifest) Files() iter.Seq[File] {
	return func(yield func(File) bool) {
		each := func(shipped Shipment) bool {
			return !slices.ContainsFunc(shipped.Files, func(file File) bool { return !yield(file) })
		}
		for i := range m.Jobs {
			if !each(m.Jobs[i].Shipped) {
				return
			}
		}
		for _, notifier := range m.Notifiers {
			if !each(notifier.Shipped) {
				return
			}
		}
	}
}
