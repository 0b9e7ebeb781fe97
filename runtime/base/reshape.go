package base

import (
	"errors"
	"fmt"
	"iter"
	"reflect"
	"slices"

	"ravi/runtime/store"
	"ravi/schema"
	"ravi/schema/expr"
)

// Reshaping is a base on its way from one declaration to the next.
type Reshaping struct {
	// Stored has a zero ID for a base that is new to the store.
	Stored store.Base
	// Before is nil where the base is not declared now, though it may have rows.
	Before, After *schema.Base
	// Moved maps the old names of moved fields to the new.
	Moved map[string]string
}

// rows yields the stored rows as they will be once their fields are moved.
func (r Reshaping) rows(tx *store.Tx) iter.Seq[*store.Row] {
	return func(yield func(*store.Row) bool) {
		for row := range each(tx, r.Stored.ID) {
			if row.Values = r.moveFields(row.Values); !yield(row) {
				return
			}
		}
	}
}

func (r Reshaping) moveFields(values expr.Value) expr.Value {
	if len(r.Moved) == 0 {
		return values
	}
	before, after := cellsOf(values), cellsOf(values)
	// Hidden values of an earlier field of the new name trade places, and so are kept.
	for from, to := range r.Moved {
		after[to], after[from] = before[from], before[to]
	}
	return after.object()
}

// changedFields returns the fields whose stored values are not known to fit.
func (r Reshaping) changedFields() []*schema.Field {
	var changed []*schema.Field
	for i := range r.After.Fields {
		field := &r.After.Fields[i]
		if r.Before == nil || !reflect.DeepEqual(r.Before.Field(field.Name), field) {
			changed = append(changed, field)
		}
	}
	return changed
}

// Misfits checks the stored rows against the new and changed fields.
func (r Reshaping) Misfits(tx *store.Tx) []schema.Misfit {
	var misfits []schema.Misfit
	for _, field := range r.changedFields() {
		misfit := schema.Misfit{Address: schema.FieldAddress(r.After.Name, field.Name)}
		owners := map[store.IndexKey]store.RowID{}
		for row := range r.rows(tx) {
			if err := r.fit(field, row, owners); err != nil {
				if misfit.Rows++; misfit.Rows == 1 {
					misfit.Row, misfit.Reason = row.ID.String(), err.Error()
				}
			}
		}
		if misfit.Rows > 0 {
			misfits = append(misfits, misfit)
		}
	}
	return misfits
}

func (r Reshaping) fit(field *schema.Field, row *store.Row, owners map[store.IndexKey]store.RowID) error {
	value := row.Values.Get(field.Name)
	if !value.Exists() {
		if field.Required && !row.Archived() {
			return errors.New("it has no value, and one is required")
		}
		return nil
	}
	if field.Type == schema.ApprovalField && isDecided(value) && r.wasOtherType(field) {
		return fmt.Errorf("it says %s, but no approver decided that", value.Raw())
	}
	checked, err := field.Check(value)
	if err != nil || !field.Unique {
		return err
	}
	for _, key := range (&Table{Base: r.Stored}).indexKeys(field, checked) {
		if owner := owners[key]; owner != 0 && owner != row.ID {
			return fmt.Errorf("row %s has the same value", owner)
		}
		owners[key] = row.ID
	}
	return nil
}

// wasOtherType reports whether the field is declared now, with another type.
func (r Reshaping) wasOtherType(field *schema.Field) bool {
	if r.Before == nil {
		return false
	}
	old := r.Before.Field(field.Name)
	return old != nil && old.Type != field.Type
}

// Apply brings the rows and the index of a base with no misfits into the new shape.
func (r Reshaping) Apply(tx *store.Tx, indexed []string) {
	table := &Table{Base: r.Stored, Spec: r.After}
	table.Name, table.Indexed = r.After.Name, indexed
	tx.SaveBase(&table.Base)

	changed := r.changedFields()
	isChanged := func(name string) bool { return slices.Contains(changed, r.After.Field(name)) }
	for _, name := range r.Stored.Indexed {
		if !slices.Contains(indexed, name) || isChanged(name) {
			tx.DropIndex(table.ID, name)
		}
	}
	toIndex := slices.DeleteFunc(slices.Clone(indexed), func(name string) bool {
		return slices.Contains(r.Stored.Indexed, name) && !isChanged(name)
	})
	if len(changed)+len(toIndex) == 0 {
		return
	}
	for row := range each(tx, table.ID) {
		values := r.convert(tx, row, changed)
		for _, name := range toIndex {
			field := r.After.Field(name)
			for _, key := range table.indexKeys(field, values.read(field)) {
				tx.Index(key, row.ID)
			}
		}
	}
}

// convert rewrites a row under its new field names, in the stored form of its new types.
func (r Reshaping) convert(tx *store.Tx, row *store.Row, changed []*schema.Field) cells {
	values := cellsOf(r.moveFields(row.Values))
	for _, field := range changed {
		if value, isSet := values[field.Name]; isSet {
			checked, err := field.Check(value)
			tx.Spoil(err)
			values[field.Name] = checked
		}
	}
	if converted := values.object(); converted.Raw() != row.Values.Raw() {
		row.Values = converted
		tx.SaveRow(row)
	}
	if len(r.Moved) > 0 {
		for _, write := range tx.History(row.ID) {
			write.Set = r.moveFields(write.Set)
			tx.SaveHistory(row.ID, write)
		}
	}
	return values
}

// CountStored counts a base's rows, and the rows with a value in each of the
// fields given, into counts by address.
func CountStored(tx *store.Tx, id store.BaseID, name string, fields []string, counts map[string]int) {
	for row := range each(tx, id) {
		counts[schema.BaseAddress(name)]++
		for field := range row.Values.Members() {
			if slices.Contains(fields, field) {
				counts[schema.FieldAddress(name, field)]++
			}
		}
	}
}

// IsSame reports whether the base keeps its name and its fields.
func (r Reshaping) IsSame() bool {
	return r.Before != nil && r.Before.Name == r.After.Name && len(r.Before.Fields) == len(r.After.Fields) && len(r.changedFields()) == 0
}

// CountMatching counts the stored rows that a query would pick in the new shape.
func (r Reshaping) CountMatching(tx *store.Tx, q Query) (count int) {
	table := &Table{Base: r.Stored, Spec: r.After}
	if r.IsSame() {
		for page := range table.pages(tx, q) {
			count += len(page.Matches)
		}
		return count
	}
	for row := range r.rows(tx) {
		q.Scope.Row = table.Read(row)
		if holds, err := q.Where.Test(&q.Scope); holds && err == nil && !row.Archived() {
			count++
		}
	}
	return count
}
