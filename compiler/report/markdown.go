package report

import (
	"fmt"
	"io"
	"math"
	"net/url"
	"path"
	"strings"

	"ravi/compiler/plan"
	"ravi/compiler/source"
	"ravi/internal/phrase"
)

// MarkdownLimit is the size of a GitHub comment. It is kept in bytes, which are
// never fewer than characters.
const MarkdownLimit = 65_536

const (
	// longestName is past any real name: it keeps one from taking all the room.
	longestName = 200
	// longestOpen is the number of lines past which a diff starts folded.
	longestOpen = 25
	seeAll      = "Run `ravi plan` to see everything."
)

// detail says how much a comment shows.
type detail struct {
	// diffLines limits each diff, and width each of its lines and each message.
	diffLines, width int
	// routine keeps what calls for no care: the attributes of what is created,
	// the source lines of findings. infos keeps the notes that only inform.
	routine, infos bool
	// names cuts changes and findings that are not dangerous down to their names.
	names bool
	// omitted tells the reader what is missing.
	omitted string
}

// details lists the steps by which a comment is folded.
func details() []detail {
	const wide = 400
	return []detail{
		{diffLines: math.MaxInt, width: math.MaxInt, routine: true, infos: true},
		{diffLines: 200, width: wide, routine: true, infos: true, omitted: "long diffs and lines are cut"},
		{diffLines: 200, width: wide, infos: true, omitted: "long diffs are cut, and new blocks and source lines are not spelt out"},
		{diffLines: 12, width: wide, infos: true, omitted: "diffs are cut, and new blocks and source lines are not spelt out"},
		{width: wide, omitted: "diffs and informative notes are left out"},
		{width: wide, names: true, omitted: "only errors and dangerous changes are explained"},
	}
}

// comment writes the markdown format.
type comment struct {
	lines
	*Review
	quoter
	detail
	errors, warnings []source.Finding
}

// Marker returns how every comment on the project in a directory starts, so
// that a workflow can find the one to update. It does not depend on the files,
// which may not compile.
func Marker(pathPrefix string) string {
	return "<!-- ravi-plan dir=" + url.QueryEscape(head(path.Clean(pathPrefix), longestName)) + " "
}

// Markdown writes the review as a pull-request comment, within MarkdownLimit.
func (r *Review) Markdown(w io.Writer) error {
	errors, warnings := r.byLevel()
	for _, level := range details() {
		c := comment{Review: r, quoter: r.quoter(), detail: level, errors: errors, warnings: warnings}
		if c.write(); !c.full() {
			_, err := io.WriteString(w, c.String())
			return err
		}
	}
	c := comment{Review: r, detail: detail{width: longestName}, errors: errors, warnings: warnings}
	c.writeCompact()
	_, err := io.WriteString(w, c.String())
	return err
}

func (c *comment) full() bool { return c.Len() > MarkdownLimit }

func capital(word string) string { return strings.ToUpper(word[:1]) + word[1:] }

func name(text string) string { return code(head(text, longestName)) }

func (c *comment) prose(text string) string { return prose(head(text, c.width)) }

func (c *comment) write() {
	c.heading()
	if c.omitted != "" {
		c.line("_To fit in a comment, ", c.omitted, ". ", seeAll, "_")
		c.line()
	}
	c.findings("Errors", c.errors, false)
	if c.Plan != nil {
		c.changes()
	}
	c.findings("Warnings", c.warnings, c.names)
}

func (c *comment) heading() {
	c.line(Marker(c.PathPrefix), "project=", url.QueryEscape(head(c.project(), longestName)), " -->")
	title := "ravi"
	if c.project() != "" {
		title += " " + name(c.project())
	}
	counts := tally(len(c.errors), len(c.warnings))
	switch p := c.Plan; {
	case p == nil && counts == "":
		c.line("### ✅ ", title, ": no errors and no warnings")
	case p == nil:
		c.line("### ", c.icon(), " ", title, ": ", counts)
	case c.Applied > 0:
		c.line("### ✅ ", title, fmt.Sprintf(" is at revision %d: ", c.Applied), p.Summary.Done())
	default:
		c.line("### ", c.icon(), " ", title, ": ", p.Summary.String())
		c.line()
		c.line(capital(prose(head(c.baseline(), longestName))), strings.TrimSuffix(" · "+counts, " · "))
	}
	c.line()
	c.callout()
}

