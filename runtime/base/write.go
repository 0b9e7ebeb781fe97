package base

import (
	"fmt"
	"time"

	"ravi/runtime/store"
	"ravi/schema"
	"ravi/schema/expr"
	"ravi/schema/fault"
)

// Writer makes writes as one actor at one time. A write that returns an error
// has written nothing.
type Writer struct {
	Tx    *store.Tx
	Now   time.Time
	Actor store.Actor
}

// Patch is what an update asks for.
type Patch struct {
	// Set and Append are objects by field, or absent.
	Set     expr.Value `json:"set,omitzero"`
	Append  expr.Value `json:"append,omitzero"`
	Archive *bool      `json:"archive,omitempty"`
	// Decide is a decision that a step passes on from an event.
	Decide *Decision `json:"-"`
}

// Change is a write that was made.
type Change struct {
	Table *Table
	Row   *store.Row
	Verb  store.Verb
	Actor store.Actor
	// Set is an object of the fields that changed, with their new values.
	Set expr.Value
}

// Insert adds a row. Where a unique field is taken, onConflict says what is
// done with the row that has it, which is then the one returned. The change is
// nil when nothing was written.
func (w Writer) Insert(t *Table, values expr.Value, onConflict schema.OnConflict) (*store.Row, *Change, error) {
	if values.Kind() != expr.KindObject {
		return nil, nil, fault.New(fault.InvalidInput, "a row of base %s must be an object of fields, not %s", t.Name, values.Kind())
	}
	d := newDraft(t, cells{})
	for i := range t.Spec.Fields {
		if field := &t.Spec.Fields[i]; field.Default != nil {
			if err := d.set(field, expr.Raw(string(field.Default))); err != nil {
				return nil, nil, err
			}
		}
	}
	if err := d.patch(Patch{Set: values}, w.Actor); err != nil {
		return nil, nil, err
	}
	if other, field := d.rival(w.Tx, 0); other != nil {
		return w.resolveConflict(t, other, field, values, onConflict)
	}
	row := &store.Row{Base: t.ID, CreatedAt: w.Now}
	change, err := w.save(d, row, store.Created)
	return row, change, err
}

func (w Writer) resolveConflict(t *Table, other *store.Row, field string, values expr.Value, onConflict schema.OnConflict) (*store.Row, *Change, error) {
	if onConflict != schema.ConflictIgnore && onConflict != schema.ConflictUpdate {
		return nil, nil, taken(t, field, other)
	}
	// An archived row keeps its unique values, so that a collector does not bring it back.
	if onConflict == schema.ConflictIgnore || other.Archived() {
		return other, nil, nil
	}
	d := newDraft(t, cellsOf(other.Values))
	if err := d.patch(Patch{Set: values}, w.Actor); err != nil || len(d.changed()) == 0 {
		return other, nil, err
	}
	change, err := w.saveUnique(d, other, store.Updated)
	return other, change, err
}

// Update patches a row, in the store and in place.
func (w Writer) Update(t *Table, row *store.Row, patch Patch) (*Change, error) {
	verb := store.Updated
	switch {
	case patch.Archive != nil && *patch.Archive && !row.Archived():
		verb = store.Archived
	case patch.Archive != nil && !*patch.Archive && row.Archived():
		verb = store.Restored
	case row.Archived():
		return nil, fault.New(fault.Conflict, "row %s of base %s is archived", row.ID, t.Name).
			Try("Bring it back with: ravi bases rows restore")
	}
	d := newDraft(t, cellsOf(row.Values))
	if err := d.patch(patch, w.Actor); err != nil {
		return nil, err
	}
	return w.saveUnique(d, row, verb)
}

func (w Writer) saveUnique(d *draft, row *store.Row, verb store.Verb) (*Change, error) {
	if other, field := d.rival(w.Tx, row.ID); other != nil {
		return nil, taken(d.table, field, other)
	}
	return w.save(d, row, verb)
}

func (w Writer) save(d *draft, row *store.Row, verb store.Verb) (*Change, error) {
	t, values := d.table, d.after.object()
	for i := range t.Spec.Fields {
		if field := &t.Spec.Fields[i]; field.Required && !d.after[field.Name].Exists() {
			return nil, fault.New(fault.InvalidInput, "base %s, field %s: a value is required", t.Name, field.Name)
		}
	}
	if size := len(values.Raw()); size > MaxRow {
		return nil, fault.New(fault.LimitExceeded, "a row of base %s would take %d bytes; the limit is 256 KiB", t.Name, size)
	}
	row.Version++
	row.UpdatedAt, row.Values = w.Now, values
	switch verb {
	case store.Archived:
		row.ArchivedAt = w.Now
	case store.Restored:
		row.ArchivedAt = time.Time{}
	}
	if verb == store.Created {
		row.ID = w.Tx.NewRowID()
		w.Tx.AddRow(row)
	} else {
		w.Tx.SaveRow(row)
	}
	t.reindex(w.Tx, row.ID, d, verb == store.Created)
	set := d.changed().object()
	w.Tx.SaveHistory(row.ID, &store.RowWrite{Version: row.Version, At: w.Now, Verb: verb, Actor: w.Actor, Set: set, DecidedBy: d.decidedBy})
	written := *row
	return &Change{Table: t, Row: &written, Verb: verb, Actor: w.Actor, Set: set}, nil
}

// TakenError refuses a value that another row has in a unique field.
type TakenError struct {
	Field   string
	By      store.RowID
	refusal *fault.Error
}

func (e *TakenError) Error() string { return e.refusal.Message }
func (e *TakenError) Unwrap() error { return e.refusal }

func taken(t *Table, field string, other *store.Row) error {
	return &TakenError{field, other.ID, fault.New(fault.Conflict, "base %s, field %s: the value must be unique, and row %s has it", t.Name, field, other.ID)}
}

// InsertAll is Insert for many rows, and stops at the first that is refused: the
// caller undoes those before it.
func (w Writer) InsertAll(t *Table, rows []expr.Value, onConflict schema.OnConflict) (written []*store.Row, changes []*Change, err error) {
	for i, values := range rows {
		row, change, err := w.Insert(t, values, onConflict)
		if err != nil {
			return nil, nil, AtRow(err, i, len(rows))
		}
		written = append(written, row)
		if change != nil {
			changes = append(changes, change)
		}
	}
	return written, changes, nil
}

// AtRow says which of several rows an error is about.
func AtRow(err error, index, count int) error {
	if count == 1 {
		return err
	}
	return fmt.Errorf("row %d of %d: %w", index+1, count, err)
}
