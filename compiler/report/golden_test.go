package report_test

import (
	"bytes"
	"encoding/json"
	"flag"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"ravi/compiler"
	"ravi/compiler/lint"
	"ravi/compiler/plan"
	"ravi/compiler/report"
)

var update = flag.Bool("update", false, "rewrite the expected output in testdata")

// failer is what testing and rapid have in common.
type failer interface {
	Helper()
	Fatal(args ...any)
}

func must(t failer, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// render returns the review in one format.
func render(t failer, r *report.Review, format string) string {
	t.Helper()
	var out bytes.Buffer
	must(t, map[string]func(io.Writer) error{
		"text":     func(w io.Writer) error { return r.Text(w, false) },
		"colour":   func(w io.Writer) error { return r.Text(w, true) },
		"markdown": r.Markdown,
		"github":   r.Annotations,
		"sarif":    func(w io.Writer) error { return r.SARIF(w, "1.2.3", nil) },
		"json": func(w io.Writer) error {
			encoder := json.NewEncoder(w)
			encoder.SetIndent("", " ")
			encoder.SetEscapeHTML(false)
			return encoder.Encode(struct {
				*plan.Plan
				Findings []report.Finding `json:"findings"`
			}{r.Plan, r.JSONFindings()})
		},
	}[format](&out))
	return out.String()
}

// reviewOf plans from the files under before/ to those under after/.
func reviewOf(t *testing.T, archive *txtar.Archive) (*report.Review, *compiler.Project) {
	in := plan.Input{Now: time.Date(2027, 3, 1, 12, 5, 0, 0, time.UTC), Revision: 4}
	sides := map[string]fstest.MapFS{"before": {}, "after": {}}
	for _, file := range archive.Files {
		if side, name, found := strings.Cut(file.Name, "/"); found {
			sides[side][name] = &fstest.MapFile{Data: file.Data}
		} else if file.Name == "impact.json" {
			must(t, json.Unmarshal(file.Data, &in.Impact))
		}
	}
	before, old := compiler.Compile(sides["before"], compiler.Options{})
	after, current := compiler.Compile(sides["after"], compiler.Options{})
	if len(old)+len(current) > 0 {
		t.Fatal(old, current)
	}
	in.Before, in.After, in.Sources = &before.Bundle, after.Bundle, after.Sources
	p, findings := plan.Diff(in)
	return &report.Review{Plan: p, Findings: findings, Sources: after.Sources, PathPrefix: "routines"}, after
}

func TestReviews(t *testing.T) {
	paths, err := filepath.Glob("testdata/reviews/*.txtar")
	must(t, err)
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			archive, err := txtar.ParseFile(path)
			must(t, err)
			want := string(txtar.Format(archive))
			review, _ := reviewOf(t, archive)
			formats := []string{"text", "markdown", "github", "json"}
			archive.Files = slices.DeleteFunc(archive.Files, func(f txtar.File) bool { return slices.Contains(formats, f.Name) })
			for _, format := range formats {
				archive.Files = append(archive.Files, txtar.File{Name: format, Data: []byte(render(t, review, format))})
			}
			if *update {
				must(t, os.WriteFile(path, txtar.Format(archive), 0o644))
			} else if diff := cmp.Diff(want, string(txtar.Format(archive))); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestStoredRowsStayOutOfWhatOthersRead(t *testing.T) {
	archive, err := txtar.ParseFile("testdata/reviews/misfit.txtar")
	must(t, err)
	review, _ := reviewOf(t, archive)
	for format, shown := range map[string]bool{"text": true, "json": true, "markdown": false, "github": false, "sarif": false} {
		if out := render(t, review, format); strings.Contains(out, "gold") != shown {
			t.Errorf("%s:\n%s", format, out)
		}
	}
}

func TestLiteralSecretsAreInNoFormat(t *testing.T) {
	side := func(name, mark string) string {
		return strings.NewReplacer("SIDE", name, "MARK", mark, "TOKEN", "ghp_"+"Hush"+mark+strings.Repeat("a1", 15)).Replace(`
-- SIDE/main.hcl --
project "p" {}
variable "password" { default = "Hush-in-a-\"variable\"-MARK" }
agent "local" {
  argv = ["agent"]
  env  = { API_KEY = "Hush4agent-MARK" }
}
routine "r" {
  files = ["key.pem"]
  cron "c" {
    every = "1h"
    shell "dump" {
      command = "curl -u me:Hush-in-a-command-MARK https://example.com | gzip"
      env     = { PGPASSWORD = var.password }
    }
    shell "script" { script = "run.sh" }
    http "get" { url = "https://me:Hush-in-a-url-MARK@example.com/" }
  }
  cron "only_SIDE" {
    every       = "1h"
    description = "Uses TOKEN"
    shell "s" { argv = ["tool", "--password", "Hush-MARK-in-argv"] }
  }
}
-- SIDE/run.sh --
#!/bin/sh
echo SIDE
gh auth login --with-token TOKEN
-- SIDE/key.pem --
-----BEGIN RSA ` + `PRIVATE KEY-----
` + strings.Repeat("HushAAAAAAAAAAAAAAAAAAAAAAAA\n", 9) + `HushMARK
-----END RSA PRIVATE KEY-----`)
	}
	review, project := reviewOf(t, txtar.Parse([]byte(side("before", "1")+side("after", "2"))))
	review.Findings = lint.Run(lint.Input{Bundle: project.Bundle, Sources: project.Sources})
	for _, format := range []string{"text", "colour", "json", "markdown", "github", "sarif"} {
		if out := render(t, review, format); strings.Contains(out, "Hush") || !strings.Contains(out, lint.SecretRule) {
			t.Errorf("%s:\n%s", format, out)
		}
	}
	for _, want := range []string{`dump.env.PGPASSWORD = "[secret]"`, "+ echo after", "`key.pem` changes, only in a secret."} {
		if out := render(t, review, "text"); !strings.Contains(out, want) {
			t.Errorf("no %s in:\n%s", want, out)
		}
	}
}
