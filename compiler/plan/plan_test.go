package plan_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"ravi/compiler"
	"ravi/compiler/plan"
	"ravi/schema"
)

// now is a Monday, four weeks before Europe's clocks go forward.
func now() time.Time { return time.Date(2027, 3, 1, 12, 5, 0, 0, time.UTC) }

// compile takes the text of main.hcl, followed by other files as in a txtar archive.
func compile(t testing.TB, text string) *compiler.Project {
	t.Helper()
	archive := txtar.Parse([]byte(text))
	if !strings.Contains(text, "project ") {
		archive.Comment = append(archive.Comment, "project \"p\" {}\n"...)
	}
	files := fstest.MapFS{"main.hcl": {Data: archive.Comment}}
	for _, file := range archive.Files {
		files[file.Name] = &fstest.MapFile{Data: file.Data}
	}
	project, findings := compiler.Compile(files, compiler.Options{})
	if len(findings) > 0 {
		t.Fatalf("%v in:\n%s", findings, text)
	}
	return project
}

// stored returns a bundle as a store gives it back.
func stored(t testing.TB, bundle schema.Bundle) *schema.Bundle {
	t.Helper()
	encoded, err := bundle.Manifest.Encode()
	if err == nil {
		bundle.Manifest, err = schema.Decode(encoded)
	}
	if err != nil {
		t.Fatal(err)
	}
	return &bundle
}

// describe gives a plan in a form that is short enough to write out.
func describe(in plan.Input) string {
	p, findings := plan.Diff(in)
	var out strings.Builder
	for _, c := range p.Changes {
		fmt.Fprintln(&out, strings.TrimSuffix(fmt.Sprintf("%s %s from %s", c.Action, c.Address, c.From), " from "))
		for _, f := range c.Fields {
			if c.Action == plan.Update && !f.IsFile() {
				fmt.Fprintf(&out, "  %s: %s -> %s\n", f.Path, orUnset(f.Before), orUnset(f.After))
			}
		}
		for _, n := range c.Notes {
			fmt.Fprintf(&out, "  %s %s: %s\n%s", n.Risk, n.Kind, n.Text, n.Diff)
		}
	}
	for _, n := range p.Notes {
		fmt.Fprintf(&out, "%s %s: %s\n", n.Risk, n.Kind, n.Text)
	}
	for _, reason := range p.Brake {
		fmt.Fprintln(&out, "brake", reason.Kind, reason.Address)
	}
	for _, f := range findings {
		fmt.Fprintf(&out, "%s %s at line %d: %s\n", f.Level, f.Rule, f.Range.Start.Line, f.Message)
	}
	return out.String()
}

func orUnset(value string) string {
	if value == "" {
		return "unset"
	}
	return value
}

var (
	update = flag.Bool("update", false, "rewrite the expected plans in testdata")
	// choice is «before¦after» in a case's text.
	choice = regexp.MustCompile(`(?s)«(.*?)¦(.*?)»`)
)

// facts is what a store knows in a case.
type facts struct {
	schema.Impact
	HandEdits []schema.HandEdit
	// AdHoc is a routine file, whose jobs are unmanaged.
	AdHoc string
}

// TestCases reads testdata/*.txt. A case is a title after "=== ", a project
// with «before¦after» where it changes, optional facts after "--- facts", and
// the plan after "--- plan".
func TestCases(t *testing.T) {
	paths, _ := filepath.Glob("testdata/*.txt")
	for _, path := range paths {
		content, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		var rewritten strings.Builder
		for _, text := range strings.Split(string(content), "=== ")[1:] {
			given, want, _ := strings.Cut(text, "--- plan\n")
			title, project, _ := strings.Cut(given, "\n")
			t.Run(title, func(t *testing.T) {
				got := describe(inputOf(t, project)) + "\n"
				fmt.Fprintf(&rewritten, "=== %s--- plan\n%s", given, got)
				if diff := cmp.Diff(strings.TrimSpace(want), strings.TrimSpace(got)); diff != "" && !*update {
					t.Error(diff)
				}
			})
		}
		if *update && !t.Failed() {
			if err := os.WriteFile(path, []byte(strings.TrimSpace(rewritten.String())+"\n"), 0o644); err != nil {
				t.Fatal(err)
			}
		}
	}
}

func inputOf(t *testing.T, text string) plan.Input {
	project, given, hasFacts := strings.Cut(text, "--- facts\n")
	var known facts
	if hasFacts {
		if err := json.Unmarshal([]byte(given), &known); err != nil {
			t.Fatal(err)
		}
	}
	before, after := compile(t, choice.ReplaceAllString(project, "$1")), compile(t, choice.ReplaceAllString(project, "$2"))
	before.Manifest.HandEdits = known.HandEdits
	if again := describe(plan.Input{Before: stored(t, after.Bundle), After: after.Bundle, Now: now()}); again != "" {
		t.Errorf("a second plan is not empty:\n%s", again)
	}
	return plan.Input{
		Before: stored(t, before.Bundle), After: after.Bundle, Sources: after.Sources,
		AdHoc: compile(t, known.AdHoc).Manifest, Impact: known.Impact, Now: now(),
	}
}
