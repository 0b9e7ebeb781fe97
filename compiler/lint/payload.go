package lint

import (
	"cmp"
	"slices"
	"strings"

	"ravi/schema"
	"ravi/schema/catalog"
	"ravi/schema/subject"
	"ravi/schema/suggest"
)

// payload is a topic, ready for questions about its paths.
type payload struct {
	schema.Topic
	fields map[string]*schema.TopicField
	// parents has each path that a listed field lies under.
	parents map[string]bool
	// fromWebhook says that a webhook sends on the topic.
	fromWebhook bool
}

// presence is whether events carry a path.
type presence int

const (
	carried presence = iota
	unlisted
	absent
)

// payloadOf returns what a trigger's data holds, or nil.
func (c *checker) payloadOf(j *schema.Job) *payload {
	if j.Kind != schema.Trigger {
		return nil
	}
	pattern := cmp.Or(j.Topic, schema.BasesTopic)
	p, cached := c.payloads[pattern]
	if !cached {
		if topic, found := catalog.Lookup(pattern, c.declared.overlapping(pattern)); found {
			p = newPayload(topic)
			p.fromWebhook = slices.ContainsFunc(c.manifest.Webhooks, func(hook schema.Webhook) bool { return subject.Match(pattern, hook.Topic) })
		}
		c.payloads[pattern] = p
	}
	return p
}

func newPayload(topic schema.Topic) *payload {
	p := &payload{Topic: topic, fields: make(map[string]*schema.TopicField, len(topic.Fields)), parents: map[string]bool{}}
	for i, field := range topic.Fields {
		p.fields[field.Path] = &topic.Fields[i]
		for parent := parentOf(field.Path); parent != ""; parent = parentOf(parent) {
			p.parents[parent] = true
		}
	}
	return p
}

func parentOf(path string) string { return path[:max(0, strings.LastIndexByte(path, '.'))] }

func (p *payload) presenceOf(segments []string) presence {
	path := strings.Join(segments, ".")
	if path == "" || path == p.ID || p.fields[path] != nil || p.parents[path] {
		return carried
	}
	for ; path != ""; path = parentOf(path) {
		field := p.fields[path]
		if field == nil && slices.Contains(p.Absent, path) {
			return absent
		}
		if field != nil && (field.Open || field.Type == "array" || field.Type == "" || field.Type == "object" && !p.parents[path]) {
			return carried
		}
		if field != nil {
			break
		}
	}
	switch {
	case p.Closed:
		return absent
	case len(p.Fields) == 0:
		return carried
	}
	return unlisted
}

// thirdParty reports whether a path holds, or lies within, text from outside.
func (p *payload) thirdParty(segments []string) bool {
	// A webhook's payload has no list of fields, but these names hold what people typed.
	if p.fromWebhook && len(p.Fields) == 0 && len(segments) > 0 {
		return slices.Contains([]string{"title", "body", "message", "text"}, segments[len(segments)-1])
	}
	return slices.ContainsFunc(p.Fields, func(field schema.TopicField) bool {
		return field.ThirdParty && overlaps(segments, strings.Split(field.Path, ".")...)
	})
}

// instead says which listed field may have been meant, and what is there to read.
func (p *payload) instead(segments []string) string {
	path := strings.Join(segments, ".")
	parent := parentOf(path)
	for parent != "" && !p.parents[parent] {
		parent = parentOf(parent)
	}
	var all, siblings, meant []string
	for _, field := range p.Fields {
		all = append(all, field.Path)
		if parentOf(field.Path) == parent || parent == "" && p.fields[parentOf(field.Path)] == nil {
			siblings = append(siblings, "data."+field.Path)
		}
		if strings.HasSuffix(field.Path, "."+path) {
			meant = append(meant, field.Path)
		}
	}
	// What the catalog lists as absent is no slip of the pen.
	if !slices.Contains(p.Absent, path) {
		meant = append(meant, suggest.Nearest(path, all)...)
	}
	question := ""
	if len(meant) > 0 {
		question = "Did you mean data." + meant[0] + "?"
	}
	if len(siblings) == 0 {
		return question
	}
	return sentences(question, "The payload carries "+strings.Join(siblings, ", ")+".")
}
