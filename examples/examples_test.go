package examples_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"ravi/compiler"
	"ravi/compiler/lint"
)

func TestEachExampleIsCleanAndListed(t *testing.T) {
	mains, err := filepath.Glob("*/main.hcl")
	if err != nil || len(mains) == 0 {
		t.Fatalf("no examples: %v", err)
	}
	index := read(t, "README.md")
	for _, main := range mains {
		name := filepath.Dir(main)
		t.Run(name, func(t *testing.T) {
			project, findings := compiler.Compile(os.DirFS(name), compiler.Options{})
			findings = append(findings, lint.Run(lint.Input{Bundle: project.Bundle, Sources: project.Sources, Broken: project.Broken})...)
			for _, f := range findings {
				t.Errorf("%s: %s: %s %s", f.Range, f.Rule, f.Message, f.Fix)
			}
			text := read(t, main)
			if formatted, _ := compiler.Format(main, []byte(text)); string(formatted) != text {
				t.Errorf("%s is not in the canonical layout: run ravi fmt", main)
			}
			if !strings.Contains(index, "]("+name+")") || read(t, filepath.Join(name, "README.md")) == "" {
				t.Error("it needs a README and a row in the index")
			}
		})
	}
}

func read(t *testing.T, name string) string {
	t.Helper()
	content, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}
