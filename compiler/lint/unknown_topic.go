package lint

import (
	"fmt"
	"slices"
	"strings"

	"ravi/schema"
	"ravi/schema/catalog"
	"ravi/schema/subject"
	"ravi/schema/suggest"
)

func unknownTopic() Rule {
	return Rule{
		ID:      "unknown-topic",
		Level:   schema.LevelWarning,
		Summary: "A trigger's topic is neither in the catalog nor declared.",
		Reason: "Any subject can be listened to, so a misspelt one simply never fires. " +
			"A `topic` block says that the subject is yours, and lets the other rules check its fields.",
		Bad: `routine "inbox" {
  trigger "mail" {
    topic = "ravi.inbox.mail.new"
    waive = { missing-sweep = "The mail stays in the inbox." }

    insert "add" {
      base   = base.posts
      values = { title = data.mail.subject }
    }
  }
}`,
		Good: `routine "inbox" {
  trigger "mail" {
    topic = "ravi.inbox.mail.received"
    waive = { missing-sweep = "The mail stays in the inbox." }

    insert "add" {
      base   = base.posts
      values = { title = data.mail.subject }
    }
  }
}`,
		checkJob: checkTopic,
	}
}

func checkTopic(c *checker, j *job) {
	// A topic block that is written, and missing from the manifest, has its own error.
	if j.Topic == "" || j.payload != nil || c.sources.Blocks["topic."+j.Topic] != nil {
		return
	}
	at := c.attribute(j.Address, "topic")
	if name, isAlias := catalog.RealName(j.Topic); isAlias {
		c.report(j.Job, at, fmt.Sprintf("The Ravi daemon publishes nothing on %q.", j.Topic), fmt.Sprintf("Use %q.", name))
		return
	}
	if c.spansKnownTopics(j.Topic) {
		return
	}
	c.report(j.Job, at, fmt.Sprintf("The topic %q is neither in the catalog nor declared.", j.Topic),
		sentences(c.topicMeant(j.Topic), fmt.Sprintf("If it is your own, declare it and its fields in a block topic %q.", j.Topic)))
}

// spansKnownTopics reports whether a pattern with wildcards hears a known topic.
func (c *checker) spansKnownTopics(pattern string) bool {
	return len(c.declared.overlapping(pattern)) > 0 || strings.ContainsAny(pattern, "*>") &&
		slices.ContainsFunc(catalog.All(), func(topic schema.Topic) bool {
			// The wildcard of ravi.*.cli.*.* would overlap any ravi.<typo>.>.
			return subject.Covers(pattern, topic.Pattern) ||
				subject.Overlap(pattern, topic.Pattern) && (!strings.HasPrefix(topic.Pattern, "ravi.*.") || strings.Contains(pattern, ".cli."))
		})
}

// topicMeant suggests a topic for the first findings only: each search reads every name.
func (c *checker) topicMeant(pattern string) string {
	const mostSearches = 20
	if c.topicSearches++; c.topicSearches > mostSearches {
		return ""
	}
	var names []string
	for _, topic := range slices.Concat(catalog.All(), c.manifest.Topics) {
		names = append(names, topic.Pattern)
	}
	for _, hook := range c.manifest.Webhooks {
		names = append(names, hook.Topic)
	}
	return suggest.DidYouMean(pattern, names)
}
