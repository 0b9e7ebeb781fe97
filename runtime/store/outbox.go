package store

import (
	"database/sql"

	"ravi/runtime/bus"
)

// Outgoing is a message that waits to be published.
type Outgoing struct {
	ID      int64
	Message bus.Message
}

// AddOutgoing puts a message in the outbox.
func (tx *Tx) AddOutgoing(m bus.Message) {
	tx.Control.lastMessage++
	tx.exec(`INSERT INTO outbox VALUES ($1, $2, $3, $4)`, tx.Control.lastMessage, m.Subject, m.ID, m.Data)
}

// Outbox returns the oldest messages that wait: up to limit, and no more once
// they hold mostBytes.
func (tx *Tx) Outbox(limit int, mostBytes int64) []Outgoing {
	count, size := 0, int64(0)
	for _, length := range list(tx, column[int64], `SELECT length(data) FROM outbox ORDER BY id LIMIT $1`, limit) {
		if size < mostBytes {
			count, size = count+1, size+length
		}
	}
	return list(tx, func(rows *sql.Rows) (o Outgoing, err error) {
		err = rows.Scan(&o.ID, &o.Message.Subject, &o.Message.ID, &o.Message.Data)
		return o, err
	}, `SELECT id, subject, msg_id, data FROM outbox ORDER BY id LIMIT $1`, count)
}

// OutboxSize returns how many messages wait.
func (tx *Tx) OutboxSize() int64 {
	return first(tx, column[int64], `SELECT coalesce((SELECT max(id) FROM outbox) - (SELECT min(id) FROM outbox) + 1, 0)`)
}

// Published takes the messages up to an id out of the outbox.
func (tx *Tx) Published(upTo int64) { tx.exec(`DELETE FROM outbox WHERE id <= $1`, upTo) }
