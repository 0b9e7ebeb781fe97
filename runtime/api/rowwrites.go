package api

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"ravi/runtime/base"
	"ravi/runtime/engine"
	"ravi/runtime/store"
	"ravi/schema"
	"ravi/schema/expr"
	"ravi/schema/fault"
)

// Values is what to put in a row's fields.
type Values struct {
	// JSON is an object of typed values, or absent.
	JSON expr.Value `json:"json,omitzero"`
	// Text is what a person typed, by field. Each is read as its field's type.
	Text map[string]string `json:"text,omitempty"`
}

func (v Values) object(t *base.Table) (expr.Value, error) {
	if v.JSON.Exists() && v.JSON.Kind() != expr.KindObject {
		return expr.Value{}, fault.New(fault.InvalidInput, "a row's values must be an object of fields, not %s", v.JSON.Kind())
	}
	var members []expr.Member
	for name, value := range v.JSON.Members() {
		if _, isTyped := v.Text[name]; !isTyped {
			members = append(members, expr.Member{Key: name, Value: value})
		}
	}
	for _, name := range slices.Sorted(maps.Keys(v.Text)) {
		field, err := t.Field(name)
		if err != nil {
			return expr.Value{}, err
		}
		value, err := field.Parse(v.Text[name])
		if err != nil {
			return expr.Value{}, fault.New(fault.InvalidInput, "base %s: %v", t.Name, err)
		}
		members = append(members, expr.Member{Key: name, Value: value})
	}
	return expr.Object(members...), nil
}

// Written is what a write did.
type Written struct {
	// Rows has one for each that was asked for, as it is now.
	Rows    []Row `json:"rows"`
	Created int   `json:"created"`
	Updated int   `json:"updated"`
	// Replayed says that the idempotency key was known, so nothing was written.
	Replayed bool `json:"replayed,omitempty"`
}

// AddRequest adds rows: all of them, or none.
type AddRequest struct {
	Base           string            `json:"base"`
	Rows           []Values          `json:"rows"`
	OnConflict     schema.OnConflict `json:"onConflict,omitempty"`
	IdempotencyKey string            `json:"idempotencyKey,omitempty"`
}

// AddRows adds rows to a base.
var AddRows = Op[AddRequest, Written]{name: "rows.add", role: RoleOperate, forSteps: true, hasOwnRecord: true, do: func(c *call, in AddRequest) (Written, error) {
	asked := in
	asked.Base = ""
	return writeRows(c, in.Base, in.IdempotencyKey, asked, func(w base.Writer, t *base.Table) ([]*store.Row, []*base.Change, error) {
		rows := make([]expr.Value, len(in.Rows))
		for i, values := range in.Rows {
			var err error
			if rows[i], err = values.object(t); err != nil {
				return nil, nil, base.AtRow(err, i, len(rows))
			}
		}
		return w.InsertAll(t, rows, in.OnConflict)
	})
}}

// UpdateRequest changes one row.
type UpdateRequest struct {
	RowName
	Set Values `json:"set,omitzero"`
	// Append is an object of the items to add to lists.
	Append  expr.Value `json:"append,omitzero"`
	Archive *bool      `json:"archive,omitempty"`
	// ExpectedVersion refuses the write unless the row is at that version. Zero takes any.
	ExpectedVersion int64  `json:"expectedVersion,omitempty"`
	IdempotencyKey  string `json:"idempotencyKey,omitempty"`
}

// UpdateRow changes, archives or restores a row. Setting an approval to approved
// or rejected is the caller's decision.
var UpdateRow = Op[UpdateRequest, Written]{name: "rows.update", role: RoleOperate, forSteps: true, hasOwnRecord: true, do: func(c *call, in UpdateRequest) (Written, error) {
	// A caller that tries again may have read the row again, and so expect a later version.
	asked := in
	asked.Base, asked.ExpectedVersion = "", 0
	return writeRows(c, in.Base, in.IdempotencyKey, asked, func(w base.Writer, t *base.Table) ([]*store.Row, []*base.Change, error) {
		row, err := t.Get(w.Tx, in.ID)
		if err != nil {
			return nil, nil, err
		}
		if in.ExpectedVersion != 0 && in.ExpectedVersion != row.Version {
			return nil, nil, fault.New(fault.VersionConflict, "row %s is at version %d, not %d", row.ID, row.Version, in.ExpectedVersion).
				Try("Read it again, and decide whether the write still holds.")
		}
		set, err := in.Set.object(t)
		if err != nil {
			return nil, nil, err
		}
		change, err := w.Update(t, row, base.Patch{Set: set, Append: in.Append, Archive: in.Archive})
		if stranger, ok := errors.AsType[*base.NotApproverError](err); ok {
			err = stranger.Refusal.Try(whoDecides(t, set))
		}
		return []*store.Row{row}, []*base.Change{change}, err
	})
}}

// whoDecides names the approvers of the one approval that a write sets.
func whoDecides(t *base.Table, set expr.Value) string {
	approvals := slices.DeleteFunc(slices.Clone(t.Spec.Fields), func(f schema.Field) bool {
		return len(f.Approvers) == 0 || !set.Get(f.Name).Exists()
	})
	if len(approvals) != 1 {
		return "See who they are with: ravi bases show " + t.Name
	}
	return "Ask one of them: " + strings.Join(approvals[0].Approvers, ", ") + "."
}

// writeRows does a write once for its key. asked is all that makes it the same write.
func writeRows(c *call, name, key string, asked any, do func(base.Writer, *base.Table) ([]*store.Row, []*base.Change, error)) (Written, error) {
	var digest string
	if key != "" {
		encoded, err := schema.Marshal(asked)
		if err != nil {
			return Written{}, err
		}
		digest = schema.Digest(encoded)
	}
	return write(c, func(t *engine.Turn) (written Written, err error) {
		err = t.WriteRows(name, c.by.Caller, func(w base.Writer, table *base.Table) (changes []*base.Change, err error) {
			var rows []*store.Row
			switch earlier := w.Tx.KeyedWrite(table.ID, key); {
			case earlier == nil:
				if rows, changes, err = do(w, table); err != nil {
					return nil, err
				}
				if key != "" {
					ids := each(rows, func(row *store.Row) store.RowID { return row.ID })
					w.Tx.AddKeyedWrite(table.ID, key, w.Now, store.KeyedWrite{Digest: digest, Rows: ids})
				}
			case earlier.Digest == digest:
				rows, written.Replayed = slices.DeleteFunc(each(earlier.Rows, w.Tx.Row), func(row *store.Row) bool { return row == nil }), true
			default:
				return nil, fault.New(fault.Conflict, "the idempotency key %q was used for another write", key).Try("Give each write a key of its own.")
			}
			written.Rows = each(rows, rowViewer(table))
			for _, change := range changes {
				if change.Verb == store.Created {
					written.Created++
				} else {
					written.Updated++
				}
			}
			return changes, nil
		})
		return written, err
	})
}
