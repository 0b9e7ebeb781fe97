package api

import (
	"errors"
	"fmt"

	"ravi/runtime/base"
	"ravi/runtime/engine"
	"ravi/runtime/store"
	"ravi/schema"
	"ravi/schema/expr"
	"ravi/schema/fault"
)

// ImportRequest adds the rows of a file: all of them, or none.
type ImportRequest struct {
	Base       string            `json:"base"`
	Rows       []FileRow         `json:"rows"`
	OnConflict schema.OnConflict `json:"onConflict,omitempty"`
}

// FileRow is an object of fields, and its line, which an error names.
type FileRow struct {
	Line   int        `json:"line"`
	Values expr.Value `json:"values"`
}

// Imported counts what became of a file's rows.
type Imported struct {
	Created   int `json:"created"`
	Updated   int `json:"updated"`
	Unchanged int `json:"unchanged"`
}

// ImportRows is AddRows for very many, which it does not send back.
var ImportRows = Op[ImportRequest, Imported]{name: "rows.import", role: RoleOperate, forSteps: true, hasOwnRecord: true, do: func(c *call, in ImportRequest) (Imported, error) {
	return write(c, func(t *engine.Turn) (out Imported, err error) {
		err = t.WriteRows(in.Base, c.by.Caller, func(w base.Writer, table *base.Table) (changes []*base.Change, _ error) {
			lines := map[store.RowID]int{}
			for _, row := range in.Rows {
				_, change, err := w.Insert(table, row.Values, in.OnConflict)
				switch {
				case err != nil:
					return nil, fmt.Errorf("line %d: %w", row.Line, importRefusal(err, lines, in.OnConflict))
				case change == nil:
					out.Unchanged++
					continue
				case change.Verb == store.Created:
					out.Created++
					lines[change.Row.ID] = row.Line
				default:
					out.Updated++
				}
				changes = append(changes, change)
			}
			return changes, nil
		})
		return out, err
	})
}}

// importRefusal names a row of the same file by its line, since that row is undone with the rest.
func importRefusal(err error, lines map[store.RowID]int, onConflict schema.OnConflict) error {
	taken, isTaken := errors.AsType[*base.TakenError](err)
	switch {
	case isTaken && lines[taken.By] > 0:
		return fault.New(fault.Conflict, "field %q must be unique, and line %d has the same value", taken.Field, lines[taken.By])
	case isTaken && onConflict != schema.ConflictUpdate:
		return fault.Of(err).Try("To keep the stored rows, give --on-conflict ignore; to change them, update.")
	}
	return err
}

// ScanRequest asks for the next rows of a query, by id whatever its order and page.
type ScanRequest struct {
	RowQuery
	After store.RowID `json:"after,omitempty"`
}

// Scanned is some rows, maybe none, and where to go on from.
type Scanned struct {
	Rows []Row       `json:"rows"`
	Last store.RowID `json:"last"`
	More bool        `json:"more"`
}

// ScanRows reads a base piece by piece, each at the same cost.
var ScanRows = Op[ScanRequest, Scanned]{name: "rows.scan", role: RoleRead, do: func(c *call, in ScanRequest) (Scanned, error) {
	return readTable(c, in.Base, func(tx *store.Tx, t *base.Table) (Scanned, error) {
		query, err := in.resolve(c, t)
		if err != nil {
			return Scanned{}, err
		}
		page := t.Page(tx, query, in.After)
		if page.Err != nil {
			return Scanned{}, fault.New(fault.InvalidInput, "%v", page.Err)
		}
		view := rowViewer(t)
		return Scanned{Rows: each(page.Matches, func(m base.Match) Row { return view(m.Row) }), Last: page.Last, More: page.More}, nil
	})
}}
