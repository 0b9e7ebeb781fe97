package store

import (
	"database/sql"
	"time"
)

// Event is an event that this store took, or a row change in the shape of one.
type Event struct {
	ID       EventID   `json:"-"`
	StoredAt time.Time `json:"-"`
	Data     []byte    `json:"-"`

	Subject string            `json:"subject"`
	MsgID   string            `json:"msg_id,omitempty"`
	Headers map[string]string `json:"headers,omitempty"`
	// Pattern is the subscription that brought it, and Place its stream and
	// sequence. Both are empty for an event that began here.
	Pattern string `json:"pattern,omitempty"`
	Place   string `json:"place,omitempty"`
	// RowChange marks an item that only the base's own triggers heard.
	RowChange bool `json:"row_change,omitempty"`
	// Probe marks an event that a person gave to one trigger, to test it.
	Probe bool `json:"probe,omitempty"`
	// Run is the run that emitted it, if one did, at Depth.
	Run   RunID `json:"run,omitempty"`
	Depth int   `json:"depth,omitempty"`
	// Invalid says why the payload could not be read.
	Invalid string `json:"invalid,omitempty"`
	// Verdicts has the first few things that came of it past the filters.
	Verdicts []Verdict `json:"verdicts,omitempty"`
}

// VerdictKind is what became of a piece of work.
type VerdictKind string

// The verdicts. Each but Resumed and Waits has its counter.
const (
	Started   VerdictKind = "run"
	Resumed   VerdictKind = "resumed"
	Duplicate VerdictKind = "duplicate"
	NoRow     VerdictKind = "no-row"
	Waits     VerdictKind = "waits"
	Paused    VerdictKind = "paused"
	Dropped   VerdictKind = "dropped"
	Merged    VerdictKind = "merged"
	Ignored   VerdictKind = "ignored"
)

// Verdict is what one job did with an event, and the run that has to do with it.
type Verdict struct {
	Job  JobID       `json:"job"`
	Kind VerdictKind `json:"kind"`
	Run  RunID       `json:"run,omitempty"`
}

// AddEvent keeps an event. A spare one started no work.
func (tx *Tx) AddEvent(e *Event, spare bool) {
	detail := tx.encode(e)
	tx.exec(`INSERT INTO events VALUES ($1, $2, $3, $4, $5)`, int64(e.ID), micros(e.StoredAt), flag(spare), detail, e.Data)
	if spare {
		tx.Control.SpareBytes += int64(len(detail) + len(e.Data))
	}
}

const eventColumns = `SELECT id, stored_at, data, detail FROM events `

func scanEvent(rows *sql.Rows) (*Event, error) {
	e := &Event{}
	return e, rows.Scan(&e.ID, timeColumn{&e.StoredAt}, &e.Data, jsonColumn{e})
}

// Event returns an event, or nil once it is pruned.
func (tx *Tx) Event(id EventID) *Event {
	return first(tx, scanEvent, eventColumns+`WHERE id = $1`, int64(id))
}

// Events returns a page of the events stored since a time, oldest first.
func (tx *Tx) Events(since time.Time, after EventID, limit int) []*Event {
	return list(tx, scanEvent, eventColumns+`WHERE id > $1 AND stored_at >= $2 ORDER BY id LIMIT $3`, after, since.UnixMicro(), limit)
}

// EarlyEvent is an event that a job is to match again.
type EarlyEvent struct {
	Event EventID
	Job   JobID
}

// AwaitRun has an event matched again when a run ends.
func (tx *Tx) AwaitRun(early EarlyEvent, run RunID) {
	tx.exec(`INSERT INTO early_events VALUES ($1, $2, $3) ON CONFLICT DO NOTHING`, run, early.Event, early.Job)
}

// EarlyEvents returns what waits for a run, oldest first.
func (tx *Tx) EarlyEvents(run RunID) []EarlyEvent {
	return list(tx, func(rows *sql.Rows) (e EarlyEvent, err error) {
		err = rows.Scan(&e.Event, &e.Job)
		return e, err
	}, `SELECT event, job FROM early_events WHERE run = $1 ORDER BY event, job`, int64(run))
}

// StopAwaiting ends an event's wait for one run, and reports whether it waits for another.
func (tx *Tx) StopAwaiting(early EarlyEvent, run RunID) (stillWaits bool) {
	tx.exec(`DELETE FROM early_events WHERE run = $1 AND event = $2 AND job = $3`, run, early.Event, early.Job)
	return tx.IsEarly(early)
}

// IsEarly reports whether an event waits for a run.
func (tx *Tx) IsEarly(early EarlyEvent) bool {
	return first(tx, column[bool], `SELECT 1 FROM early_events WHERE event = $1 AND job = $2 LIMIT 1`, early.Event, early.Job)
}

// DropEarly ends all of an event's waits.
func (tx *Tx) DropEarly(early EarlyEvent) {
	tx.exec(`DELETE FROM early_events WHERE event = $1 AND job = $2`, early.Event, early.Job)
}
