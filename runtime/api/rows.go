package api

import (
	"slices"
	"time"

	"ravi/runtime/base"
	"ravi/runtime/store"
	"ravi/schema"
	"ravi/schema/expr"
	"ravi/schema/fault"
	"ravi/schema/suggest"
)

// Row is a row with all its declared fields.
type Row struct {
	ID         string     `json:"id"`
	Version    int64      `json:"version"`
	Values     expr.Value `json:"values"`
	CreatedAt  time.Time  `json:"createdAt"`
	UpdatedAt  time.Time  `json:"updatedAt"`
	ArchivedAt time.Time  `json:"archivedAt,omitzero"`
}

func rowViewer(t *base.Table) func(*store.Row) Row {
	return func(r *store.Row) Row {
		return Row{ID: r.ID.String(), Version: r.Version, Values: t.Values(r), CreatedAt: r.CreatedAt, UpdatedAt: r.UpdatedAt, ArchivedAt: r.ArchivedAt}
	}
}

// RowName names a row.
type RowName struct {
	Base string `json:"base"`
	ID   string `json:"id"`
}

// GetRow returns one row, archived or not.
var GetRow = Op[RowName, Row]{name: "row", role: RoleRead, do: func(c *call, in RowName) (Row, error) {
	return readTable(c, in.Base, func(tx *store.Tx, t *base.Table) (Row, error) {
		row, err := t.Get(tx, in.ID)
		if err != nil {
			return Row{}, err
		}
		return rowViewer(t)(row), nil
	})
}}

// RowQuery picks the rows that both its view and its where do.
type RowQuery struct {
	Base    string         `json:"base"`
	View    string         `json:"view,omitempty"`
	Where   *expr.Expr     `json:"where,omitempty"`
	OrderBy []schema.Order `json:"orderBy,omitempty"`
	// Archived includes archived rows.
	Archived bool `json:"archived,omitempty"`
	Page
}

// QueryRows lists rows, oldest first where nothing orders them.
var QueryRows = Op[RowQuery, List[Row]]{name: "rows", role: RoleRead, do: func(c *call, in RowQuery) (List[Row], error) {
	return readTable(c, in.Base, func(tx *store.Tx, t *base.Table) (List[Row], error) {
		query, err := in.resolve(c, t)
		if err != nil {
			return List[Row]{}, err
		}
		rows, total, err := t.Slice(tx, query, max(in.Offset, 0), in.Limit)
		if err != nil {
			return List[Row]{}, fault.New(fault.InvalidInput, "%v", err)
		}
		return List[Row]{Items: each(rows, rowViewer(t)), Total: total}, nil
	})
}}

func (q RowQuery) resolve(c *call, t *base.Table) (base.Query, error) {
	query := base.Query{Where: q.Where, OrderBy: q.OrderBy, Archived: q.Archived, Scope: expr.Scope{Now: c.Now(), Zone: t.Zone, Limit: c.limit}}
	if err := q.Where.Check(); err != nil {
		return query, fault.New(fault.InvalidInput, "where: %v", err)
	}
	names := each(q.OrderBy, func(order schema.Order) string { return order.Field })
	for ref := range q.Where.Refs("row") {
		names = append(names, ref.Path[:min(1, len(ref.Path))]...)
	}
	for _, name := range names {
		if _, err := t.Field(name); err != nil && !slices.Contains(schema.RowBuiltins, name) {
			return query, err
		}
	}
	if q.View == "" {
		return query, nil
	}
	view := t.Spec.View(q.View)
	if view == nil {
		views := each(t.Spec.Views, func(v schema.View) string { return v.Name })
		return query, fault.New(fault.ViewNotFound, "base %s has no view %q", t.Name, q.View).
			Suggest(suggest.Nearest(q.View, views)).Try("See its views with: ravi bases show " + t.Name)
	}
	query.Where, query.OrderBy = expr.Both(view.Where, q.Where), slices.Concat(q.OrderBy, view.OrderBy)
	return query, nil
}

// RowWrite is one version in a row's history.
type RowWrite struct {
	Version   int64         `json:"version"`
	At        time.Time     `json:"at"`
	Verb      store.Verb    `json:"verb"`
	Actor     Actor         `json:"actor"`
	DecidedBy string        `json:"decidedBy,omitempty"`
	Changes   []FieldChange `json:"changes"`
}

// Actor is who made a write.
type Actor struct {
	Type string `json:"type"`
	ID   string `json:"id"`
	Run  string `json:"run,omitempty"`
}

// FieldChange is one field of a write.
type FieldChange struct {
	Field  string     `json:"field"`
	Before expr.Value `json:"before"`
	After  expr.Value `json:"after"`
}

// HistoryRequest asks for a row's writes.
type HistoryRequest struct {
	RowName
	Page
}

// RowHistory lists the writes to a row, oldest first.
var RowHistory = Op[HistoryRequest, List[RowWrite]]{name: "rows.history", role: RoleRead, do: func(c *call, in HistoryRequest) (List[RowWrite], error) {
	return readTable(c, in.Base, func(tx *store.Tx, t *base.Table) (List[RowWrite], error) {
		row, err := t.Get(tx, in.ID)
		if err != nil {
			return List[RowWrite]{}, err
		}
		last := map[string]expr.Value{}
		all := each(tx.History(row.ID), func(w *store.RowWrite) RowWrite {
			view := RowWrite{
				Version: w.Version, At: w.At, Verb: w.Verb, DecidedBy: w.DecidedBy,
				Actor: Actor{w.Actor.Type, w.Actor.ID, w.Actor.Run.String()}, Changes: []FieldChange{},
			}
			for field, value := range w.Set.Members() {
				view.Changes, last[field] = append(view.Changes, FieldChange{field, last[field], value}), value
			}
			return view
		})
		return pageOf(all, in.Page, asItIs), nil
	})
}}
