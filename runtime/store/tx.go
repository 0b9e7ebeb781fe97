package store

import (
	"context"
	"database/sql"
	"time"
)

// Tx is one transaction. The first statement that fails spoils it: from then on
// writes do nothing, reads find nothing, and Read or Write returns the error.
// So callers need no error path of their own, and cannot mistake a full disk
// for a failure of the work that they were recording.
type Tx struct {
	// Control is written back when a write transaction commits.
	Control Control

	ctx context.Context
	// asker is the context of Read's caller. Once it ends, a scan of rows stops at its next page.
	asker   context.Context
	session *session
	dialect *dialect
	began   time.Time
	wrote   bool
	err     error
}

// Spoiled reports whether a statement has failed.
func (tx *Tx) Spoiled() bool { return tx.err != nil }

// Spoil fails the transaction, for stored data that makes no sense.
func (tx *Tx) Spoil(err error) {
	if tx.err == nil {
		tx.err = err
	}
}

// stopIfUnwanted ends a read that nobody waits for any more.
func (tx *Tx) stopIfUnwanted() {
	if tx.asker != nil {
		tx.Spoil(tx.asker.Err())
	}
}

// Atomically undoes what work wrote when it returns an error.
func (tx *Tx) Atomically(work func() error) error {
	tx.script("SAVEPOINT work")
	err := work()
	if err != nil {
		tx.script("ROLLBACK TO work")
	}
	tx.script("RELEASE work")
	return err
}

// script runs statements that take no arguments.
func (tx *Tx) script(statements string) {
	if tx.err == nil {
		_, tx.err = tx.session.conn.ExecContext(tx.ctx, statements)
	}
}

func (tx *Tx) prepared(query string) *sql.Stmt {
	if tx.err != nil {
		return nil
	}
	statement := tx.session.statements[query]
	if statement == nil {
		if statement, tx.err = tx.session.conn.PrepareContext(tx.ctx, tx.dialect.rewrite(query)); tx.err != nil {
			return nil
		}
		tx.session.statements[query] = statement
	}
	return statement
}

// exec runs a write. A shared store sends it later, with the next read.
func (tx *Tx) exec(query string, args ...any) {
	if tx.dialect.shared == nil {
		tx.touch(query, args...)
	} else if tx.send(query, args) != nil {
		tx.wrote = true
	}
}

// touch runs a write and returns how many rows it touched.
func (tx *Tx) touch(query string, args ...any) int64 {
	result := tx.send(query, args)
	if result == nil {
		return 0
	}
	touched, err := result.RowsAffected()
	tx.Spoil(err)
	tx.wrote = tx.wrote || touched > 0
	return touched
}

func (tx *Tx) send(query string, args []any) sql.Result {
	statement := tx.prepared(query)
	if statement == nil {
		return nil
	}
	result, err := statement.ExecContext(tx.ctx, args...)
	tx.Spoil(err)
	return result
}

// list runs a query and reads each of its rows with scan.
func list[T any](tx *Tx, scan func(*sql.Rows) (T, error), query string, args ...any) []T {
	statement := tx.prepared(query)
	if statement == nil {
		return nil
	}
	rows, err := statement.QueryContext(tx.ctx, args...)
	if err != nil {
		tx.Spoil(err)
		return nil
	}
	defer rows.Close()
	var items []T
	for rows.Next() {
		item, err := scan(rows)
		if err != nil {
			tx.Spoil(err)
			return nil
		}
		items = append(items, item)
	}
	tx.Spoil(rows.Err())
	return items
}

// first is list for a query of one row at most. With none it gives the zero value.
func first[T any](tx *Tx, scan func(*sql.Rows) (T, error), query string, args ...any) (item T) {
	if items := list(tx, scan, query, args...); len(items) > 0 {
		return items[0]
	}
	return item
}

func column[T any](rows *sql.Rows) (value T, err error) {
	err = rows.Scan(&value)
	return value, err
}
