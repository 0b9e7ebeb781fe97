package plan

import (
	"slices"
	"strings"

	"ravi/schema/expr"
)

// mostPairs bounds the search for near matches, which tries every pair.
const mostPairs = 10_000

// hintRenames points out a deletion and a creation that look like one thing
// under two names.
func (d *differ) hintRenames() {
	var deleted []*Change
	for i := range d.changes {
		if c := &d.changes[i]; c.Action == Delete && c.canMove() {
			deleted = append(deleted, c)
		}
	}
	if deleted == nil {
		return
	}
	var created []*Change
	twins := map[string][]*Change{}
	for i := range d.changes {
		if c := &d.changes[i]; c.Action == Create && c.canMove() {
			key := c.fingerprint()
			created, twins[key] = append(created, c), append(twins[key], c)
		}
	}
	taken := map[*Change]bool{}
	pair := func(old, c *Change) {
		kept := "its keys, history and queued runs"
		if c.Kind == KindBase {
			kept = "its rows"
		}
		hintRename(old, old.Address, c.Address, kept)
		taken[old], taken[c] = true, true
	}
	for _, old := range deleted {
		if key := old.fingerprint(); len(twins[key]) > 0 {
			pair(old, twins[key][0])
			twins[key] = twins[key][1:]
		}
	}
	isTaken := func(c *Change) bool { return taken[c] }
	deleted, created = slices.DeleteFunc(deleted, isTaken), slices.DeleteFunc(created, isTaken)
	if len(deleted)*len(created) > mostPairs {
		return
	}
	for _, old := range deleted {
		if c := mostAlike(old, created); c != nil {
			pair(old, c)
			created = slices.DeleteFunc(created, isTaken)
		}
	}
}

func hintRename(c *Change, from, to, kept string) {
	c.note(NoteRename, Caution, "Renamed to `%s`? To keep %s, add a `moved` block with `from = %s` and `to = %s`.", to, kept, expr.Quote(from), expr.Quote(to))
}

func (c *Change) canMove() bool { return c.Kind.IsJob() || c.Kind == KindBase }

// traits returns the attributes of what is created or deleted, without those
// that unrelated jobs share.
func (c *Change) traits() []string {
	var traits []string
	for _, field := range c.Fields {
		if !slices.Contains([]string{"owner", "on_error", "timezone"}, field.Path) {
			traits = append(traits, field.Path+" = "+field.Before+field.After)
		}
	}
	return traits
}

func (c *Change) fingerprint() string { return string(c.Kind) + "\n" + strings.Join(c.traits(), "\n") }

// mostAlike returns the candidate that shares the most traits with old, if
// that is over two thirds of them.
func mostAlike(old *Change, candidates []*Change) *Change {
	var best *Change
	bestShare, traits := 2.0/3, old.traits()
	for _, c := range candidates {
		theirs := c.traits()
		share := float64(len(traits)-len(without(traits, theirs))) / float64(max(len(traits), len(theirs)))
		if c.Kind == old.Kind && share > bestShare {
			best, bestShare = c, share
		}
	}
	return best
}
