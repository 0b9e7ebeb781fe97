package store

import "time"

// Act is one entry of the audit trail.
type Act struct {
	At time.Time `json:"at"`
	// By is a person or a token's name, and Role what they acted as.
	By   string `json:"by"`
	Role string `json:"role"`
	// Via is the actor's type.
	Via    string `json:"via"`
	Op     string `json:"op"`
	Target string `json:"target"`
	Detail string `json:"detail,omitempty"`
}

// AddAct adds to the audit trail.
func (tx *Tx) AddAct(a *Act) {
	tx.exec(`INSERT INTO audit VALUES ((SELECT coalesce(max(id), 0) + 1 FROM audit), $1, $2)`, micros(a.At), tx.encode(a))
}

// Acts returns a page of the audit trail from a time on, newest first.
func (tx *Tx) Acts(since time.Time, limit, offset int) []*Act {
	return list(tx, scanJSON[Act], `SELECT detail FROM audit WHERE at >= $1 ORDER BY at DESC, id DESC LIMIT $2 OFFSET $3`, since.UnixMicro(), limit, offset)
}

// CountActs returns how long the audit trail is from a time on.
func (tx *Tx) CountActs(since time.Time) int {
	return first(tx, column[int], `SELECT count(*) FROM audit WHERE at >= $1`, since.UnixMicro())
}

// PruneActs deletes up to limit entries from before a time, and returns how many.
func (tx *Tx) PruneActs(before time.Time, limit int) int64 {
	return tx.touch(`DELETE FROM audit WHERE id IN (SELECT id FROM audit WHERE at < $1 ORDER BY at LIMIT $2)`, micros(before), limit)
}
