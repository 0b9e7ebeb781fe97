package lint_test

import (
	"flag"
	"os"
	"strings"
	"testing"
	"text/template"

	"ravi/compiler/lint"
)

var update = flag.Bool("update", false, "rewrite docs/lints.md")

func TestReferenceIsCurrent(t *testing.T) {
	const page = "../../docs/lints.md"
	var want strings.Builder
	data := struct {
		Rules    []lint.Rule
		Preamble string
	}{lint.Rules(), lint.Preamble}
	if err := template.Must(template.ParseFiles("testdata/lints.md.tmpl")).Execute(&want, data); err != nil {
		t.Fatal(err)
	}
	if *update {
		if err := os.WriteFile(page, []byte(want.String()), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if got, err := os.ReadFile(page); err != nil || string(got) != want.String() {
		t.Errorf("docs/lints.md is stale: run go test ./compiler/lint -update (%v)", err)
	}
}
