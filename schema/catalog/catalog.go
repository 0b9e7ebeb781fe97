// Package catalog describes the topics of the Ravi daemon and their payloads.
package catalog

import (
	"cmp"
	_ "embed"
	"encoding/json"
	"slices"
	"strings"
	"sync"

	"ravi/schema"
	"ravi/schema/subject"
)

//go:embed topics.json
var encoded []byte

// topics decodes the catalog at its first use, which most commands never reach.
var topics = sync.OnceValue(func() []schema.Topic {
	var decoded []schema.Topic
	if err := json.Unmarshal(encoded, &decoded); err != nil {
		panic("the built-in catalog is not valid: " + err.Error())
	}
	return decoded
})

// All returns the daemon's topics. What they hold is shared: do not change it.
func All() []schema.Topic { return slices.Clone(topics()) }

// Has reports whether a topic of the catalog covers pattern.
func Has(pattern string) bool { return narrowest(pattern, topics()) != nil }

// Lookup returns the most specific topic that covers pattern. Where both the
// catalog and the project have one, it is the catalog's with the project's
// fields and id added.
func Lookup(pattern string, declared []schema.Topic) (schema.Topic, bool) {
	builtIn := narrowest(pattern, topics())
	if builtIn == nil {
		if own := narrowest(pattern, declared); own != nil {
			return *own, true
		}
		return schema.Topic{}, false
	}
	merged := *builtIn
	// The narrowest declaration comes last, so that it wins.
	for _, own := range slices.Backward(covering(pattern, declared)) {
		merged = extend(merged, own)
	}
	return merged, true
}

// covering returns the topics that cover pattern, the narrowest first.
func covering(pattern string, candidates []schema.Topic) []*schema.Topic {
	var found []*schema.Topic
	for i := range candidates {
		if subject.Covers(candidates[i].Pattern, pattern) {
			found = append(found, &candidates[i])
		}
	}
	slices.SortStableFunc(found, func(a, b *schema.Topic) int { return compareBreadth(a.Pattern, b.Pattern) })
	return found
}

func narrowest(pattern string, candidates []schema.Topic) *schema.Topic {
	if found := covering(pattern, candidates); len(found) > 0 {
		return found[0]
	}
	return nil
}

// compareBreadth puts first the pattern with more plain tokens, then the one
// with no >, then the longer. A pattern so comes before any that covers it.
func compareBreadth(a, b string) int {
	plain := func(p string) int { return strings.Count(p, ".") - strings.Count(p, "*") - strings.Count(p, ">") }
	return cmp.Or(
		cmp.Compare(plain(b), plain(a)),
		cmp.Compare(strings.Count(a, ">"), strings.Count(b, ">")),
		cmp.Compare(strings.Count(b, "."), strings.Count(a, ".")),
	)
}

// extend adds what a project declares. A declared path is no longer absent, and
// a field that the catalog marks as third-party text stays marked.
func extend(topic schema.Topic, own *schema.Topic) schema.Topic {
	topic.ID = cmp.Or(own.ID, topic.ID)
	topic.Fields, topic.Absent = slices.Clone(topic.Fields), slices.Clone(topic.Absent)
	for _, field := range own.Fields {
		if at := slices.IndexFunc(topic.Fields, func(f schema.TopicField) bool { return f.Path == field.Path }); at >= 0 {
			field.ThirdParty = field.ThirdParty || topic.Fields[at].ThirdParty
			topic.Fields[at] = field
		} else {
			topic.Fields = append(topic.Fields, field)
		}
		topic.Absent = slices.DeleteFunc(topic.Absent, func(path string) bool {
			return path == field.Path || strings.HasPrefix(field.Path, path+".")
		})
	}
	return topic
}

// RealName returns the topic to use for a name that people expect the daemon to
// publish on, and that it does not. The daemon has no topic for all incoming
// messages, so the nearest for those is the one for replies.
func RealName(alias string) (string, bool) {
	switch {
	case subject.Covers("whatsapp.*.reaction", alias):
		return "ravi.inbound.reaction", true
	case subject.Covers("whatsapp.*.inbound", alias), subject.Covers("matrix.*.inbound", alias):
		return "ravi.inbound.reply", true
	}
	return "", false
}
