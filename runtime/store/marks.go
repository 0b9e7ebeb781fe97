package store

import "time"

// Mark returns the time under a name, or the zero time.
func (tx *Tx) Mark(name string) time.Time {
	return first(tx, scanTime, `SELECT at FROM marks WHERE name = $1`, name)
}

// SetMark keeps a time under a name, at least until it expires.
func (tx *Tx) SetMark(name string, at, expires time.Time) {
	tx.exec(`INSERT INTO marks VALUES ($1, $2, $3)
		ON CONFLICT (name) DO UPDATE SET at = excluded.at, expires_at = excluded.expires_at`, name, micros(at), micros(expires))
}
