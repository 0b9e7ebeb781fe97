package graph_test

import (
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"ravi/compiler"
	"ravi/compiler/graph"
	"ravi/schema/flow"
)

func TestTheFlowOfAProject(t *testing.T) {
	project, findings := compiler.Compile(os.DirFS("testdata"), compiler.Options{})
	want, err := os.ReadFile("testdata/flow.mmd")
	if err != nil || len(findings) > 0 {
		t.Fatal(err, findings)
	}
	if diff := cmp.Diff(string(want), graph.Of(project.Manifest).Mermaid()); diff != "" {
		t.Error(diff)
	}
}

func TestALabelStaysALabel(t *testing.T) {
	chart := regexp.MustCompile(`^flowchart LR\n  n1>"((?:[\pL\pN .,/_-]|#\d+;)*)"\]\n$`)
	entity := regexp.MustCompile(`#\d+;`)
	pieces := rapid.OneOf(rapid.SampledFrom([]string{`"`, "]", "\n", "end", "%%{init}%%", "<b>", "`", "#35;", "direction", " ", "LR"}), rapid.String())
	rapid.Check(t, func(t *rapid.T) {
		label := strings.Join(rapid.SliceOf(pieces).Draw(t, "label"), "")
		mermaid := flow.Graph{Nodes: []flow.Node{{ID: label, Kind: flow.Topic, Label: label}}}.Mermaid()
		match := chart.FindStringSubmatch(mermaid)
		if match == nil || strings.Contains(mermaid, "direction ") {
			t.Fatal(mermaid)
		}
		shown := entity.ReplaceAllStringFunc(match[1], func(code string) string {
			r, _ := strconv.Atoi(strings.Trim(code, "#;"))
			return string(rune(r))
		})
		if shown != label {
			t.Fatalf("%q shows as %q", label, shown)
		}
	})
}
