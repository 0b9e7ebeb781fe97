// Package base is typed rows on top of the store: how they read, which writes
// they take, and how a where finds them.
package base

import (
	"maps"
	"slices"
	"time"

	"ravi/runtime/store"
	"ravi/schema"
	"ravi/schema/expr"
	"ravi/schema/fault"
	"ravi/schema/suggest"
)

// MaxRow is the most that a row's values take as JSON.
const MaxRow = 256 << 10

// Table is a declared base with its place in the store.
type Table struct {
	store.Base
	Spec *schema.Base
	// Zone is the project's, in which a view reads today.
	Zone *time.Location
}

// Get returns one of the table's rows, archived or not.
func (t *Table) Get(tx *store.Tx, id string) (*store.Row, error) {
	row := tx.Row(store.ParseRowID(id))
	if row == nil || row.Base != t.ID {
		return nil, fault.New(fault.RowNotFound, "base %s has no row %q", t.Name, id).
			Try("List its rows with: ravi bases rows query " + t.Name)
	}
	return row, nil
}

// Values returns an object of all the declared fields of a row.
func (t *Table) Values(row *store.Row) expr.Value {
	return expr.Object(t.appendFields(make([]expr.Member, 0, len(t.Spec.Fields)), row)...)
}

// Read returns a row as expressions see it.
func (t *Table) Read(row *store.Row) expr.Value {
	members := append(make([]expr.Member, 0, len(schema.RowBuiltins)+len(t.Spec.Fields)),
		expr.Member{Key: "id", Value: expr.Text(row.ID.String())},
		expr.Member{Key: "version", Value: expr.Int(row.Version)},
		expr.Member{Key: "created_at", Value: expr.Time(row.CreatedAt)},
		expr.Member{Key: "updated_at", Value: expr.Time(row.UpdatedAt)},
	)
	return expr.Object(t.appendFields(members, row)...)
}

// appendFields walks the declared and the stored fields together: both are sorted.
func (t *Table) appendFields(members []expr.Member, row *store.Row) []expr.Member {
	fields := t.Spec.Fields
	for name, value := range row.Values.Members() {
		for len(fields) > 0 && fields[0].Name < name {
			members, fields = append(members, expr.Member{Key: fields[0].Name, Value: fields[0].Unset()}), fields[1:]
		}
		if len(fields) > 0 && fields[0].Name == name {
			members, fields = append(members, expr.Member{Key: name, Value: value}), fields[1:]
		}
	}
	for i := range fields {
		members = append(members, expr.Member{Key: fields[i].Name, Value: fields[i].Unset()})
	}
	return members
}

// Field returns a declared field, or an error that names the nearest.
func (t *Table) Field(name string) (*schema.Field, error) {
	if field := t.Spec.Field(name); field != nil {
		return field, nil
	}
	return nil, fault.New(fault.InvalidInput, "base %s has no field %q", t.Name, name).
		Suggest(suggest.Nearest(name, t.Spec.FieldNames())).Try("See its fields with: ravi bases show " + t.Name)
}

// cells is the values of a row that are set, by field.
type cells map[string]expr.Value

func cellsOf(values expr.Value) cells { return maps.Collect(values.Members()) }

func (c cells) read(field *schema.Field) expr.Value {
	if value, isSet := c[field.Name]; isSet {
		return value
	}
	return field.Unset()
}

func (c cells) object() expr.Value {
	members := make([]expr.Member, 0, len(c))
	for _, name := range slices.Sorted(maps.Keys(c)) {
		members = append(members, expr.Member{Key: name, Value: c[name]})
	}
	return expr.Object(members...)
}
