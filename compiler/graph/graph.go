// Package graph works out how work flows through a project.
package graph

import (
	"slices"
	"strings"
	"time"

	"ravi/compiler/reach"
	"ravi/compiler/shell"
	"ravi/schema"
	"ravi/schema/flow"
	"ravi/schema/subject"
)

type builder struct {
	flow.Graph
	manifest *schema.Manifest
	shell    shell.Reader
	hasNode  map[string]bool
	hasEdge  map[flow.Edge]bool
}

// Of returns the flow of a manifest. What a script does is not in it.
func Of(m *schema.Manifest) flow.Graph {
	b := builder{Graph: flow.Graph{Nodes: []flow.Node{}, Edges: []flow.Edge{}}, manifest: m, hasNode: map[string]bool{}, hasEdge: map[flow.Edge]bool{}}
	for _, base := range m.Bases {
		b.thing(flow.Base, base.Name)
	}
	for _, hook := range m.Webhooks {
		b.edge(b.thing(flow.Webhook, hook.Name), flow.Publishes, b.thing(flow.Topic, hook.Topic))
	}
	for i := range m.Jobs {
		b.addJob(&m.Jobs[i])
	}
	b.joinTopics()
	return b.Graph
}

func idOf(kind flow.Kind, name string) string { return string(kind) + ":" + name }

func jobID(address string) string { return idOf("job", address) }

func (b *builder) node(n flow.Node) string {
	if !b.hasNode[n.ID] {
		b.hasNode[n.ID], b.Nodes = true, append(b.Nodes, n)
	}
	return n.ID
}

func (b *builder) thing(kind flow.Kind, name string) string {
	return b.node(flow.Node{ID: idOf(kind, name), Kind: kind, Label: name})
}

func (b *builder) edge(from string, relation flow.Relation, to string) {
	if e := (flow.Edge{From: from, To: to, Relation: relation}); !b.hasEdge[e] {
		b.hasEdge[e], b.Edges = true, append(b.Edges, e)
	}
}

func (b *builder) addJob(job *schema.Job) {
	label := strings.TrimPrefix(job.Address, job.Routine+".")
	id := b.node(flow.Node{ID: jobID(job.Address), Kind: flow.Kind(job.Kind), Label: label, Routine: job.Routine, Disabled: job.Disabled})
	switch {
	case job.IsRowTrigger():
		b.edge(b.thing(flow.Base, job.Base), flow.Wakes, id)
	case job.Kind == schema.Trigger:
		b.edge(b.thing(flow.Topic, job.Topic), flow.Wakes, id)
	default:
		b.edge(b.node(flow.Node{ID: idOf(flow.Schedule, job.Address), Kind: flow.Schedule, Label: timing(job)}), flow.Wakes, id)
	}
	if job.Base != "" && !job.IsRowTrigger() {
		b.edge(b.thing(flow.Base, job.Base), flow.Feeds, id)
	}
	for _, trigger := range job.Covers {
		if b.manifest.Job(trigger) != nil {
			b.edge(id, flow.Covers, jobID(trigger))
		}
	}
	b.addEffects(id, job)
}

func (b *builder) addEffects(id string, job *schema.Job) {
	for i := range job.Steps {
		switch step := &job.Steps[i]; {
		case step.Insert != nil:
			b.edge(id, flow.Writes, b.thing(flow.Base, step.Insert.Base))
		case step.Update != nil:
			b.edge(id, flow.Writes, b.thing(flow.Base, step.Update.Base))
		}
	}
	for _, touch := range reach.Touches(b.manifest, job, &b.shell) {
		switch {
		case touch.Kind == reach.Hosts:
			b.edge(id, flow.Calls, b.thing(flow.Host, touch.Name))
		case touch.Kind == reach.Topics:
			b.edge(id, flow.Publishes, b.thing(flow.Topic, touch.Name))
		case touch.Kind == reach.Sessions:
			b.edge(id, flow.Prompts, b.thing(flow.Session, touch.Name))
		case touch.Kind == reach.Programs && touch.Attribute == "agent":
			b.edge(id, flow.Prompts, b.thing(flow.Agent, touch.Step.Prompt.Agent))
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
	seen := map[flow.Edge]bool{}
	for _, e := range b.Edges {
		if topic, isTopic := strings.CutPrefix(e.To, idOf(flow.Topic, "")); isTopic && !seen[flow.Edge{To: topic}] {
			published, seen[flow.Edge{To: topic}] = append(published, topic), true
		}
		if topic, isTopic := strings.CutPrefix(e.From, idOf(flow.Topic, "")); isTopic && !seen[flow.Edge{From: topic}] {
			heard, seen[flow.Edge{From: topic}] = append(heard, topic), true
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
				b.edge(idOf(flow.Topic, topic), flow.Matches, idOf(flow.Topic, pattern))
			}
		}
		if subject.Match(pattern, schema.BasesTopic) {
			for _, base := range b.manifest.Bases {
				b.edge(idOf(flow.Base, base.Name), flow.Publishes, idOf(flow.Topic, pattern))
			}
		}
	}
}

func isPlain(topic string) bool { return !strings.ContainsAny(topic, "*>") }
