package sim

import (
	"math"
	"slices"
	"strings"
	"time"

	"ravi/runtime/engine"
	"ravi/runtime/store"
	"ravi/schema/expr"
	"ravi/schema/scenario"
)

// scope returns what an expression of the test reads just now.
func (p *player) scope(e *expr.Expr) *expr.Scope {
	var rows, answers []expr.Member
	if e.Reads("row") {
		for label, row := range p.rows {
			rows = append(rows, member(label, p.project().Table(row.base).Read(p.tx.Row(row.id))))
		}
		slices.SortFunc(rows, func(a, b expr.Member) int { return strings.Compare(a.Key, b.Key) })
	}
	for node := range e.Nodes() {
		if query, isQuery := scenario.ParseQuery(node.Name); isQuery && node.Op == expr.OpRef {
			answers = append(answers, member(node.Name, expr.List(p.answer(query)...)))
		}
	}
	return &expr.Scope{Row: expr.Object(rows...), Other: expr.Object(answers...), Now: p.env.Now, Zone: p.test.Start.Location()}
}

func (p *player) project() *engine.Project { return p.world.Projects[0] }

func (p *player) answer(query scenario.Query) (items []expr.Value) {
	switch query.Function {
	case scenario.Calls:
		for _, c := range p.calls {
			if c.address == query.Of {
				items = append(items, c.args)
			}
		}
	case scenario.Runs:
		for _, r := range slices.Backward(p.tx.Runs(store.RunFilter{Job: &p.project().Job(query.Of).ID}, math.MaxInt32, 0)) {
			items = append(items, runValue(r))
		}
	case scenario.Rows:
		table := p.project().Table(query.Of)
		for _, row := range p.tx.LiveRows(table.ID, math.MaxInt32, 0) {
			items = append(items, table.Read(row))
		}
	case scenario.Alerts:
		for _, a := range p.alerts {
			items = append(items, expr.Object(
				text("kind", string(a.Kind)), text("job", a.job), text("run", a.Run.String()), text("error", a.Error),
				member("count", expr.Int(a.Count)), moment("at", a.at),
			))
		}
	}
	return items
}

func runValue(r *store.Run) expr.Value {
	steps := make([]expr.Member, len(r.Steps))
	for i, step := range r.Steps {
		steps[i] = member(step.Label, expr.Object(text("state", string(engine.StateOf(&step))), member("would", step.Would)))
	}
	return expr.Object(
		text("id", r.ID.String()), text("state", string(r.State)), text("key", engine.KeyOf(r)), member("attempt", expr.Int(int64(r.Attempt))),
		text("cause", string(r.Cause.Kind)), text("row", r.Row.String()), text("error", r.Error), text("note", r.Note),
		member("count", expr.Int(r.Count)), moment("scheduled_at", r.Cause.At), moment("started_at", r.StartedAt),
		moment("ended_at", r.EndedAt), member("steps", expr.Object(steps...)),
	)
}

func member(key string, value expr.Value) expr.Member { return expr.Member{Key: key, Value: value} }

// text and moment give null for what is not set.
func text(key, value string) expr.Member {
	if value == "" {
		return member(key, expr.Null())
	}
	return member(key, expr.Text(value))
}

func moment(key string, at time.Time) expr.Member {
	if at.IsZero() {
		return member(key, expr.Null())
	}
	return member(key, expr.Time(at))
}
