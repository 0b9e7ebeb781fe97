// Package report renders a plan and its findings: for a terminal, a pull
// request, a code scanner and a workflow. Whatever a project's files hold stays
// text in each of them.
package report

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"ravi/compiler/plan"
	"ravi/compiler/source"
	"ravi/internal/phrase"
	"ravi/schema"
)

// Review is all that validate, plan or apply has to say.
type Review struct {
	// Plan is nil for validate, and where the project did not compile.
	Plan *plan.Plan
	// Project is the project's name, where there is no Plan to give it.
	Project  string
	Findings []source.Finding
	// Sources gives the lines that findings point at. It may be nil.
	Sources *source.Map
	// PathPrefix is the project's directory as the reader knows it, with
	// slashes. GitHub wants it from the top of the repository.
	PathPrefix string
	// Against is the git revision that Plan compares with, if not a store.
	Against string
	// Applied is the revision that applying Plan has made, or zero.
	Applied int
}

// Finding is a finding as JSON output has it.
type Finding struct {
	Rule    string       `json:"rule"`
	Level   schema.Level `json:"level"`
	Address string       `json:"address"`
	Message string       `json:"message"`
	Fix     string       `json:"fix"`
	// File, Line and Column are left out of a finding that has no place.
	File      string `json:"file,omitempty"`
	Line      int    `json:"line,omitempty"`
	Column    int    `json:"column,omitempty"`
	EndLine   int    `json:"endLine,omitempty"`
	EndColumn int    `json:"endColumn,omitempty"`
}

// JSONFindings returns the findings, errors first. It is never nil.
func (r *Review) JSONFindings() []Finding {
	findings := make([]Finding, 0, len(r.Findings))
	for _, f := range r.sorted() {
		findings = append(findings, Finding{
			Rule: f.Rule, Level: f.Level, Address: f.Address, Message: f.Message, Fix: f.Fix,
			File: r.path(f.Range.Filename), Line: f.Range.Start.Line, Column: f.Range.Start.Column,
			EndLine: f.Range.End.Line, EndColumn: f.Range.End.Column,
		})
	}
	return findings
}

// byLevel returns the errors and the warnings, each in order of place.
func (r *Review) byLevel() (errors, warnings []source.Finding) {
	findings := slices.Clone(r.Findings)
	slices.SortStableFunc(findings, func(a, b source.Finding) int {
		return cmp.Or(cmp.Compare(a.Range.Filename, b.Range.Filename), a.Range.Start.Byte-b.Range.Start.Byte)
	})
	for _, f := range findings {
		if f.Level == schema.LevelError {
			errors = append(errors, f)
		} else {
			warnings = append(warnings, f)
		}
	}
	return errors, warnings
}

func (r *Review) sorted() []source.Finding {
	errors, warnings := r.byLevel()
	return append(errors, warnings...)
}

func (r *Review) sources() *source.Map { return cmp.Or(r.Sources, new(source.Map)) }

func (r *Review) project() string {
	if r.Plan != nil {
		return r.Plan.Project
	}
	return r.Project
}

func (r *Review) path(file string) string {
	if file == "" || path.IsAbs(file) {
		return file
	}
	return path.Join(r.PathPrefix, file)
}

// place returns "file:line", as much of it as the finding has.
func (r *Review) place(f source.Finding) string {
	if f.Range.Start.Line == 0 {
		return r.path(f.Range.Filename)
	}
	return fmt.Sprintf("%s:%d", r.path(f.Range.Filename), f.Range.Start.Line)
}

// baseline names what the plan compares with.
func (r *Review) baseline() string {
	switch {
	case r.Against != "":
		return "against `" + r.Against + "`"
	case r.Plan.Revision == 0:
		return "first apply"
	}
	return fmt.Sprint("against revision ", r.Plan.Revision)
}

// tally gives "2 errors, 1 warning", or "" where there is neither.
func tally(errors, warnings int) string {
	var parts []string
	if errors > 0 {
		parts = append(parts, phrase.Count(errors, "error"))
	}
	if warnings > 0 {
		parts = append(parts, phrase.Count(warnings, "warning"))
	}
	return strings.Join(parts, ", ")
}

// withFix gives a finding's cause and its fix as one text.
func withFix(f source.Finding) string {
	if f.Fix == "" {
		return f.Message
	}
	return f.Message + "\nFix: " + f.Fix
}

// subject names what a change is about: "trigger publishing.ask", or just
// "base.posts", whose address says what it is.
func subject(c *plan.Change, show func(string) string) string {
	text := show(c.Address)
	if c.Kind.IsJob() || c.Kind == plan.KindRoutine || c.Kind == plan.KindField {
		text = string(c.Kind) + " " + text
	}
	switch {
	case c.Action == plan.Move:
		text += " from " + show(c.From)
	case c.From != "":
		text += ", moved from " + show(c.From)
	}
	return text
}
