package store

import (
	"context"
	"crypto/rand"
	"embed"
	"io/fs"
	"strings"

	"ravi/schema/fault"
)

//go:embed migrations/*.sql
var migrations embed.FS

// migrate brings the schema up to date. formatQuery counts the tables named
// "migrations", which a new database does not have.
func (s *Store) migrate(ctx context.Context, formatQuery string) error {
	steps, err := fs.Glob(migrations, "migrations/*.sql")
	if err != nil {
		return err
	}
	var format int
	readFormat := func(tx *Tx) error {
		if first(tx, column[int], formatQuery) > 0 {
			format = first(tx, column[int], `SELECT max(number) FROM migrations`)
		}
		if format > len(steps) {
			return fault.New(fault.InvalidConfig, "the store has format %d, and this ravi knows only up to %d; it was left untouched",
				format, len(steps)).Try("Upgrade ravi.")
		}
		return nil
	}
	if err := s.transact(ctx, s.readers, s.dialect.beginRead, readFormat); err != nil || format == len(steps) {
		return err
	}
	return s.transact(ctx, s.writers, s.dialect.beginMigrate, func(tx *Tx) error {
		// Another process may have migrated since the first look.
		if err := readFormat(tx); err != nil {
			return err
		}
		tx.script(`CREATE TABLE IF NOT EXISTS migrations (number INTEGER PRIMARY KEY)`)
		for done := format; done < len(steps); done++ {
			statements, err := migrations.ReadFile(steps[done])
			if err != nil {
				return err
			}
			tx.script(s.dialect.rewrite(string(statements)))
			tx.exec(`INSERT INTO migrations VALUES ($1)`, done+1)
		}
		if format == 0 {
			tx.exec(`INSERT INTO control (store_id) VALUES ($1)`, strings.ToLower(rand.Text()[:16]))
		}
		return nil
	})
}
