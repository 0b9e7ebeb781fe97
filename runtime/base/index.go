package base

import (
	"slices"

	"ravi/runtime/store"
	"ravi/schema"
	"ravi/schema/expr"
)

// lookup is a test of one field that an index can answer.
type lookup struct {
	// field is nil for row.id.
	field *schema.Field
	value *expr.Expr
}

// rank guesses how few rows a lookup finds: the higher, the fewer.
func (l lookup) rank() int {
	switch {
	case l.field == nil:
		return 4
	case l.field.Unique:
		return 3
	case l.value.Op != expr.OpLiteral:
		return 2
	}
	return 1
}

// lookups returns the tests of a where that an index could answer, the best first.
func lookups(spec *schema.Base, where *expr.Expr) []lookup {
	var found []lookup
	consider := func(ref, value *expr.Expr, wantList bool) {
		if ref.Op != expr.OpRef || ref.Name != "row" || len(ref.Path) != 1 || value.Reads("row") {
			return
		}
		field := spec.Field(ref.Path[0])
		if ref.Path[0] == "id" && !wantList || field != nil && (field.Type == schema.ListField) == wantList {
			found = append(found, lookup{field, value})
		}
	}
	for _, test := range where.Conjuncts() {
		switch {
		case test.Op == expr.OpEqual:
			consider(test.Args[0], test.Args[1], false)
			consider(test.Args[1], test.Args[0], false)
		case test.Op == expr.OpCall && test.Name == "contains":
			consider(test.Args[0], test.Args[1], true)
		case test.Op == expr.OpRef && len(test.Path) == 1:
			if field := spec.Field(test.Path[0]); field != nil && field.Type == schema.CheckboxField {
				consider(test, expr.Literal(expr.Bool(true)), false)
			}
		}
	}
	// Null is not indexed.
	found = slices.DeleteFunc(found, func(l lookup) bool {
		value, isConstant := l.value.Constant()
		return isConstant && value.Kind() == expr.KindNull
	})
	slices.SortStableFunc(found, func(a, b lookup) int { return b.rank() - a.rank() })
	return found
}

// FieldsToIndex returns the unique fields of a base, and the field by which
// each where, and each of its views, is best looked up.
func FieldsToIndex(spec *schema.Base, wheres []*expr.Expr) []string {
	var names []string
	for _, field := range spec.Fields {
		if field.Unique {
			names = append(names, field.Name)
		}
	}
	for _, view := range spec.Views {
		wheres = append(slices.Clip(wheres), view.Where)
	}
	for _, where := range wheres {
		if found := lookups(spec, where); len(found) > 0 && found[0].field != nil {
			names = append(names, found[0].field.Name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// indexKeys returns what the index holds for a value: a list's items, and nothing for null.
func (t *Table) indexKeys(field *schema.Field, value expr.Value) []store.IndexKey {
	if field.Type != schema.ListField {
		if value.Kind() == expr.KindNull {
			return nil
		}
		return []store.IndexKey{t.indexKey(field, value)}
	}
	var keys []store.IndexKey
	for item := range value.Items() {
		keys = append(keys, t.indexKey(field, item))
	}
	return keys
}

func (t *Table) indexKey(field *schema.Field, value expr.Value) store.IndexKey {
	return store.IndexKey{Base: t.ID, Field: field.Name, Value: value.Key()}
}

func (t *Table) reindex(tx *store.Tx, row store.RowID, d *draft, isNew bool) {
	for _, name := range t.Indexed {
		field := t.Spec.Field(name)
		if !isNew && !d.differs(field) {
			continue
		}
		stale := map[store.IndexKey]bool{}
		if !isNew {
			for _, key := range t.indexKeys(field, d.before.read(field)) {
				stale[key] = true
			}
		}
		for _, key := range t.indexKeys(field, d.after.read(field)) {
			if _, isIndexed := stale[key]; !isIndexed {
				tx.Index(key, row)
			}
			stale[key] = false
		}
		for key, isStale := range stale {
			if isStale {
				tx.Unindex(key, row)
			}
		}
	}
}
