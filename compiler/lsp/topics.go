package lsp

import (
	"slices"
	"strings"

	"go.lsp.dev/protocol"

	"ravi/schema"
	"ravi/schema/catalog"
	"ravi/schema/subject"
)

// declaredTopics returns the topic blocks, and what can be read of each as it is written.
func (v *view) declaredTopics() ([]*block, []schema.Topic) {
	blocks := v.declared("topic")
	topics := make([]schema.Topic, len(blocks))
	for i, b := range blocks {
		topics[i] = schema.Topic{Pattern: b.label, Summary: setting(b, "description", "")}
		for _, field := range b.children("field") {
			topics[i].Fields = append(topics[i].Fields, schema.TopicField{Path: field.label, Type: setting(field, "type", ""), Values: field.literals("values"),
				Optional: field.written("optional") == "true", ThirdParty: field.written("third_party") == "true"})
		}
	}
	return blocks, topics
}

// topics returns those of the project and of the catalog, and the one that is
// written where a pattern of theirs covers it.
func (v *view) topics(written string) []symbol {
	blocks, declared := v.declaredTopics()
	var patterns []string
	for _, topic := range slices.Concat(declared, catalog.All()) {
		patterns = append(patterns, topic.Pattern)
	}
	var symbols []symbol
	for _, pattern := range append(patterns, written) {
		topic, known := catalog.Lookup(pattern, declared)
		if !known || subject.CheckPattern(pattern) != nil {
			continue
		}
		s := symbol{name: pattern, kind: protocol.CompletionItemKindEvent, detail: "topic"}
		var members []string
		for _, member := range distinct(payloadMembers(topic, "")) {
			members = append(members, member.name)
		}
		s.doc = lines(topic.Summary, listed("Its data has", members...))
		if b := labelled(blocks, topic.Pattern); b != nil {
			s.at = b.place()
		}
		symbols = append(symbols, s)
	}
	for _, hook := range v.declared("webhook") {
		symbols = append(symbols, symbol{name: setting(hook, "topic", ""), kind: protocol.CompletionItemKindEvent, detail: "topic of a webhook", at: hook.place()})
	}
	return symbols
}

// payload returns what lies right under a path in the events of a subject.
func (v *view) payload(pattern string, path []string) []symbol {
	if subject.CheckPattern(pattern) != nil {
		return nil
	}
	blocks, declared := v.declaredTopics()
	topic, _ := catalog.Lookup(pattern, declared)
	prefix := strings.Join(append(slices.Clone(path), ""), ".")
	symbols := payloadMembers(topic, prefix)
	for _, b := range blocks {
		if !subject.Covers(b.label, pattern) {
			continue
		}
		for i := range symbols {
			if field := labelled(b.children("field"), prefix+symbols[i].name); field != nil {
				symbols[i].at = field.place()
			}
		}
	}
	return symbols
}

// payloadMembers returns the fields after a prefix, then the objects that deeper fields imply.
func payloadMembers(topic schema.Topic, prefix string) []symbol {
	var fields, objects []symbol
	for _, field := range topic.Fields {
		rest, under := strings.CutPrefix(field.Path, prefix)
		if !under {
			continue
		}
		name, _, deeper := strings.Cut(rest, ".")
		s := symbol{name: name, kind: protocol.CompletionItemKindField, detail: "object", doc: "Sent on " + topic.Pattern + "."}
		if deeper {
			objects = append(objects, s)
			continue
		}
		s.detail, s.values, s.doc = field.Type, field.Values, lines(s.doc, listed("One of", field.Values...))
		if field.Optional {
			s.detail += ", optional"
		}
		if field.ThirdParty {
			s.doc = lines(s.doc, "A stranger can choose its text.")
		}
		fields = append(fields, s)
	}
	return append(fields, objects...)
}