func (c *comment) icon() string {
	switch {
	case len(c.errors) > 0:
		return "❌"
	case c.Plan != nil && len(c.Plan.Brake) > 0:
		return "🛑"
	case len(c.warnings) > 0 || c.Plan != nil && !c.Plan.Empty() && c.Plan.Changes[0].Risk() != plan.Info:
		return "⚠️"
	}
	return "✅"
}

func (c *comment) callout() {
	if c.Plan == nil || c.Applied > 0 {
		return
	}
	var sentences []string
	if len(c.errors) > 0 {
		sentences = append(sentences, "**This plan cannot be applied while it has errors.**")
	}
	if brake := c.Plan.BrakeText(); brake != "" {
		sentences = append(sentences, "**This plan "+brake+",** so `ravi apply` needs `--execute`.")
	}
	if sentences != nil {
		c.line("> [!CAUTION]")
		c.line("> ", strings.Join(sentences, " "))
		c.line()
	}
}

func (c *comment) findings(title string, findings []source.Finding, namesOnly bool) {
	if len(findings) == 0 {
		return
	}
	c.line("#### ", title)
	c.line()
	for _, f := range findings {
		if c.full() {
			return
		}
		about := "- **" + name(f.Rule) + "**"
		if f.Address != "" {
			about += " in " + name(f.Address)
		}
		if place := c.place(f); place != "" {
			about += " at " + code(tail(place, longestName))
		}
		if namesOnly {
			c.line(about)
			continue
		}
		c.line(about, ": ", c.prose(f.Message))
		if e, found := c.excerpt(f.Range); found && c.routine {
			c.fenced("  ", "hcl", []string{e.line(), e.underline()})
		}
		if f.Fix != "" {
			c.line("  - Fix: ", c.prose(f.Fix))
		}
	}
	c.line()
}

func (c *comment) changes() {
	titles := map[plan.Risk]string{plan.Danger: "Dangerous", plan.Caution: "Read with care", plan.Info: "Other changes"}
	if !c.Plan.Empty() && c.Plan.Changes[0].Risk() == plan.Info {
		titles[plan.Info] = "Changes"
	}
	var section plan.Risk
	for i := range c.Plan.Changes {
		change := &c.Plan.Changes[i]
		if c.full() {
			return
		}
		if change.Risk() != section {
			section = change.Risk()
			c.gap()
			c.line("#### ", titles[section])
			c.line()
		}
		c.change(change)
	}
	c.gap()
	if len(c.Plan.Notes) > 0 {
		c.line("#### Also")
		c.line()
		c.notes("", c.Plan.Notes)
		c.line()
	}
}

// gap ends a list.
func (c *comment) gap() {
	if !strings.HasSuffix(c.String(), "\n\n") {
		c.line()
	}
}

func (c *comment) change(change *plan.Change) {
	const inside = "  "
	c.line("- **", capital(string(change.Action)), "** ", subject(change, name))
	if c.names && change.Risk() != plan.Danger {
		return
	}
	c.notes(inside, change.Notes)
	if fields := fieldLines(change); change.Action == plan.Update || c.routine {
		c.diff(inside, "Attributes", fields, change.Action != plan.Create)
	}
	for _, note := range change.Notes {
		if note.Diff != "" {
			c.diff(inside, "Diff", append([]diffLine{{sign: '#', text: note.File}}, hunkLines(note.Diff)...), true)
		}
	}
}

func (c *comment) notes(indent string, notes []plan.Note) {
	icons := map[plan.Risk]string{plan.Danger: "🛑 ", plan.Caution: "⚠️ "}
	for _, note := range notes {
		if note.Risk != plan.Info || c.infos {
			c.line(indent, "- ", icons[note.Risk], c.prose(note.Text))
		}
	}
}

// diff adds a block that is open if it is short and worth it, and folded if not.
func (c *comment) diff(indent, title string, all []diffLine, open bool) {
	if len(all) == 0 || c.diffLines == 0 {
		return
	}
	var content []string
	for _, l := range all[:min(len(all), c.diffLines)] {
		content = append(content, l.lead()+Printable(l.cut(c.width)))
	}
	if rest := len(all) - len(content); rest > 0 {
		content = append(content, "… and "+phrase.Count(rest, "more line"))
	}
	if open && len(content) <= longestOpen {
		c.fenced(indent, "diff", content)
		return
	}
	c.line(indent, "<details><summary>", title, " (", phrase.Count(len(all), "line"), ")</summary>")
	c.line()
	c.fenced(indent, "diff", content)
	c.line()
	c.line(indent, "</details>")
	c.line()
}
