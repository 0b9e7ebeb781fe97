package report

import (
	"fmt"
	"io"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"ravi/compiler/plan"
)

var (
	escapeData     = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	escapeProperty = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
)

// Annotations writes GitHub workflow commands: one for each finding, a warning
// for each dangerous change, and a notice for each that calls for care.
func (r *Review) Annotations(w io.Writer) error {
	var out strings.Builder
	for _, f := range r.sorted() {
		title := f.Rule
		if f.Address != "" {
			title += " in " + f.Address
		}
		r.annotate(&out, string(f.Level), f.Range, title, withFix(f))
	}
	if r.Plan != nil {
		r.annotatePlan(&out)
	}
	_, err := io.WriteString(w, out.String())
	return err
}

func (r *Review) annotatePlan(out *strings.Builder) {
	summary := []string{r.Plan.Summary.String() + "."}
	if brake := r.Plan.BrakeText(); brake != "" {
		summary = append(summary, "It "+brake+", so apply needs --execute.")
	}
	// GitHub shows only the first few of each level.
	r.annotate(out, "notice", hcl.Range{}, "Plan for "+r.Plan.Project, strings.Join(append(summary, concerns(r.Plan.Notes)...), "\n"))
	for i := range r.Plan.Changes {
		c := &r.Plan.Changes[i]
		level := "notice"
		switch c.Risk() {
		case plan.Info:
			continue
		case plan.Danger:
			level = "warning"
		}
		title := string(c.Action) + " " + subject(c, func(name string) string { return name })
		message := concerns(c.Notes)
		if c.Action == plan.Delete {
			message = append([]string{"Deletes " + c.Address + "."}, message...)
		}
		r.annotate(out, level, r.sources().Header(c.Address), title, strings.Join(message, "\n"))
	}
}

func concerns(notes []plan.Note) []string {
	var texts []string
	for _, note := range notes {
		if note.Risk != plan.Info || note.Kind == plan.NoteReplay {
			texts = append(texts, note.Text)
		}
	}
	return texts
}

func (r *Review) annotate(out *strings.Builder, level string, at hcl.Range, title, message string) {
	fmt.Fprintf(out, "::%s ", level)
	if at.Filename != "" {
		fmt.Fprintf(out, "file=%s,", escapeProperty.Replace(Printable(r.path(at.Filename))))
	}
	if at.Start.Line > 0 {
		fmt.Fprintf(out, "line=%d,endLine=%d,", at.Start.Line, max(at.Start.Line, at.End.Line))
	}
	// GitHub takes columns only within one line.
	if at.Start.Line > 0 && at.Start.Line == at.End.Line {
		fmt.Fprintf(out, "col=%d,endColumn=%d,", at.Start.Column, at.End.Column)
	}
	fmt.Fprintf(out, "title=%s::%s\n", escapeProperty.Replace(Printable(title)), escapeData.Replace(PrintableLines(message)))
}
