package base

import (
	"cmp"
	"fmt"
	"iter"
	"slices"

	"ravi/runtime/store"
	"ravi/schema"
	"ravi/schema/expr"
)

// pageSize is how many rows are read at a time.
const pageSize = 256

// Query picks rows.
type Query struct {
	Where   *expr.Expr
	OrderBy []schema.Order
	// Scope has all that Where reads, but for row.
	Scope expr.Scope
	// Archived includes archived rows.
	Archived bool
}

// Match is a row that a query picked, and how expressions see it.
type Match struct {
	Row  *store.Row
	Read expr.Value
}

// Found is what a query found.
type Found struct {
	Matches []Match
	// Read counts the rows that were looked at, of which Last came last.
	Read int64
	Last store.RowID
	More bool
	// Err is the first failure of Where. The row that caused it hides no other.
	Err error
}

// Page runs a query over the next page of rows after an id. It ignores OrderBy.
func (t *Table) Page(tx *store.Tx, q Query, after store.RowID) Found {
	rows := t.candidates(tx, &q, after)
	found := Found{Last: after, More: len(rows) == pageSize}
	for _, row := range rows {
		found.Last = row.ID
		if row.Archived() && !q.Archived {
			continue
		}
		found.Read++
		q.Scope.Row = t.Read(row)
		holds, err := q.Where.Test(&q.Scope)
		if err != nil && found.Err == nil {
			found.Err = fmt.Errorf("where, on row %s: %w", row.ID, err)
		}
		if holds && err == nil {
			found.Matches = append(found.Matches, Match{row, q.Scope.Row})
		}
	}
	return found
}

// pages yields each Page of a query.
func (t *Table) pages(tx *store.Tx, q Query) iter.Seq[Found] {
	return func(yield func(Found) bool) {
		for page := (Found{More: true}); page.More; {
			if page = t.Page(tx, q, page.Last); !yield(page) {
				return
			}
		}
	}
}

// All runs a query over every row.
func (t *Table) All(tx *store.Tx, q Query) (all Found) {
	ranks := ranking{order: q.OrderBy}
	for page := range t.pages(tx, q) {
		for _, match := range page.Matches {
			ranks.add(match)
		}
		all.Read, all.Err = all.Read+page.Read, cmp.Or(all.Err, page.Err)
	}
	all.Matches = ranks.sorted()
	return all
}

// Slice returns up to limit of a query's rows from a position on, or all with a
// limit of zero, and how many it has in all. It holds few rows past those.
func (t *Table) Slice(tx *store.Tx, q Query, from, limit int) (rows []*store.Row, total int, err error) {
	if q.Where == nil && len(q.OrderBy) == 0 && !q.Archived {
		total = tx.CountRows(t.ID)
		return tx.LiveRows(t.ID, cmp.Or(max(limit, 0), total), from), total, nil
	}
	ranks := ranking{order: q.OrderBy}
	if limit > 0 {
		// A sum that overflows wants them all.
		ranks.wanted = max(from+limit, 0)
	}
	for page := range t.pages(tx, q) {
		if page.Err != nil {
			return nil, 0, page.Err
		}
		for _, match := range page.Matches {
			ranks.add(match)
		}
		total += len(page.Matches)
	}
	for i, match := range ranks.sorted() {
		if i >= from && (limit <= 0 || len(rows) < limit) {
			rows = append(rows, match.Row)
		}
	}
	return rows, total, nil
}

// candidates reads a page of the rows that may match, through an index where one helps.
func (t *Table) candidates(tx *store.Tx, q *Query, after store.RowID) []*store.Row {
	for _, l := range lookups(t.Spec, q.Where) {
		if l.field != nil && !slices.Contains(t.Indexed, l.field.Name) {
			continue
		}
		value, err := l.value.Eval(&q.Scope)
		switch {
		case expr.IsAbsent(err):
			return nil
		case err != nil || value.Kind() == expr.KindNull:
			// The test itself will say what is wrong, or find the unset rows.
			continue
		case l.field != nil:
			return tx.RowsWith(t.indexKey(l.field, value), after, pageSize)
		}
		if row := tx.Row(store.ParseRowID(value.String())); row != nil && row.Base == t.ID && row.ID > after {
			return []*store.Row{row}
		}
		return nil
	}
	return tx.Rows(t.ID, after, pageSize)
}

// each yields every stored row of a base, archived ones too.
func each(tx *store.Tx, id store.BaseID) iter.Seq[*store.Row] {
	return func(yield func(*store.Row) bool) {
		for rows := tx.Rows(id, 0, pageSize); len(rows) > 0; rows = tx.Rows(id, rows[len(rows)-1].ID, pageSize) {
			for _, row := range rows {
				if !yield(row) {
					return
				}
			}
		}
	}
}
