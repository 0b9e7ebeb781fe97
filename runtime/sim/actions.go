package sim

import (
	"fmt"

	"ravi/runtime/base"
	"ravi/runtime/engine"
	"ravi/runtime/store"
	"ravi/schema"
	"ravi/schema/expr"
	"ravi/schema/scenario"
)

// labelledRow is a row that a test added.
type labelledRow struct {
	base string
	id   store.RowID
}

// perform plays blocks in order, and returns those that failed. It goes on past
// an assertion, but not past a block that could not be done.
func (p *player) perform(actions []scenario.Action) (failures []Failure) {
	for _, action := range actions {
		var err error
		switch {
		case action.Assert != nil:
			if why := p.check(action.Assert); why != "" {
				failures = append(failures, Failure{action.Place, why, p.timeline()})
			}
		case action.Outage != nil:
			failures = append(failures, p.outage(action.Outage)...)
		case action.Mock != nil:
			p.mocks.add(action.Mock)
		case action.Row != nil:
			err = p.writeRow(action.Row)
		case action.Emit != nil:
			err = p.emit(action.Emit)
		default:
			p.advance(action.Advance)
		}
		// Under an upset, what a block builds on may never have happened.
		if err != nil && p.upset.kind == undisturbed {
			p.fail(err)
		}
		if p.err != nil {
			if p.stoppedAt == (scenario.Place{}) {
				p.stoppedAt = action.Place
			}
			break
		}
	}
	return failures
}

func (p *player) check(assert *scenario.Assert) string {
	why := assert.Condition.Why(p.scope(assert.Condition))
	if why != "" && assert.Message != "" {
		return assert.Message + ": " + why
	}
	return why
}

func (p *player) outage(outage *scenario.Outage) []Failure {
	until := p.env.Now.Add(outage.For)
	p.note("the runner stops for %s", expr.FormatDuration(outage.For))
	p.stop()
	failures := p.perform(outage.During)
	p.advance(until.Sub(p.env.Now))
	p.note("the runner starts again")
	p.boot()
	p.settle()
	p.deliver()
	return failures
}

func (p *player) writeRow(spec *scenario.Row) error {
	values, err := spec.Values.Eval(p.scope(spec.Values))
	if err != nil {
		return fmt.Errorf("values: %w", err)
	}
	by := engine.Caller{Actor: store.Actor{Type: store.ActorUser, ID: spec.By}}
	p.turn(func(t *engine.Turn) {
		err = t.WriteRows(spec.Base, by, func(w base.Writer, table *base.Table) ([]*base.Change, error) {
			if known, isEdit := p.rows[spec.Label]; isEdit {
				change, err := w.Update(table, p.tx.Row(known.id), base.Patch{Set: values, Archive: spec.Archive})
				return []*base.Change{change}, err
			}
			rows, changes, err := w.InsertAll(table, []expr.Value{values}, schema.ConflictUpdate)
			if err == nil {
				p.rows[spec.Label] = labelledRow{spec.Base, rows[0].ID}
			}
			return changes, err
		})
	})
	p.settle()
	return err
}
