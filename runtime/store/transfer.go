package store

import (
	"context"
	"database/sql"
	"fmt"
	"strings"

	"ravi/schema/fault"
)

// TableSize is how many rows a table has.
type TableSize struct {
	Table string `json:"table"`
	Rows  int64  `json:"rows"`
}

// CopyTo copies every table of a SQLite store into an empty store, whole or not
// at all. Nothing writes to either meanwhile.
func (s *Store) CopyTo(ctx context.Context, target *Store) (sizes []TableSize, err error) {
	err = s.transact(ctx, s.writers, s.dialect.beginWrite, func(from *Tx) error {
		tables := list(from, column[string], `SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite%' ORDER BY name`)
		return target.transact(ctx, target.writers, target.dialect.beginWrite, func(to *Tx) error {
			for _, table := range tables {
				size, err := copyTable(ctx, from, to, table)
				if err != nil {
					return err
				}
				sizes = append(sizes, TableSize{table, size})
			}
			return from.err
		})
	})
	return sizes, err
}

func copyTable(ctx context.Context, from, to *Tx, table string) (int64, error) {
	count := func(tx *Tx) int64 { return first(tx, column[int64], `SELECT count(*) FROM `+table) }
	if table == "control" || table == "migrations" {
		// Even an empty store has these.
		to.exec(`DELETE FROM ` + table)
	}
	if held := count(to); held > 0 {
		return 0, fault.New(fault.Conflict, "the target is not empty (rows in %s: %d), so nothing was copied", table, held).
			Try("Use a new database or schema.")
	}
	var names, marks []string
	cells := list(from, func(rows *sql.Rows) (any, error) {
		var name, kind string
		err := rows.Scan(&name, &kind)
		names, marks = append(names, name), append(marks, fmt.Sprint("$", len(marks)+1))
		return cellFor(kind), err
	}, `SELECT name, type FROM pragma_table_info($1)`, table)
	columns := strings.Join(names, ", ")
	insert := fmt.Sprintf(`INSERT INTO %s (%s) VALUES (%s)`, table, columns, strings.Join(marks, ", "))
	list(from, func(rows *sql.Rows) (struct{}, error) {
		err := rows.Scan(cells...)
		if err == nil {
			to.exec(insert, cells...)
			err = to.err
		}
		if err == nil {
			err = ctx.Err()
		}
		return struct{}{}, err
	}, `SELECT `+columns+` FROM `+table)
	size, copied := count(from), count(to)
	if from.err == nil && size != copied {
		return 0, fmt.Errorf("%s has %d rows, but %d arrived, so nothing was copied", table, size, copied)
	}
	return size, from.err
}

// cellFor returns what carries a value of a declared type, or NULL, unchanged.
func cellFor(kind string) any {
	switch kind {
	case "INTEGER":
		return &sql.Null[int64]{}
	case "TEXT":
		return &sql.Null[string]{}
	}
	return &sql.Null[[]byte]{}
}
