package store

import (
	"time"

	"ravi/runtime/bus"
	"ravi/schema"
)

// Intake is the state of one topic pattern.
type Intake struct {
	Pattern  string            `json:"pattern"`
	Position bus.Position      `json:"position,omitzero"`
	Kind     schema.IntakeKind `json:"kind,omitempty"`
	// Seen counts the events that were offered to the pattern's triggers.
	Seen    int64    `json:"seen,omitempty"`
	Down    *Trouble `json:"down,omitempty"`
	Gap     *Trouble `json:"gap,omitempty"`
	Invalid *Trouble `json:"invalid,omitempty"`
}

// Trouble is something that went wrong with an intake, and when.
type Trouble struct {
	What string    `json:"what"`
	At   time.Time `json:"at"`
}

// Intake returns a pattern's state, which is blank before its first event.
func (tx *Tx) Intake(pattern string) *Intake {
	if in := first(tx, scanJSON[Intake], `SELECT state FROM intakes WHERE pattern = $1`, pattern); in != nil {
		return in
	}
	return &Intake{Pattern: pattern}
}

// Intakes returns the state of every pattern that was ever followed.
func (tx *Tx) Intakes() []*Intake {
	return list(tx, scanJSON[Intake], `SELECT state FROM intakes ORDER BY pattern`)
}

// SaveIntake writes a pattern's state.
func (tx *Tx) SaveIntake(in *Intake) {
	tx.exec(`INSERT INTO intakes VALUES ($1, $2) ON CONFLICT (pattern) DO UPDATE SET state = excluded.state`, in.Pattern, tx.encode(in))
}
