package store

import (
	"database/sql"
	"time"

	"ravi/schema/expr"
)

// Row is one row of a base.
type Row struct {
	ID         RowID
	Base       BaseID
	Version    int64
	CreatedAt  time.Time
	UpdatedAt  time.Time
	ArchivedAt time.Time
	// Values is an object of the fields that are set, those no longer declared too.
	Values expr.Value
}

// Archived reports whether the row is out of sight of jobs and queries.
func (r *Row) Archived() bool { return !r.ArchivedAt.IsZero() }

const rowColumns = `SELECT r.id, r.base, r.version, r.created_at, r.updated_at, r.archived_at, r.data FROM `

func scanRow(rows *sql.Rows) (*Row, error) {
	r := &Row{}
	var data string
	err := rows.Scan(&r.ID, &r.Base, &r.Version, timeColumn{&r.CreatedAt}, timeColumn{&r.UpdatedAt}, timeColumn{&r.ArchivedAt}, &data)
	r.Values = expr.Raw(data)
	return r, err
}

// Row returns a row, or nil.
func (tx *Tx) Row(id RowID) *Row {
	return first(tx, scanRow, rowColumns+`base_rows r WHERE id = $1`, int64(id))
}

// Rows returns a page of a base's rows, archived ones too, by id.
func (tx *Tx) Rows(base BaseID, after RowID, limit int) []*Row {
	tx.stopIfUnwanted()
	return list(tx, scanRow, rowColumns+`base_rows r WHERE base = $1 AND id > $2 ORDER BY id LIMIT $3`, base, after, limit)
}

// LiveRows returns a page of the rows that are not archived, by position.
func (tx *Tx) LiveRows(base BaseID, limit, offset int) []*Row {
	return list(tx, scanRow, rowColumns+`base_rows r WHERE base = $1 AND archived_at IS NULL ORDER BY id LIMIT $2 OFFSET $3`, base, limit, offset)
}

// CountRows counts the rows of a base that are not archived.
func (tx *Tx) CountRows(base BaseID) int {
	return first(tx, column[int], `SELECT count(*) FROM base_rows WHERE base = $1 AND archived_at IS NULL`, base)
}

// AddRow writes a new row.
func (tx *Tx) AddRow(r *Row) {
	tx.exec(`INSERT INTO base_rows VALUES ($1, $2, $3, $4, $5, $6, $7)`, int64(r.ID), int64(r.Base), r.Version,
		micros(r.CreatedAt), micros(r.UpdatedAt), micros(r.ArchivedAt), []byte(r.Values.Raw()))
}

// SaveRow writes a changed row.
func (tx *Tx) SaveRow(r *Row) {
	tx.exec(`UPDATE base_rows SET version = $2, updated_at = $3, archived_at = $4, data = $5 WHERE id = $1`,
		int64(r.ID), r.Version, micros(r.UpdatedAt), micros(r.ArchivedAt), []byte(r.Values.Raw()))
}

// IndexKey is one value of one field.
type IndexKey struct {
	Base         BaseID
	Field, Value string
}

// RowsWith is Rows for those that have a value in an indexed field.
func (tx *Tx) RowsWith(key IndexKey, after RowID, limit int) []*Row {
	tx.stopIfUnwanted()
	return list(tx, scanRow, rowColumns+`row_index i CROSS JOIN base_rows r
		WHERE i.base = $1 AND i.field = $2 AND i.value = $3 AND i.row_id > $4 AND r.id = i.row_id ORDER BY i.row_id LIMIT $5`,
		int64(key.Base), key.Field, Compact(key.Value), int64(after), limit)
}

// Index records that a row has a value.
func (tx *Tx) Index(key IndexKey, row RowID) {
	tx.exec(`INSERT INTO row_index VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING`, int64(key.Base), key.Field, Compact(key.Value), int64(row))
}

// Unindex undoes Index.
func (tx *Tx) Unindex(key IndexKey, row RowID) {
	tx.exec(`DELETE FROM row_index WHERE base = $1 AND field = $2 AND value = $3 AND row_id = $4`,
		int64(key.Base), key.Field, Compact(key.Value), int64(row))
}

// DropIndex forgets all the values of a field.
func (tx *Tx) DropIndex(base BaseID, field string) {
	tx.exec(`DELETE FROM row_index WHERE base = $1 AND field = $2`, base, field)
}
