package report_test

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"ravi/compiler/plan"
	"ravi/compiler/report"
	"ravi/compiler/source"
	"ravi/schema"
)

func manyFindings(count int, level schema.Level) []source.Finding {
	findings := make([]source.Finding, count)
	for i := range findings {
		findings[i] = source.Finding{
			Rule: fmt.Sprint("rule-", i%3), Level: level, Address: fmt.Sprintf("r.%c%dx", level[0], i),
			Message: strings.Repeat("Wrong. ", 20), Fix: "Mend it.",
		}
	}
	return findings
}

// crowd is the size of a large review.
type crowd struct{ errors, warnings, deletions, updates, diffLines int }

func (c crowd) review() *report.Review {
	p := &plan.Plan{Project: "p", Summary: plan.Summary{Delete: c.deletions, Update: c.updates}}
	for i := range c.deletions {
		p.Changes = append(p.Changes, plan.Change{Address: fmt.Sprintf("routine%d.d%dx", i/10, i), Kind: "cron", Action: plan.Delete})
	}
	diff := "@@ -0,0 +1 @@\n" + strings.Repeat("+echo a line of the script\n", c.diffLines)
	for i := range c.updates {
		p.Changes = append(p.Changes, plan.Change{
			Address: fmt.Sprintf("routine%d.u%dx", i/10, i), Kind: "cron", Action: plan.Update,
			Fields: []plan.Field{{Path: "every", Before: `"1h"`, After: `"2h"`}},
			Notes:  []plan.Note{{Risk: plan.Caution, Text: "The script changes.", File: "run.sh", Diff: diff}},
		})
	}
	return &report.Review{Plan: p, Findings: append(manyFindings(c.warnings, schema.LevelWarning), manyFindings(c.errors, schema.LevelError)...)}
}

func TestMarkdownFoldsStepByStep(t *testing.T) {
	for _, c := range []struct {
		crowd
		has, lacks string
	}{
		{crowd{updates: 1, diffLines: 2000}, "Diff (2002 lines)", "To fit"},
		{crowd{updates: 1, diffLines: 5000}, "… and 4802 more lines", "new blocks"},
		{crowd{updates: 50, diffLines: 100}, "… and 90 more lines", "left out"},
		{crowd{updates: 500, diffLines: 100}, "The script changes.", "```diff"},
		{crowd{updates: 1200, errors: 1}, "Fix: Mend it.", "The script changes."},
		{crowd{updates: 5000, deletions: 2000}, "routine199: d1990x d1991x", "Deleted (2000)\n\nTheir names"},
		{crowd{deletions: 20_000, errors: 3}, "only counted. Run `ravi plan`", "d0x"},
		{crowd{deletions: 100_000}, "other groups", "d0x"},
	} {
		out := render(t, c.review(), "markdown")
		if len(out) > report.MarkdownLimit || !strings.Contains(out, c.has) || strings.Contains(out, c.lacks) {
			t.Errorf("%+v: %d bytes:\n%.1500s", c.crowd, len(out), out)
		}
	}
}

func TestMarkdownFitsAndDropsNoErrorOrDeletion(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		size := func(name string, most int) int { return rapid.IntRange(0, most).Draw(t, name) }
		c := crowd{size("errors", 3000), size("warnings", 9000), size("deletions", 3000), size("updates", 9000), size("diffLines", 300)}
		out := render(t, c.review(), "markdown")
		if len(out) > report.MarkdownLimit || !strings.HasPrefix(out, report.Marker("")) {
			t.Fatalf("%d bytes: %.100s", len(out), out)
		}
		named := map[string]bool{}
		for word := range strings.FieldsFuncSeq(out, func(r rune) bool { return strings.ContainsRune(" .`\n", r) }) {
			named[word] = true
		}
		for letter, count := range map[string]int{"e": c.errors, "d": c.deletions} {
			for i := range count {
				if !named[fmt.Sprint(letter, i, "x")] {
					t.Fatalf("%s%dx is not named", letter, i)
				}
			}
		}
	})
}

func TestOneHugeTextStillFits(t *testing.T) {
	for _, piece := range []string{"`", "\x00", "é", "word "} {
		out := render(t, filled(func() string { return strings.Repeat(piece, 100_000) }), "markdown")
		if len(out) > report.MarkdownLimit || !strings.Contains(out, "Delete") {
			t.Errorf("%q: %d bytes", piece, len(out))
		}
	}
}
