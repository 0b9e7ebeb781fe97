package store

import (
	"database/sql"
	"time"
)

// Token is an API token, without its text: only the hash of that is kept.
type Token struct {
	Name    string    `json:"name"`
	Role    string    `json:"role"`
	AddedBy string    `json:"addedBy"`
	AddedAt time.Time `json:"addedAt"`
}

const tokenColumns = `SELECT name, role, added_by, added_at FROM tokens `

func scanToken(rows *sql.Rows) (*Token, error) {
	t := &Token{}
	return t, rows.Scan(&t.Name, &t.Role, &t.AddedBy, timeColumn{&t.AddedAt})
}

// AddToken keeps a token, unless its name is taken.
func (tx *Tx) AddToken(t *Token, hash string) (added bool) {
	return tx.touch(`INSERT INTO tokens VALUES ($1, $2, $3, $4, $5) ON CONFLICT DO NOTHING`, t.Name, hash, t.Role, t.AddedBy, micros(t.AddedAt)) > 0
}

// Token returns the token with a hash, or nil.
func (tx *Tx) Token(hash string) *Token {
	return first(tx, scanToken, tokenColumns+`WHERE hash = $1`, hash)
}

// Tokens returns all tokens, by name.
func (tx *Tx) Tokens() []*Token { return list(tx, scanToken, tokenColumns+`ORDER BY name`) }

// DeleteToken removes a token.
func (tx *Tx) DeleteToken(name string) { tx.exec(`DELETE FROM tokens WHERE name = $1`, name) }
