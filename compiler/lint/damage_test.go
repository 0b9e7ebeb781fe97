package lint_test

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"ravi/compiler/lint"
)

// An editor lints what is half typed.
func TestAnyMixOfExamplesGivesSoundFindings(t *testing.T) {
	var examples, attributes []string
	for _, rule := range lint.Rules() {
		examples = append(examples, rule.Bad, rule.Good)
		for line := range strings.SplitSeq(rule.Bad, "\n") {
			if strings.Contains(line, " = ") {
				attributes = append(attributes, line)
			}
		}
	}
	rapid.Check(t, func(t *rapid.T) {
		lines := strings.Split(rapid.SampledFrom(examples).Draw(t, "example"), "\n")
		for range rapid.IntRange(1, 3).Draw(t, "edits") {
			at := rapid.IntRange(1, len(lines)-1).Draw(t, "line")
			lines = slices.Replace(lines, at, at+rapid.IntRange(0, 1).Draw(t, "removed"), rapid.SampledFrom(attributes).Draw(t, "added"))
		}
		in, _ := project(strings.Join(lines, "\n"))
		findings := lint.Run(in)
		if again := lint.Run(in); !slices.Equal(findings, again) {
			t.Fatalf("two runs differ:\n%s\n%s", describe(findings), describe(again))
		}
		for _, f := range findings {
			before := string(in.Sources.Files[f.Range.Filename][:f.Range.Start.Byte])
			if in.Sources.Text(f.Range) == "" || f.Range.Start.Line != 1+strings.Count(before, "\n") {
				t.Fatalf("misplaced: %s", describe(findings))
			}
		}
	})
}
