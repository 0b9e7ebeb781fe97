package schema

import "encoding/json"

// BasesTopic carries row changes, the Ravi daemon's and ours.
const BasesTopic = "ravi.console.inbox.item"

// Topic describes the payload of the events on a subject pattern.
type Topic struct {
	Pattern string `json:"topic"`
	Summary string `json:"summary,omitempty"`
	// Closed says that Fields lists all that is ever sent.
	Closed bool `json:"closed"`
	// ID is the dotted path of the value that identifies an event.
	ID     string       `json:"id,omitempty"`
	Fields []TopicField `json:"fields,omitempty"`

	// Only the catalog sets the rest.

	// Absent lists paths that people expect and that are never sent.
	Absent   []string        `json:"absent,omitempty"`
	Template string          `json:"template,omitempty"`
	Example  json.RawMessage `json:"example,omitempty"`
}

// TopicField is one path in a payload.
type TopicField struct {
	Path string `json:"path"`
	// Type is one of JSON's: string, number, boolean, object or array.
	Type       string   `json:"type"`
	Optional   bool     `json:"optional"`
	Values     []string `json:"values,omitempty"`
	ThirdParty bool     `json:"third_party,omitempty"`
	// Open says that the value may hold paths that are not listed.
	Open bool `json:"open,omitempty"`
}
