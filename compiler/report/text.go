package report

import (
	"fmt"
	"io"
	"strings"

	"ravi/compiler/plan"
	"ravi/compiler/source"
	"ravi/schema"
)

// style is the parameters of an ANSI escape.
type style string

const (
	plain   style = ""
	bold    style = "1"
	dim     style = "2"
	inverse style = "7"
	red     style = "31"
	green   style = "32"
	yellow  style = "33"
	cyan    style = "36"
)

func (s style) with(other style) style { return s + ";" + other }

const indent = "    "

// terminal writes the text format.
type terminal struct {
	lines
	*Review
	quoter
	colour bool
}

// Text writes the review for a terminal or a log. The verdict comes last, where
// it stays on the screen.
func (r *Review) Text(w io.Writer, colour bool) error {
	t := terminal{Review: r, quoter: r.quoter(), colour: colour}
	if r.Plan != nil {
		t.changes()
	}
	errors, warnings := r.byLevel()
	for _, f := range append(errors, warnings...) {
		t.finding(f)
	}
	t.verdict(len(errors), len(warnings))
	_, err := io.WriteString(w, t.String())
	return err
}

// paint makes text printable and, on a colour terminal, gives it a style.
func (t *terminal) paint(s style, text string) string {
	if text = Printable(text); !t.colour || s == plain || text == "" {
		return text
	}
	return "\x1b[" + string(s) + "m" + text + "\x1b[0m"
}

func (t *terminal) changes() {
	for i := range t.Plan.Changes {
		t.change(&t.Plan.Changes[i])
	}
	for _, note := range t.Plan.Notes {
		t.note("", note)
	}
	if len(t.Plan.Notes) > 0 {
		t.line()
	}
}

func (t *terminal) change(c *plan.Change) {
	sign, colour := "~", yellow
	switch c.Action {
	case plan.Create:
		sign, colour = "+", green
	case plan.Delete:
		sign, colour = "-", red
	case plan.Move:
		sign, colour = ">", cyan
	}
	t.line(t.paint(colour.with(bold), sign+" "+string(c.Action)), " ", subject(c, func(name string) string { return t.paint(bold, name) }))
	for _, note := range c.Notes {
		t.note(indent, note)
	}
	t.diff(fieldLines(c))
	for _, note := range c.Notes {
		if note.Diff != "" {
			t.line(indent, t.paint(bold, "--- "+note.File))
			t.diff(hunkLines(note.Diff))
		}
	}
	t.line()
}

func (t *terminal) note(indent string, note plan.Note) {
	switch note.Risk {
	case plan.Danger:
		t.line(indent, t.paint(red.with(bold), "! "+note.Text))
	case plan.Caution:
		t.line(indent, t.paint(yellow, "! "+note.Text))
	default:
		t.line(indent, t.paint(cyan, "# "+note.Text))
	}
	if note.Private != "" {
		t.line(indent, "  ", Printable(note.Private))
	}
}

func (t *terminal) diff(all []diffLine) {
	for _, l := range all {
		colour := dim
		switch l.sign {
		case '+':
			colour = green
		case '-':
			colour = red
		}
		t.line(indent, t.paint(colour, l.lead()+l.text[:l.from]), t.paint(colour.with(inverse), l.text[l.from:l.to]), t.paint(colour, l.text[l.to:]))
	}
}

func (t *terminal) finding(f source.Finding) {
	colour := yellow
	if f.Level == schema.LevelError {
		colour = red
	}
	place := t.place(f)
	if f.Range.Start.Line > 0 {
		place += fmt.Sprint(":", f.Range.Start.Column)
	}
	if place != "" {
		place = t.paint(bold, place+":") + " "
	}
	about := f.Rule
	if f.Address != "" {
		about += " in " + f.Address
	}
	cause, more, _ := strings.Cut(f.Message, "\n")
	t.line(place, t.paint(colour.with(bold), string(f.Level)+":"), " ", Printable(cause), " ", t.paint(dim, "["+about+"]"))
	if e, found := t.excerpt(f.Range); found {
		numbered, blank := e.gutters()
		t.line(indent, t.paint(dim, numbered), e.line())
		t.line(indent, t.paint(dim, blank), t.paint(colour.with(bold), e.underline()))
	}
	t.paragraph("", more)
	t.paragraph("Fix: ", f.Fix)
	t.line()
}

func (t *terminal) paragraph(label, text string) {
	lead := t.paint(bold, label)
	for line := range strings.Lines(text) {
		t.line(indent, lead, Printable(strings.TrimSuffix(line, "\n")))
		lead = strings.Repeat(" ", len(label))
	}
}

func (t *terminal) verdict(errors, warnings int) {
	switch p := t.Plan; {
	case p == nil:
	case t.Applied > 0 && !p.Empty():
		t.line(t.paint(green.with(bold), fmt.Sprintf("Applied %s as revision %d: %s.", p.Project, t.Applied, p.Summary.Done())))
	case p.Empty():
		t.line(t.paint(green.with(bold), fmt.Sprintf("No changes to %s (%s).", p.Project, t.baseline())))
	default:
		t.line(t.paint(bold, fmt.Sprintf("Plan for %s (%s): %s.", p.Project, t.baseline(), p.Summary)))
		if brake := p.BrakeText(); brake != "" {
			t.line(t.paint(red.with(bold), "It "+brake+", so apply needs --execute."))
		}
	}
	switch {
	case errors > 0:
		t.line(t.paint(red.with(bold), tally(errors, warnings)+"."))
	case warnings > 0:
		t.line(t.paint(yellow.with(bold), tally(errors, warnings)+"."))
	case t.Plan == nil:
		t.line(t.paint(green.with(bold), "No errors and no warnings."))
	}
}
