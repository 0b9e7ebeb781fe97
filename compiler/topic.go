package compiler

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"ravi/schema"
	"ravi/schema/catalog"
	"ravi/schema/subject"
)

func (r *reader) compileTopic(pattern string) schema.Topic {
	if err := subject.CheckPattern(pattern); err != nil {
		r.fail(r.block.LabelRanges[0], err.Error(), "")
	}
	known, inCatalog := catalog.Lookup(pattern, nil)
	topic := schema.Topic{Pattern: pattern, Summary: r.text("description"), ID: r.filled("id"), Closed: r.flag("closed", !inCatalog || known.Closed)}
	parents := map[string]bool{}
	for _, field := range r.nested("field", r.address+".field.") {
		path := field.block.Labels[0]
		if !isPath(path) {
			r.fail(field.block.LabelRanges[0], fmt.Sprintf("%q is not a path", path), `Write keys with dots between them: "user.id".`)
		}
		for end := strings.LastIndexByte(path, '.'); end > 0; end = strings.LastIndexByte(path[:end], '.') {
			parents[path[:end]] = true
		}
		topic.Fields = append(topic.Fields, schema.TopicField{Path: path, Type: field.choice("type"), Optional: field.flag("optional", false),
			Values: field.texts("values"), ThirdParty: field.flag("third_party", false)})
	}
	for i := range topic.Fields {
		field := &topic.Fields[i]
		field.Open = (field.Type == "object" || field.Type == "array") && !parents[field.Path]
	}
	slices.SortFunc(topic.Fields, func(a, b schema.TopicField) int { return cmp.Compare(a.Path, b.Path) })
	if topic.ID != "" && !isPath(topic.ID) {
		r.refuse("id", fmt.Sprintf("%q is not a path", topic.ID), `Write keys with dots between them: "user.id".`)
	}
	return topic
}

func isPath(path string) bool { return !slices.Contains(strings.Split(path, "."), "") }

// heardTopic returns the topic of a trigger.
func (r *reader) heardTopic() string {
	topic := r.filled("topic")
	if topic == "" {
		return ""
	}
	if err := subject.CheckPattern(topic); err != nil {
		r.refuse("topic", err.Error(), "")
		return ""
	}
	if subject.IsSession(topic) {
		r.refuse("topic", "a trigger cannot hear ravi.session.*, where its own prompts would wake it again", "Hear the event that starts the session, or one that its agent publishes.")
		return ""
	}
	for reference := range r.broken {
		if reference.Kind == "topic" && subject.Overlap(reference.Name, topic) {
			r.use(reference)
		}
	}
	return topic
}
