// Package flow is how work flows through a project, as plain nodes and edges.
package flow

// Kind is what a node stands for: one of these, or a schema.JobKind.
type Kind string

// The kinds of node that are not jobs.
const (
	Topic    Kind = "topic"
	Schedule Kind = "schedule"
	Base     Kind = "base"
	Session  Kind = "session"
	Agent    Kind = "agent"
	Host     Kind = "host"
	Webhook  Kind = "webhook"
)

// Relation is what an edge says that its start does to its end.
type Relation string

// The relations.
const (
	Wakes Relation = "wakes"
	// Feeds leads from a base to a job that reads it, and is not woken by it.
	Feeds     Relation = "feeds"
	Writes    Relation = "writes"
	Publishes Relation = "publishes"
	// Matches leads from a published topic to a pattern that hears it.
	Matches Relation = "matches"
	Covers  Relation = "covers"
	Prompts Relation = "prompts"
	Calls   Relation = "calls"
)

// Node is a job, or something that a job hears or touches.
type Node struct {
	// ID is "job:<address>" or "<kind>:<name>".
	ID    string `json:"id"`
	Kind  Kind   `json:"kind"`
	Label string `json:"label"`
	// Routine and Disabled are for jobs.
	Routine  string `json:"routine,omitempty"`
	Disabled bool   `json:"disabled,omitempty"`
}

// Edge joins two nodes, by their IDs.
type Edge struct {
	From     string   `json:"from"`
	To       string   `json:"to"`
	Relation Relation `json:"relation"`
}

// Graph is the flow of one manifest, in an order that depends on it alone.
type Graph struct {
	Nodes []Node `json:"nodes"`
	Edges []Edge `json:"edges"`
}
