package compiler_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"ravi/compiler"
	"ravi/compiler/source"
)

func compileDir(t *testing.T, dir string, options compiler.Options) (*compiler.Project, []source.Finding) {
	t.Helper()
	files, closer, err := compiler.OpenDir(dir)
	if err != nil {
		t.Fatal(err)
	}
	defer closer.Close()
	return compiler.Compile(files, options)
}

func onDisk(t *testing.T, files fstest.MapFS) string {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "a [checkout]")
	if err := os.CopyFS(dir, files); err != nil {
		t.Fatal(err)
	}
	return dir
}

func TestAnotherDirectoryChangesNoPlan(t *testing.T) {
	for _, s := range samples(t, "compiles") {
		project, findings := compileDir(t, onDisk(t, s.files), s.options)
		if len(findings) > 0 || !bytes.Equal(encode(t, project.Manifest), encode(t, mustCompile(t, s.files, s.options).Manifest)) {
			t.Errorf("%s differs on disk:\n%s", s.path, describe(project, findings))
		}
	}
}

func TestLinksCannotLeaveTheProject(t *testing.T) {
	outside := onDisk(t, fstest.MapFS{"note": {Data: []byte("private")}})
	for _, text := range []string{
		`locals { a = file("link") }`,
		`locals { a = file("folder/note") }`,
		`routine "r" { files = ["l*"] }`,
		`routine "r" { files = ["folder/**"] }`,
		inTrigger(`shell "s" { script = "link" }`),
	} {
		dir := onDisk(t, oneFile(text))
		for name, target := range map[string]string{"link": filepath.Join(outside, "note"), "folder": outside} {
			if err := os.Symlink(target, filepath.Join(dir, name)); err != nil {
				t.Fatal(err)
			}
		}
		if project, findings := compileDir(t, dir, compiler.Options{}); len(findings) != 1 || len(project.Blobs) > 0 {
			t.Errorf("%s shipped %d files, with:\n%s", text, len(project.Blobs), describe(project, findings))
		}
	}
}

func TestShippedContent(t *testing.T) {
	files := oneFile("")
	for name, content := range map[string]string{
		"main.hcl": "routine \"r\" {\nfiles = [\"*.{sh,csv,bin}\", \".named\"]\ncron \"c\" {\nevery = 60\nshell \"s\" { script = \"run.py\" }\n}\n}",
		"run.py":   "\ufeffa\r\n", "tool.sh": "\ufeff#!/bin/sh\r\n", "data.csv": "\ufeffa\r\n", "image.bin": "#!\x00\r\n", ".named": "a", ".hidden.csv": "b",
	} {
		files["[x]/"+name] = &fstest.MapFile{Data: []byte(content)}
	}
	project := mustCompile(t, files, compiler.Options{})
	got := map[string]string{}
	for _, file := range project.Manifest.Jobs[0].Shipped.Files {
		got[strings.TrimPrefix(file.Path, "[x]/")] = string(project.Blobs[file.Hash])
	}
	want := map[string]string{"run.py": "a\n", "tool.sh": "#!/bin/sh\n", "data.csv": "\ufeffa\r\n", "image.bin": "#!\x00\r\n", ".named": "a"}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestSourceFiles(t *testing.T) {
	routines, tests, err := compiler.SourceFiles(fstest.MapFS{"b.hcl": {}, "a/C.HCL": {}, "a/c.test.hcl": {}, ".git/d.hcl": {}, ".#b.hcl": {}, "e.txt": {}})
	if err != nil || !slices.Equal(routines, []string{"a/C.HCL", "b.hcl"}) || !slices.Equal(tests, []string{"a/c.test.hcl"}) {
		t.Errorf("got %v, %v, %v", routines, tests, err)
	}
}

func TestVariablePrecedence(t *testing.T) {
	const text = `
routine "r" { description = "${var.a} ${var.b} ${var.c} ${var.d} ${var.e}" }
variable "a" {}
variable "b" {}
variable "c" {}
variable "d" { default = "default" }
variable "e" { default = "default" }`
	project := mustCompile(t, oneFile(text), compiler.Options{
		Vars: map[string]string{"a": "flag"},
		VarFiles: []compiler.File{
			{Name: "1.vars", Content: []byte("a = \"first\"\nb = \"first\"\nc = \"first\"")},
			{Name: "2.vars", Content: []byte("\ufeffb = \"second\"\r\n")},
		},
		LookupEnv: func(name string) (string, bool) { return name, name != "RAVI_VAR_e" },
	})
	if got, want := project.Manifest.Routines[0].Description, "flag second first RAVI_VAR_d default"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestSourceMap(t *testing.T) {
	project := mustCompile(t, oneFile(inTrigger(`prompt "s" { message = "Hi ${upper(data.user.name)}" }`)), compiler.Options{})
	sources := project.Sources
	got := []string{sources.Text(sources.Header("r.t")), sources.Text(sources.Attribute("r.t", "topic"))}
	for ref := range project.Manifest.Jobs[0].Steps[0].Prompt.Message.Refs("data") {
		got = append(got, sources.Text(sources.Node("r.t.s", "message", ref)))
	}
	if diff := cmp.Diff([]string{`trigger "t"`, `"in"`, "data.user.name"}, got); diff != "" {
		t.Error(diff)
	}
}

func TestFormat(t *testing.T) {
	got, findings := compiler.Format("a.hcl", []byte("\ufefflocals{\r\na=1 # one\r\n\tlong=<<EOT\r\n  kept  \r\nEOT\r\n}\r\n\r\n"))
	if want := "locals {\n  a    = 1 # one\n  long = <<EOT\n  kept  \nEOT\n}\n"; string(got) != want || findings != nil {
		t.Errorf("got %q, %v; want %q", got, findings, want)
	}
	if got, findings := compiler.Format("a.hcl", []byte("locals {\n  a =\n}")); got != nil || len(findings) != 1 || findings[0].Range.Start.Line != 2 {
		t.Errorf("a broken file gave %q, %v", got, findings)
	}
}

// buggyFiles panics when a file is read, which the compiler does on its workers.
type buggyFiles struct{ fstest.MapFS }

func (buggyFiles) ReadFile(string) ([]byte, error) { panic("a bug") }

func TestACallerCanRecoverFromAWorkersPanic(t *testing.T) {
	defer func() {
		if cause := fmt.Sprint(recover()); !strings.HasPrefix(cause, "a bug") || !strings.Contains(cause, "buggyFiles.ReadFile") {
			t.Errorf("got %q, want the panic with the worker's stack", cause)
		}
	}()
	compiler.Compile(buggyFiles{fstest.MapFS{"a.hcl": {}, "b.hcl": {}, "c.hcl": {}}}, compiler.Options{})
}
