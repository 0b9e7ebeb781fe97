package lint_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"ravi/compiler"
	"ravi/compiler/lint"
	"ravi/compiler/source"
	"ravi/schema"
)

// project compiles a text, after the preamble unless it has a project block.
// The other arguments are names and contents of more files.
func project(text string, more ...string) (lint.Input, []source.Finding) {
	files := fstest.MapFS{"main.hcl": {Data: []byte(text)}}
	if !strings.Contains("\n"+text, "\nproject \"") {
		files["preamble.hcl"] = &fstest.MapFile{Data: []byte(lint.Preamble)}
	}
	for pair := range slices.Chunk(more, 2) {
		files[pair[0]] = &fstest.MapFile{Data: []byte(pair[1])}
	}
	p, findings := compiler.Compile(files, compiler.Options{})
	return lint.Input{Bundle: p.Bundle, Sources: p.Sources, Broken: p.Broken}, findings
}

func compile(t testing.TB, text string, more ...string) lint.Input {
	t.Helper()
	in, findings := project(text, more...)
	if len(findings) > 0 {
		t.Fatalf("does not compile:\n%s", describe(findings))
	}
	return in
}

func describe(findings []source.Finding) string {
	var text strings.Builder
	for _, f := range findings {
		fmt.Fprintf(&text, "%s %s %s %s: %s %s\n", f.Range, f.Level, f.Rule, f.Address, f.Message, f.Fix)
	}
	return text.String()
}

func wantRules(t *testing.T, findings []source.Finding, want ...string) {
	t.Helper()
	var got []string
	for _, f := range findings {
		got = append(got, f.Rule)
	}
	if !slices.Equal(got, want) {
		t.Fatalf("want %v, got:\n%s", want, describe(findings))
	}
}

func TestExamplesOfEachRule(t *testing.T) {
	for _, rule := range lint.Rules() {
		t.Run(rule.ID, func(t *testing.T) {
			wantRules(t, lint.Run(compile(t, rule.Good)))
			findings := lint.Run(compile(t, rule.Bad))
			wantRules(t, findings, rule.ID)
			if f := findings[0]; f.Level != rule.Level || f.Range.Filename != "main.hcl" || f.Address == "" || f.Message == "" || f.Fix == "" {
				t.Errorf("incomplete finding: %s", describe(findings))
			}
			for _, example := range []string{rule.Bad, rule.Good} {
				if formatted, _ := compiler.Format("main.hcl", []byte(example+"\n")); string(formatted) != example+"\n" {
					t.Errorf("not in the canonical layout:\n%s", formatted)
				}
			}
		})
	}
}

func TestRulesWorkOnAStoredManifest(t *testing.T) {
	for _, rule := range lint.Rules() {
		if rule.ID == "shell-syntax" {
			continue // its example shows only in the text
		}
		t.Run(rule.ID, func(t *testing.T) {
			encoded, err := compile(t, rule.Bad).Manifest.Encode()
			if err != nil {
				t.Fatal(err)
			}
			manifest, err := schema.Decode(encoded)
			if err != nil {
				t.Fatal(err)
			}
			wantRules(t, lint.Run(lint.Input{Bundle: schema.Bundle{Manifest: manifest}}), rule.ID)
		})
	}
}

func TestAJobAddedByCommandOnlyGetsWarnings(t *testing.T) {
	manifest := &schema.Manifest{Project: schema.AdHocProject, Jobs: []schema.Job{{
		Address: "a.b", Routine: "a", Kind: schema.Cron, Owner: "ops", Schedule: "@hourly",
		Steps: []schema.Step{{Label: "s", Shell: &schema.Shell{Command: "echo 'open"}}},
	}}}
	findings := lint.Run(lint.Input{Bundle: schema.Bundle{Manifest: manifest}, Sources: &source.Map{}})
	wantRules(t, findings, "missing-on-error", "shell-syntax")
	if got := describe(findings); strings.Count(got, " warning ") != len(findings) {
		t.Errorf("got:\n%s", got)
	}
}

const unevenJob = `
  cron "warm" {
    schedule = "*/45 * * * *"
    %s
    http "get" { url = "https://example.com/" }
  }
`

