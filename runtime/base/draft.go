package base

import (
	"maps"
	"slices"

	"ravi/runtime/store"
	"ravi/schema"
	"ravi/schema/expr"
	"ravi/schema/fault"
)

// draft is a row's values on their way to being written.
type draft struct {
	table         *Table
	before, after cells
	// decided names the approvals that this write decides.
	decided   []string
	decidedBy string
}

func newDraft(t *Table, before cells) *draft {
	return &draft{table: t, before: before, after: maps.Clone(before)}
}

func (d *draft) patch(p Patch, actor store.Actor) error {
	for name, value := range p.Set.Members() {
		field, err := d.table.Field(name)
		if err != nil {
			return err
		}
		if field.Type == schema.ApprovalField {
			err = d.setApproval(field, value, actor)
		} else {
			err = d.set(field, value)
		}
		if err != nil {
			return err
		}
	}
	for name, value := range p.Append.Members() {
		if err := d.append(name, value); err != nil {
			return err
		}
	}
	if p.Decide != nil {
		if err := d.decide(*p.Decide); err != nil {
			return err
		}
	}
	d.reopenApprovals()
	return nil
}

func (d *draft) set(field *schema.Field, value expr.Value) error {
	checked, err := field.Check(value)
	switch {
	case err != nil:
		return fault.New(fault.InvalidInput, "base %s: %v", d.table.Name, err)
	case checked.Kind() == expr.KindNull:
		delete(d.after, field.Name)
	default:
		d.after[field.Name] = checked
	}
	return nil
}

func (d *draft) append(name string, value expr.Value) error {
	field, err := d.table.Field(name)
	if err != nil {
		return err
	}
	if field.Type != schema.ListField {
		return fault.New(fault.InvalidInput, "base %s, field %s: only a list can be appended to, and this is %s", d.table.Name, name, field.Type)
	}
	if value.Kind() != expr.KindList {
		value = expr.List(value)
	}
	return d.set(field, expr.List(slices.AppendSeq(slices.Collect(d.after.read(field).Items()), value.Items())...))
}

// changed returns the fields whose value differs, with their new values.
func (d *draft) changed() cells {
	changed := cells{}
	for i := range d.table.Spec.Fields {
		if field := &d.table.Spec.Fields[i]; d.differs(field) {
			changed[field.Name] = d.after.read(field)
		}
	}
	return changed
}

func (d *draft) differs(field *schema.Field) bool {
	return d.before.read(field).Raw() != d.after.read(field).Raw()
}

// rival returns another row that has one of the draft's unique values.
func (d *draft) rival(tx *store.Tx, self store.RowID) (other *store.Row, fieldName string) {
	for i := range d.table.Spec.Fields {
		field := &d.table.Spec.Fields[i]
		if !field.Unique || !d.differs(field) {
			continue
		}
		for _, key := range d.table.indexKeys(field, d.after.read(field)) {
			if rows := tx.RowsWith(key, 0, 1); len(rows) > 0 && rows[0].ID != self {
				return rows[0], field.Name
			}
		}
	}
	return nil, ""
}
