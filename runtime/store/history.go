package store

import (
	"time"

	"ravi/schema/expr"
)

// Actor is who made a write.
type Actor struct {
	// Type is "user" in the web page and "cli" otherwise, as in the Ravi daemon.
	Type string `json:"type"`
	// ID is a person, a token's name or a job's address.
	ID string `json:"id"`
	// Run is set where a step or its script wrote.
	Run RunID `json:"run,omitempty"`
}

// The types of actor.
const (
	ActorUser = "user"
	ActorCLI  = "cli"
)

// Verb is what a write did to a row.
type Verb string

// The verbs of row history.
const (
	Created  Verb = "created"
	Updated  Verb = "updated"
	Archived Verb = "archived"
	Restored Verb = "restored"
)

// RowWrite is one version in a row's history.
type RowWrite struct {
	Version int64     `json:"version"`
	At      time.Time `json:"at"`
	Verb    Verb      `json:"verb"`
	Actor   Actor     `json:"actor"`
	// Set is an object of the fields that changed, with their new values.
	Set expr.Value `json:"set"`
	// DecidedBy is the approver, where the write decided an approval.
	DecidedBy string `json:"decided_by,omitempty"`
}

// SaveHistory writes one version of a row's history.
func (tx *Tx) SaveHistory(row RowID, w *RowWrite) {
	tx.exec(`INSERT INTO row_history VALUES ($1, $2, $3) ON CONFLICT (row_id, version) DO UPDATE SET detail = excluded.detail`,
		int64(row), w.Version, tx.encode(w))
}

// History returns all the writes to a row, oldest first.
func (tx *Tx) History(row RowID) []*RowWrite {
	return list(tx, scanJSON[RowWrite], `SELECT detail FROM row_history WHERE row_id = $1 ORDER BY version`, row)
}

// KeyedWrite is what a write with an idempotency key asked for, and the rows it wrote.
type KeyedWrite struct {
	Digest string  `json:"digest"`
	Rows   []RowID `json:"rows"`
}

// KeyedWrite returns the write that used a key, or nil.
func (tx *Tx) KeyedWrite(base BaseID, key string) *KeyedWrite {
	return first(tx, scanJSON[KeyedWrite], `SELECT detail FROM write_keys WHERE base = $1 AND name = $2`, base, Compact(key))
}

// AddKeyedWrite records that a key was used.
func (tx *Tx) AddKeyedWrite(base BaseID, key string, at time.Time, w KeyedWrite) {
	tx.exec(`INSERT INTO write_keys VALUES ($1, $2, $3, $4)`, base, Compact(key), micros(at), tx.encode(w))
}