func routineWith(routineAttributes, jobAttributes string) string {
	return "routine \"r\" {\n" + routineAttributes + fmt.Sprintf(unevenJob, jobAttributes) + "}\n"
}

func projectWith(levels string) string {
	return "project \"p\" {\nowner = \"ops\"\non_error = \"notify-session:ops\"\nlint = " + levels + "\n}\n"
}

func TestLevelsAndWaivers(t *testing.T) {
	const waiver = `waive = { uneven-schedule = "Fine." }`
	for name, c := range map[string]struct{ text, want string }{
		"default":          {routineWith("", ""), "warning uneven-schedule r.warm"},
		"raised":           {projectWith(`{ uneven-schedule = "error" }`) + routineWith("", ""), "error uneven-schedule r.warm"},
		"off":              {projectWith(`{ uneven-schedule = "off" }`) + routineWith("", ""), ""},
		"off and waived":   {projectWith(`{ uneven-schedule = "off" }`) + routineWith("", waiver), ""},
		"job's waiver":     {routineWith("", waiver), ""},
		"routine's waiver": {routineWith(waiver, ""), ""},
		"both waivers":     {routineWith(waiver, waiver), "warning unused-waiver r:"},
		"unknown waiver": {routineWith(waiver, `waive = { missing-swep = "Fine." }`),
			`error compile r.warm: No lint rule is called "missing-swep". Did you mean "missing-sweep"?`},
		"unknown level": {projectWith(`{ self-triger = "off" }`), `error compile project: No lint rule is called "self-triger". Did you mean "self-trigger"?`},
		"for_each":      {routineWith(`for_each = toset(["a", "b", "c"])`, ""), `uneven-schedule r["a"].warm`},
		"a waiver that one instance needs": {
			strings.Replace(routineWith(`for_each = { a = 15, b = 45 }`, waiver), "*/45", "*/${each.value}", 1), ""},
		"a fault in one instance": {
			strings.Replace(routineWith(`for_each = { a = 15, b = 45 }`, ""), "*/45", "*/${each.value}", 1), `r["b"].warm`},
	} {
		t.Run(name, func(t *testing.T) {
			findings := lint.Run(compile(t, c.text))
			if got := describe(findings); len(findings) != min(1, len(c.want)) || !strings.Contains(got, c.want) {
				t.Errorf("want %q, got:\n%s", c.want, got)
			}
		})
	}
}

func TestCompileErrorsHaveNoEcho(t *testing.T) {
	const trigger = "trigger \"t\" {\nbase = base.posts\nupdate \"u\" { set = { title = \"x\" } }\n}\n"
	for name, text := range map[string]string{
		"a broken sweep": "routine \"r\" {\n" + trigger + "sweep \"s\" {\ncovers = [trigger.t]\nevery = \"soon\"\n}\n}",
		"a broken job under a waiver": "routine \"r\" {\nwaive = { uneven-schedule = \"Fine.\" }\n" +
			fmt.Sprintf(unevenJob, "nonsense = 1") + "}",
		"a broken on_error": "project \"p\" {\nowner = \"ops\"\non_error = \"ops\"\n}\n" + strings.Replace(routineWith("", ""), "45", "15", 1),
	} {
		t.Run(name, func(t *testing.T) {
			in, errors := project(text)
			if len(errors) == 0 {
				t.Fatal("it compiled")
			}
			wantRules(t, lint.Run(in))
		})
	}
}

func TestExplain(t *testing.T) {
	rule, found := lint.Find("uneven-schedule")
	text := rule.Explain()
	if !found || !strings.HasPrefix(text, "uneven-schedule (warning)\n") || !strings.Contains(text, "\n        every = \"45m\"\n") {
		t.Errorf("got:\n%s", text)
	}
	if _, found := lint.Find("uneven"); found {
		t.Error("found a rule by a part of its id")
	}
}

func TestAWholeRoutineIsClean(t *testing.T) {
	text, err := os.ReadFile("testdata/newsroom.hcl")
	if err != nil {
		t.Fatal(err)
	}
	wantRules(t, lint.Run(compile(t, string(text), "scripts/candidates.py", "#!/usr/bin/env python3\nprint([])\n")))
}
