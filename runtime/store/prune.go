package store

import (
	"database/sql"
	"time"

	"ravi/schema"
)

// OldRuns returns a page of the ended, settled runs that were queued before a time.
func (tx *Tx) OldRuns(before time.Time, limit, offset int) []*Run {
	return list(tx, scanRun, runColumns+`WHERE queued_at < $1 AND standing < 2 AND state NOT IN ('queued', 'running')
		ORDER BY queued_at LIMIT $2 OFFSET $3`, micros(before), limit, offset)
}

// DeleteRun removes a run and its logs.
func (tx *Tx) DeleteRun(r *Run) {
	tx.exec(`DELETE FROM runs WHERE id = $1`, r.ID)
	if r.TriedExternal() {
		tx.exec(`DELETE FROM logs WHERE run = $1`, r.ID)
	}
}

// KeepKey remembers for good, as a hash, that the work under an identity is over.
func (tx *Tx) KeepKey(job JobID, identity string, outcome RunState) {
	tx.exec(`INSERT INTO used_keys VALUES ($1, $2, $3) ON CONFLICT DO NOTHING`, job, schema.Digest([]byte(identity)), outcome)
}

// KeptKey returns the outcome that KeepKey recorded, or "".
func (tx *Tx) KeptKey(job JobID, identity string) RunState {
	return first(tx, column[RunState], `SELECT outcome FROM used_keys WHERE job = $1 AND hash = $2`, int64(job), schema.Digest([]byte(identity)))
}

// PruneEvents deletes up to limit events from before a time that no unfinished
// work needs, and returns how many.
func (tx *Tx) PruneEvents(before time.Time, limit int) int64 {
	// Ids follow time closely enough to stop at the first event that is too young.
	return tx.touch(`DELETE FROM events WHERE id IN (SELECT id FROM events
		WHERE id < coalesce((SELECT id FROM events WHERE stored_at >= $1 ORDER BY id LIMIT 1), $2) AND spare = 0
		AND id NOT IN (SELECT event FROM runs WHERE standing > 0) AND id NOT IN (SELECT event FROM early_events)
		ORDER BY id LIMIT $3)`, micros(before), tx.Control.lastEvent+1, limit)
}

// PruneSpareEvents deletes up to limit of the oldest spare events, while they
// are from before a time or hold more than mostBytes in all, and returns how many.
func (tx *Tx) PruneSpareEvents(before time.Time, mostBytes int64, limit int) (pruned int) {
	type spare struct {
		id       EventID
		storedAt time.Time
		size     int64
	}
	var last EventID
	for _, e := range list(tx, func(rows *sql.Rows) (e spare, err error) {
		err = rows.Scan(&e.id, timeColumn{&e.storedAt}, &e.size)
		return e, err
	}, `SELECT id, stored_at, length(detail) + coalesce(length(data), 0) FROM events WHERE spare = 1 ORDER BY id LIMIT $1`, limit) {
		if !e.storedAt.Before(before) && tx.Control.SpareBytes <= mostBytes {
			break
		}
		last = e.id
		tx.Control.SpareBytes -= e.size
		pruned++
	}
	tx.exec(`DELETE FROM events WHERE spare = 1 AND id <= $1`, last)
	return pruned
}

// PruneMarks deletes the marks that have expired, and the keys of row writes from before a time.
func (tx *Tx) PruneMarks(now, keysBefore time.Time) {
	tx.exec(`DELETE FROM marks WHERE expires_at < $1`, micros(now))
	tx.exec(`DELETE FROM write_keys WHERE at < $1`, micros(keysBefore))
}
