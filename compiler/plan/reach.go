package plan

import (
	"slices"
	"strings"

	"ravi/compiler/reach"
	"ravi/schema"
)

// touch is one thing that a job reaches.
type touch struct{ noun, name string }

// reachList is one of the lists of a reach.
type reachList struct {
	noun  string
	names []string
}

// listsOf puts first what can do the most harm.
func listsOf(r schema.Reach) []reachList {
	return []reachList{
		{"host", r.Hosts}, {"secret", r.Secrets}, {"program", r.Programs},
		{"session", r.Sessions}, {"topic", r.Topics}, {"base", r.Bases},
	}
}

func (l reachList) String() string {
	if len(l.names) == 1 {
		return l.noun + " " + names(l.names)
	}
	return l.noun + "s " + names(l.names)
}

// noteReach lists what job touches and old did not. For a new job that calls
// for care only where the project has not touched it either.
func (d *differ) noteReach(c *Change, old, job *schema.Job) {
	had := listsOf(reach.Of(d.old, old))
	var added []string
	unfamiliar := false
	for i, list := range listsOf(reach.Of(d.current, job)) {
		if list.names = without(list.names, had[i].names); list.names != nil {
			added = append(added, list.String())
			unfamiliar = unfamiliar || c.Action == Create && len(d.old.Jobs) > 0 &&
				slices.ContainsFunc(list.names, func(name string) bool { return !d.reachedBefore()[touch{list.noun, name}] })
		}
	}
	switch text := strings.Join(added, "; "); {
	case added == nil:
	case c.Action != Create:
		c.note(NoteReach, Caution, "Wider reach: %s.", text)
	case unfamiliar:
		c.note(NoteReach, Caution, "Widens the project's reach: %s.", text)
	default:
		c.note(NoteReach, Info, "Reaches %s.", text)
	}
}

func (d *differ) reachedBefore() map[touch]bool {
	if d.reached == nil {
		d.reached = map[touch]bool{}
		for i := range d.old.Jobs {
			for _, list := range listsOf(reach.Of(d.old, &d.old.Jobs[i])) {
				for _, name := range list.names {
					d.reached[touch{list.noun, name}] = true
				}
			}
		}
	}
	return d.reached
}

// noteLimits calls out a routine's reach that allows more than it did.
func noteLimits(c *Change, old, limits schema.Reach) {
	had := listsOf(old)
	for i, list := range listsOf(limits) {
		switch added := without(list.names, had[i].names); {
		case had[i].names == nil:
		case list.names == nil:
			c.note(NoteReach, Caution, "Lifts the limit on the %ss that the routine may reach.", list.noun)
		case added != nil:
			c.note(NoteReach, Caution, "Lets the routine reach %s.", reachList{list.noun, added})
		}
	}
}
