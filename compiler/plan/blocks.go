package plan

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	"ravi/compiler/lint"
	"ravi/compiler/source"
	"ravi/schema"
	"ravi/schema/catalog"
	"ravi/schema/expr"
	"ravi/schema/subject"
)

func (d *differ) compareProject() {
	own := func(m *schema.Manifest) attributes {
		a := attributes{{"name", expr.Quote(m.Project)}}
		addMap(&a, "lint", m.Lint)
		return a
	}
	c := Change{Address: source.ProjectAddress, Kind: KindProject, Action: Update, Fields: compare(own(d.old), own(d.current))}
	if len(c.Fields) == 0 {
		return
	}
	if d.isFirst {
		c.Action = Create
	}
	if c.touches("name") {
		c.note(NoteRepeats, Danger, "May repeat finished work: a new name makes a new project. Its jobs start with no history, and those of `%s` keep running.", d.old.Project)
	}
	weights := []schema.Level{schema.LevelOff, schema.LevelWarning, schema.LevelError}
	for _, rule := range lint.Rules() {
		was, now := levelOf(rule, d.old), levelOf(rule, d.current)
		if slices.Index(weights, now) < slices.Index(weights, was) {
			c.note(NoteLint, Caution, "Lowers the lint `%s` from %s to %s for the whole project.", rule.ID, was, now)
		}
	}
	d.changes = append(d.changes, c)
}

func levelOf(rule lint.Rule, m *schema.Manifest) schema.Level {
	if level, set := m.Lint[rule.ID]; set {
		return level
	}
	return rule.Level
}

func noteWaivers(c *Change, old, waivers schema.Waivers) {
	for _, rule := range slices.Sorted(maps.Keys(waivers)) {
		if _, had := old[rule]; !had {
			c.note(NoteWaiver, Caution, "Waives the lint `%s`: %s", rule, expr.Quote(waivers[rule]))
		}
	}
}

func (d *differ) compareRoutines() {
	hasJobs := map[string]bool{}
	for _, m := range []*schema.Manifest{d.old, d.current} {
		for i := range m.Jobs {
			hasJobs[m.Jobs[i].Routine] = true
		}
	}
	block[schema.Routine]{
		kind:    always[schema.Routine](KindRoutine),
		address: func(routine *schema.Routine) string { return routine.Address },
		flatten: func(routine schema.Routine) attributes {
			routine.Address = ""
			return flatten(routine)
		},
		explain: func(c *Change, old, routine *schema.Routine) bool {
			if c.Action == Update {
				noteLimits(c, old.Reach, routine.Reach)
			}
			if routine != nil {
				noteWaivers(c, orZero(old).Waive, routine.Waive)
			}
			// The jobs show that a routine comes, goes or moves.
			onlyDescribed := len(c.Fields) == 1 && c.touches("description")
			return c.Action == Update || len(c.Fields) > 0 && (!onlyDescribed || !hasJobs[c.Address])
		},
	}.compareAll(d, d.old.Routines, d.current.Routines)
}

func orZero[T any](block *T) *T {
	if block == nil {
		return new(T)
	}
	return block
}

func (d *differ) compareTopics() {
	block[schema.Topic]{
		kind:    always[schema.Topic](KindTopic),
		address: func(topic *schema.Topic) string { return "topic." + topic.Pattern },
		flatten: func(topic schema.Topic) attributes {
			closed := attributes{{"closed", strconv.FormatBool(topic.Closed)}}
			topic.Pattern, topic.Closed = "", false
			return append(closed, flatten(topic)...)
		},
		explain: func(c *Change, old, topic *schema.Topic) bool {
			d.noteEventIdentity(c, cmp.Or(topic, old).Pattern)
			return true
		},
	}.compareAll(d, d.old.Topics, d.current.Topics)
}

// noteEventIdentity warns where triggers would no longer know the events that
// they have handled.
func (d *differ) noteEventIdentity(c *Change, pattern string) {
	was, _ := catalog.Lookup(pattern, d.old.Topics)
	now, _ := catalog.Lookup(pattern, d.current.Topics)
	if was.ID == now.ID {
		return
	}
	var triggers []string
	for topic, addresses := range d.keylessTriggers() {
		if subject.Overlap(topic, pattern) {
			triggers = append(triggers, addresses...)
		}
	}
	if triggers != nil {
		slices.Sort(triggers)
		c.note(NoteRepeats, Danger, "May repeat finished work: the id of these events changes, so %s would handle one again if it is resent.", someNames(triggers))
	}
}

// keylessTriggers returns, by topic, the triggers that have known their work by
// the event's own identity.
func (d *differ) keylessTriggers() map[string][]string {
	if d.keyless == nil {
		d.keyless = map[string][]string{}
		for i := range d.old.Jobs {
			if old := &d.old.Jobs[i]; old.Topic != "" && old.IdempotencyKey == nil && d.current.Job(old.Address) != nil {
				d.keyless[old.Topic] = append(d.keyless[old.Topic], old.Address)
			}
		}
	}
	return d.keyless
}

func (d *differ) compareAgents() {
	// What an agent reaches is what a job that prompts it reaches.
	prompting := func(agent *schema.Agent) *schema.Job {
		if !agent.IsLocal() {
			return new(schema.Job)
		}
		return &schema.Job{Steps: []schema.Step{{Prompt: &schema.Prompt{Agent: agent.Name}}}}
	}
	block[schema.Agent]{
		kind:    always[schema.Agent](KindAgent),
		address: func(agent *schema.Agent) string { return "agent." + agent.Name },
		flatten: func(agent schema.Agent) attributes {
			agent.Name = ""
			return flatten(agent)
		},
		explain: func(c *Change, old, agent *schema.Agent) bool {
			d.noteReach(c, prompting(old), prompting(agent))
			return true
		},
	}.compareAll(d, d.old.Agents, d.current.Agents)
}

func (d *differ) compareNotifiers() {
	asJob := func(n *schema.Notifier) *schema.Job { return &schema.Job{Steps: n.Steps, Shipped: n.Shipped} }
	block[schema.Notifier]{
		kind:    always[schema.Notifier](KindNotifier),
		address: func(notifier *schema.Notifier) string { return schema.NotifierAddress(notifier.Name) },
		flatten: func(notifier schema.Notifier) attributes { return flattenJob(*asJob(&notifier)) },
		explain: func(c *Change, old, notifier *schema.Notifier) bool {
			if notifier != nil {
				old = orZero(old)
				d.noteReach(c, asJob(old), asJob(notifier))
				d.noteShipment(c, old.Shipped, notifier.Shipped)
				d.noteDelivery(c, asJob(notifier))
			}
			return true
		},
	}.compareAll(d, d.old.Notifiers, d.current.Notifiers)
}
