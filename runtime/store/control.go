package store

import (
	"database/sql"
	"time"
)

// Control is the one row that every transaction reads first.
type Control struct {
	StoreID string
	// Generation changes whenever the set of jobs or bases does.
	Generation string
	// Serial counts the transactions that wrote, so a runner sees that another process did.
	Serial int64
	// SpareBytes is the size of the events that started no work.
	SpareBytes int64
	// Clock is the time as a runner last saw it.
	Clock   time.Time
	PruneAt time.Time
	// NoDaemon says that the last runner found no Ravi daemon.
	NoDaemon bool
	// Leader is the runner of a shared store that does intake and the outbox, and
	// Followed the generation whose topics it listens on.
	Leader, Followed string
	// Kills counts the runs that were cancelled with a step going, for the runner that has it.
	Kills int64

	lastRun, lastRow, lastEvent, lastMessage int64
}

func (tx *Tx) loadControl() {
	tx.Control = first(tx, func(rows *sql.Rows) (c Control, err error) {
		err = rows.Scan(&c.StoreID, &c.Generation, &c.Serial, &c.SpareBytes, timeColumn{&c.Clock}, timeColumn{&c.PruneAt},
			&c.NoDaemon, &c.lastRun, &c.lastRow, &c.lastEvent, &c.lastMessage, &c.Leader, &c.Followed, &c.Kills, timeColumn{&tx.began})
		return c, err
	}, `SELECT store_id, generation, serial, spare_bytes, clock, prune_at,
		no_daemon, last_run, last_row, last_event, last_message, leader, followed, kills, `+tx.dialect.now+` FROM control`)
}

func (tx *Tx) saveControl() {
	c := &tx.Control
	c.Serial++
	tx.exec(`UPDATE control SET generation = $1, serial = $2, spare_bytes = $3, clock = $4, prune_at = $5,
		no_daemon = $6, last_run = $7, last_row = $8, last_event = $9, last_message = $10, leader = $11, followed = $12, kills = $13`,
		c.Generation, c.Serial, c.SpareBytes, micros(c.Clock), micros(c.PruneAt),
		flag(c.NoDaemon), c.lastRun, c.lastRow, c.lastEvent, c.lastMessage, c.Leader, c.Followed, c.Kills)
}

// NewRunID takes the next id of a run.
func (tx *Tx) NewRunID() RunID {
	tx.Control.lastRun++
	return RunID(tx.Control.lastRun)
}

// NewRowID takes the next id of a row.
func (tx *Tx) NewRowID() RowID {
	tx.Control.lastRow++
	return RowID(tx.Control.lastRow)
}

// ReturnEventID gives back the id of an event that was not kept, so that people see no gaps.
func (tx *Tx) ReturnEventID(id EventID) {
	if tx.Control.lastEvent == int64(id) {
		tx.Control.lastEvent--
	}
}

// NewEventID takes the next id of an event.
func (tx *Tx) NewEventID() EventID {
	tx.Control.lastEvent++
	return EventID(tx.Control.lastEvent)
}
