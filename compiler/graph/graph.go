// Package graph shows how work flows through a project.
package graph

import (
	"slices"
	"strings"
	"time"

	"ravi/compiler/reach"
	"ravi/compiler/shell"
	"ravi/schema"
	"ravi/schema/subject"
)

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

type builder struct {
	Graph
	manifest *schema.Manifest
	shell    shell.Reader
	hasNode  map[string]bool
	hasEdge  map[Edge]bool
}

// Of returns the flow of a manifest. What a script does is not in it.
func Of(m *schema.Manifest) Graph {
	b := builder{Graph: Graph{[]Node{}, []Edge{}}, manifest: m, hasNode: map[string]bool{}, hasEdge: map[Edge]bool{}}
	for _, base := range m.Bases {
		b.thing(Base, base.Name)
	}
	for i := range m.Jobs {
		b.addJob(&m.Jobs[i])
	}
	b.joinTopics()
	return b.Graph
}

func idOf(kind Kind, name string) string { return string(kind) + ":" + name }

func jobID(address string) string { return idOf("job", address) }

func (b *builder) node(n Node) string {
	if !b.hasNode[n.ID] {
		b.hasNode[n.ID], b.Nodes = true, append(b.Nodes, n)
	}
	return n.ID
}

func (b *builder) thing(kind Kind, name string) string {
	return b.node(Node{ID: idOf(kind, name), Kind: kind, Label: name})
}

func (b *builder) edge(from string, relation Relation, to string) {
	if e := (Edge{from, to, relation}); !b.hasEdge[e] {
		b.hasEdge[e], b.Edges = true, append(b.Edges, e)
	}
}

func (b *builder) addJob(job *schema.Job) {
	label := strings.TrimPrefix(job.Address, job.Routine+".")
	id := b.node(Node{ID: jobID(job.Address), Kind: Kind(job.Kind), Label: label, Routine: job.Routine, Disabled: job.Disabled})
	switch {
	case job.IsRowTrigger():
		b.edge(b.thing(Base, job.Base), Wakes, id)
	case job.Kind == schema.Trigger:
		b.edge(b.thing(Topic, job.Topic), Wakes, id)
	default:
		b.edge(b.node(Node{ID: idOf(Schedule, job.Address), Kind: Schedule, Label: timing(job)}), Wakes, id)
	}
	if job.Base != "" && !job.IsRowTrigger() {
		b.edge(b.thing(Base, job.Base), Feeds, id)
	}
	for _, trigger := range job.Covers {
		if b.manifest.Job(trigger) != nil {
			b.edge(id, Covers, jobID(trigger))
		}
	}
	b.addEffects(id, job)
}

func (b *builder) addEffects(id string, job *schema.Job) {
	for i := range job.Steps {
		switch step := &job.Steps[i]; {
		case step.Insert != nil:
			b.edge(id, Writes, b.thing(Base, step.Insert.Base))
		case step.Update != nil:
			b.edge(id, Writes, b.thing(Base, step.Update.Base))
		}
	}
	for _, touch := range reach.Touches(b.manifest, job, &b.shell) {
		switch {
		case touch.Kind == reach.Hosts:
			b.edge(id, Calls, b.thing(Host, touch.Name))
		case touch.Kind == reach.Topics:
			b.edge(id, Publishes, b.thing(Topic, touch.Name))
		case touch.Kind == reach.Sessions:
			b.edge(id, Prompts, b.thing(Session, touch.Name))
		case touch.Kind == reach.Programs && touch.Attribute == "agent":
			b.edge(id, Prompts, b.thing(Agent, touch.Step.Prompt.Agent))
		}
	}
}

func timing(job *schema.Job) string {
	switch {
	case job.Every > 0:
		return "every " + job.Every.String()
	case job.Schedule == "":
		return "at " + job.At.Format(time.RFC3339)
	}
	return strings.TrimSpace(job.Schedule + " " + job.Timezone)
}

// joinTopics follows events from where they are sent to where they are heard.
func (b *builder) joinTopics() {
	var published, heard []string
	seen := map[Edge]bool{}
	for _, e := range b.Edges {
		if topic, isTopic := strings.CutPrefix(e.To, idOf(Topic, "")); isTopic && !seen[Edge{To: topic}] {
			published, seen[Edge{To: topic}] = append(published, topic), true
		}
		if topic, isTopic := strings.CutPrefix(e.From, idOf(Topic, "")); isTopic && !seen[Edge{From: topic}] {
			heard, seen[Edge{From: topic}] = append(heard, topic), true
		}
	}
	// Two plain topics meet only by being one node.
	wild := slices.DeleteFunc(slices.Clone(published), isPlain)
	for _, pattern := range heard {
		candidates := published
		if isPlain(pattern) {
			candidates = wild
		}
		for _, topic := range candidates {
			if topic != pattern && subject.Overlap(topic, pattern) {
				b.edge(idOf(Topic, topic), Matches, idOf(Topic, pattern))
			}
		}
		if subject.Match(pattern, schema.BasesTopic) {
			for _, base := range b.manifest.Bases {
				b.edge(idOf(Base, base.Name), Publishes, idOf(Topic, pattern))
			}
		}
	}
}

func isPlain(topic string) bool { return !strings.ContainsAny(topic, "*>") }
