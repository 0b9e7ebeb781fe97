package schema

import (
	"time"

	"ravi/schema/expr"
)

// Replay is what a change to a project's triggers would have done to stored events.
type Replay struct {
	// Since is the start of the period that was asked for. From and To are the
	// times of the first and last of the Events that it really holds.
	Since  time.Time `json:"since"`
	From   time.Time `json:"from,omitzero"`
	To     time.Time `json:"to,omitzero"`
	Events int       `json:"events"`
	// Triggers has those whose topic, filter or key changes, by address.
	Triggers []ReplayedTrigger `json:"triggers"`
	Unseen   []UnseenField     `json:"unseenFields"`
}

// ReplayedTrigger compares one trigger before and after.
type ReplayedTrigger struct {
	Address string `json:"address"`
	// Events counts those on its topics, and Before and After those that its filter takes.
	Events int `json:"events"`
	Before int `json:"before"`
	After  int `json:"after"`

	Starts Tally `json:"starts"`
	Stops  Tally `json:"stops"`
	// Breaks has the events on which the new filter or key fails, and the old did not.
	Breaks Tally `json:"breaks"`
	// Merges had a key of their own, and now share an earlier event's. Splits are the reverse.
	Merges Tally `json:"merges"`
	Splits Tally `json:"splits"`
	// KeysSkipped says why not all keys were compared.
	KeysSkipped string `json:"keysSkipped,omitempty"`
}

// Tally counts events, and keeps the first of them.
type Tally struct {
	Count int `json:"count"`
	// First has an event's content: it is not for a pull request.
	First *EventSample `json:"first,omitempty"`
}

// EventSample is a stored event.
type EventSample struct {
	Seq   int64      `json:"seq"`
	At    time.Time  `json:"at"`
	Topic string     `json:"topic"`
	Data  expr.Value `json:"data"`
}

// UnseenField is a path that a trigger reads, and that none of the Events on its topic had.
type UnseenField struct {
	Address string `json:"address"`
	Field   string `json:"field"`
	Events  int    `json:"events"`
}
