package store

import "database/sql"

// Base ties a base's rows to its name. It outlasts the declaration, so that a
// base which is declared again finds its rows.
type Base struct {
	ID      BaseID `json:"-"`
	Project string `json:"-"`
	Name    string `json:"-"`
	// Indexed lists the fields that row_index holds.
	Indexed []string `json:"indexed,omitempty"`
	// Subscribed says that its changes go out on the bus even with no trigger there.
	Subscribed bool `json:"subscribed,omitempty"`
}

// Bases returns every base that was ever applied, by id.
func (tx *Tx) Bases() []Base {
	return list(tx, func(rows *sql.Rows) (b Base, err error) {
		err = rows.Scan(&b.ID, &b.Project, &b.Name, jsonColumn{&b})
		return b, err
	}, `SELECT id, project, name, state FROM bases ORDER BY id`)
}

// SaveBase writes a base, giving a new one its id.
func (tx *Tx) SaveBase(b *Base) {
	if b.ID == 0 {
		b.ID = first(tx, column[BaseID], `SELECT coalesce(max(id), 0) + 1 FROM bases`)
	}
	tx.exec(`INSERT INTO bases VALUES ($1, $2, $3, $4) ON CONFLICT (id) DO UPDATE SET name = excluded.name, state = excluded.state`,
		b.ID, b.Project, b.Name, tx.encode(b))
}
