package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"ravi/compiler/plan"
	"ravi/compiler/source"
	"ravi/internal/phrase"
)

// roll is a list of names, in groups, for a review too large to spell out.
type roll struct {
	title  string
	groups map[string][]string
	// vital rolls get their room before the others.
	vital bool
	text  string
}

func newRoll(title string, vital bool) *roll {
	return &roll{title: title, vital: vital, groups: map[string][]string{}}
}

// addAddress files an address under its routine.
func (r *roll) addAddress(address string) {
	group, member := "", address
	if dot := strings.LastIndexByte(address, '.'); dot >= 0 {
		group, member = address[:dot], address[dot+1:]
	}
	r.groups[group] = append(r.groups[group], member)
}

func (c *comment) findingRoll(title string, findings []source.Finding, vital bool) *roll {
	r := newRoll(title+", by rule", vital)
	for _, f := range findings {
		r.groups[f.Rule] = append(r.groups[f.Rule], cmp.Or(f.Address, c.place(f)))
	}
	return r
}

func (c *comment) rolls() []*roll {
	deleted, careful := newRoll("Deleted", true), newRoll("Read with care", false)
	braked := map[plan.NoteKind]*roll{
		plan.NoteHides:   newRoll("Hides stored data", true),
		plan.NoteRepeats: newRoll("May repeat finished work", true),
	}
	others := newRoll("Other changes", false)
	p := cmp.Or(c.Plan, new(plan.Plan))
	for _, reason := range p.Brake {
		if r := braked[reason.Kind]; r != nil {
			r.addAddress(reason.Address)
		}
	}
	for i := range p.Changes {
		switch change := &p.Changes[i]; {
		case change.Action == plan.Delete:
			deleted.addAddress(change.Address)
		case change.Risk() == plan.Caution:
			careful.addAddress(change.Address)
		case change.Risk() == plan.Info:
			others.addAddress(change.Address)
		}
	}
	all := []*roll{
		c.findingRoll("Errors", c.errors, true), deleted, braked[plan.NoteHides], braked[plan.NoteRepeats],
		careful, others, c.findingRoll("Warnings", c.warnings, false),
	}
	return slices.DeleteFunc(all, func(r *roll) bool { return len(r.groups) == 0 })
}

// writeCompact names what it can and counts the rest. Errors and deletions are
// counted only when their names alone do not fit.
func (c *comment) writeCompact() {
	// leastRoom holds a roll's title and its count.
	const leastRoom = 400
	c.heading()
	c.line("_This is too much for a comment, so only names are listed, in groups. ", seeAll, "_")
	c.line()
	rolls := c.rolls()
	room := MarkdownLimit - c.Len() - len(rolls)*leastRoom
	for _, r := range rolls {
		r.text = r.named()
	}
	// The small ones go first, and leave what they do not need to the large.
	for _, vital := range []bool{true, false} {
		turn := slices.DeleteFunc(slices.Clone(rolls), func(r *roll) bool { return r.vital != vital })
		slices.SortStableFunc(turn, func(a, b *roll) int { return len(a.text) - len(b.text) })
		for i, r := range turn {
			if share := leastRoom + room/(len(turn)-i); len(r.text) > share {
				r.text = r.counted(share)
			}
			room -= len(r.text) - leastRoom
		}
	}
	for _, r := range rolls {
		c.WriteString(r.text)
	}
}

func (r *roll) total() int {
	total := 0
	for _, members := range r.groups {
		total += len(members)
	}
	return total
}

func label(text string) string { return Printable(head(text, longestName)) }

func groupLine(group, rest string) string {
	if group == "" {
		return rest
	}
	return label(group) + ": " + rest
}

// named lists every member.
func (r *roll) named() string {
	var content []string
	for _, group := range slices.Sorted(maps.Keys(r.groups)) {
		members := make([]string, len(r.groups[group]))
		for i, member := range r.groups[group] {
			members[i] = label(member)
		}
		content = append(content, groupLine(group, strings.Join(members, " ")))
	}
	return r.section("", content)
}

// counted gives the size of as many groups as fit in room, the largest first.
func (r *roll) counted(room int) string {
	groups := slices.SortedFunc(maps.Keys(r.groups), func(a, b string) int {
		return cmp.Or(len(r.groups[b])-len(r.groups[a]), cmp.Compare(a, b))
	})
	for shown := len(groups); ; shown = shown * 3 / 4 {
		var content []string
		rest := r.total()
		for _, group := range groups[:shown] {
			content = append(content, groupLine(group, fmt.Sprint(len(r.groups[group]))))
			rest -= len(r.groups[group])
		}
		if rest > 0 {
			content = append(content, fmt.Sprintf("… and %d more in %s", rest, phrase.Count(len(groups)-shown, "other group")))
		}
		if text := r.section("Their names do not fit: these are only counted. "+seeAll, content); len(text) <= room || shown == 0 {
			return text
		}
	}
}

func (r *roll) section(remark string, content []string) string {
	var out lines
	out.line("#### ", r.title, fmt.Sprintf(" (%d)", r.total()))
	out.line()
	if remark != "" {
		out.line(remark)
		out.line()
	}
	out.fenced("", "", content)
	out.line()
	return out.String()
}
