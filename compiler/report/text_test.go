package report_test

import (
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"

	"ravi/compiler/plan"
	"ravi/compiler/report"
	"ravi/compiler/source"
	"ravi/schema"
)

// pointingAt returns a review with one finding, at the part of line that «» mark.
func pointingAt(line string) *report.Review {
	before, rest, _ := strings.Cut("# first\n"+line, "«")
	marked, after, _ := strings.Cut(rest, "»")
	at := hcl.Range{
		Filename: "main.hcl",
		Start:    hcl.Pos{Line: 2, Column: 7, Byte: len(before)},
		End:      hcl.Pos{Line: 2 + strings.Count(marked, "\n"), Column: 9, Byte: len(before + marked)},
	}
	return &report.Review{
		Findings: []source.Finding{{Rule: "some-rule", Level: schema.LevelError, Address: "r.j", Message: "Wrong.", Fix: "Mend it.", Range: at}},
		Sources:  &source.Map{Files: map[string][]byte{"main.hcl": []byte(before + marked + after)}},
	}
}

func TestTheUnderlineStandsUnderItsRange(t *testing.T) {
	long := strings.Repeat("é", 1<<20)
	for _, c := range []struct{ line, shown, underline string }{
		{"  a = «b» + 1\nnext", "a = b + 1", "    ^"},
		{"\ta\t= «b\tc»", "a    = b    c", "       ^^^^^^"},
		{"ação e\u0301 = «pé»", "ação e\u0301 = pé", "         ^^"},
		{"👍🏽 👩‍💻 日本 «👍»", "👍🏽 👩‍💻 日本 👍", "           ^^"},
		{"a\x1b[2J\u202e = «b»", `a\u001b[2J\u202e = b`, "                   ^"},
		{"a = «{\nb\n}»", "a = {", "    ^"},
		{"a = «»", "a =", "    ^"},
		{long + "«b»" + long, "…" + long[:40] + "b" + long[:40] + "…", strings.Repeat(" ", 21) + "^"},
		{"a = «" + long + "» + 1", "a = " + long[:80] + "…", "    " + strings.Repeat("^", 41)},
	} {
		want := "main.hcl:2:7: error: Wrong. [some-rule in r.j]\n    2 | " + c.shown + "\n      | " + c.underline + "\n    Fix: Mend it.\n\n1 error.\n"
		if got := render(t, pointingAt(c.line), "text"); got != want {
			t.Errorf("got:\n%.400s\nwant:\n%s", got, want)
		}
	}
}

func TestVerdicts(t *testing.T) {
	moved := &plan.Plan{Project: "p", Revision: 4, Summary: plan.Summary{Move: 1}, Changes: []plan.Change{{Address: "a.b", From: "a.c", Kind: "cron", Action: plan.Move}}}
	for want, review := range map[string]report.Review{
		"No errors and no warnings.\n":                                          {},
		"No changes to p (against revision 4).\n":                               {Plan: &plan.Plan{Project: "p", Revision: 4}},
		"> move cron a.b from a.c\n\nPlan for p (against `main`): 1 to move.\n": {Plan: moved, Against: "main"},
		"> move cron a.b from a.c\n\nApplied p as revision 5: 1 moved.\n":       {Plan: moved, Applied: 5},
		"warning: Odd. [some-rule]\n    Very.\n\n1 warning.\n": {
			Findings: []source.Finding{{Rule: "some-rule", Level: schema.LevelWarning, Message: "Odd.\nVery."}},
		},
	} {
		if got := render(t, &review, "text"); got != want {
			t.Errorf("got:\n%s\nwant:\n%s", got, want)
		}
	}
}

func TestMarkdownSetsTheHCLInASentenceAsCode(t *testing.T) {
	for _, want := range []string{
		"Set `on_error = \"notify-session:<name>\"` or `on_error = notifier.<name>` on the job.",
		"Say why: `waive = { missing-sweep = \"...\" }`.",
		"Find it with `where = contains(row.msg_ids, data.id)`, then stop.",
		"Join them with `&&`, or use `argv = [\"bash\", \"-c\"]` (see `docs/lints.md`).",
		"It runs at 09:15 (America/Sao_Paulo), 2 times a day; ask `@ops`.",
	} {
		review := &report.Review{Findings: []source.Finding{{Rule: "r", Message: strings.ReplaceAll(want, "`", "")}}}
		if got := render(t, review, "markdown"); !strings.Contains(got, ": "+want+"\n") {
			t.Errorf("no %s in:\n%s", want, got)
		}
	}
}

func TestColourMarksTheWordsThatDiffer(t *testing.T) {
	field := plan.Field{Path: "argv", Before: `["echo", "olá", "x"]`, After: `["echo", "olé", "x"]`}
	review := &report.Review{Plan: &plan.Plan{Changes: []plan.Change{{Action: plan.Update, Fields: []plan.Field{field}}}}}
	coloured := render(t, review, "colour")
	if !strings.Contains(coloured, "\x1b[31;7molá\x1b[0m") || !strings.Contains(coloured, "\x1b[32;7molé\x1b[0m") {
		t.Errorf("%q", coloured)
	}
	if plain := render(t, review, "text"); ansi.ReplaceAllString(coloured, "") != plain {
		t.Errorf("colour changes the words: %q and %q", coloured, plain)
	}
}
