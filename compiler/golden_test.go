package compiler_test

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"ravi/compiler"
	"ravi/compiler/source"
	"ravi/schema"
	"ravi/schema/expr"
)

var update = flag.Bool("update", false, "rewrite the golden files and the tables of docs/language.md")

// sample is a project in a txtar file. Its section "vars" holds --var flags, and
// "want" the right answer.
type sample struct {
	path    string
	archive *txtar.Archive
	files   fstest.MapFS
	options compiler.Options
}

func samples(t testing.TB, dir string) []sample {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join("testdata", dir, "*.txtar"))
	if err != nil || len(paths) == 0 {
		t.Fatalf("no samples in %s: %v", dir, err)
	}
	var all []sample
	for _, path := range paths {
		archive, err := txtar.ParseFile(path)
		if err != nil {
			t.Fatal(err)
		}
		s := sample{path: path, archive: archive, files: fstest.MapFS{}, options: compiler.Options{Vars: map[string]string{}}}
		for _, file := range archive.Files {
			switch file.Name {
			case "want":
			case "vars":
				for line := range strings.Lines(string(file.Data)) {
					name, value, _ := strings.Cut(strings.TrimSpace(line), "=")
					s.options.Vars[name] = value
				}
			default:
				s.files[file.Name] = &fstest.MapFile{Data: file.Data}
			}
		}
		all = append(all, s)
	}
	return all
}

func (s sample) check(t *testing.T, got string) {
	t.Helper()
	i := slices.IndexFunc(s.archive.Files, func(f txtar.File) bool { return f.Name == "want" })
	if i < 0 {
		i, s.archive.Files = len(s.archive.Files), append(s.archive.Files, txtar.File{Name: "want"})
	}
	if *update {
		s.archive.Files[i].Data = []byte(got)
		if err := os.WriteFile(s.path, txtar.Format(s.archive), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if diff := cmp.Diff(string(s.archive.Files[i].Data), got); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func TestCompiledForms(t *testing.T) {
	for _, s := range samples(t, "compiles") {
		t.Run(filepath.Base(s.path), func(t *testing.T) {
			project := mustCompile(t, s.files, s.options)
			s.check(t, outline(t, project.Manifest))
			for _, job := range project.Manifest.Jobs {
				for _, file := range job.Shipped.Files {
					if schema.Digest(project.Blobs[file.Hash]) != file.Hash {
						t.Errorf("%s has no blob", file.Path)
					}
				}
			}
		})
	}
}

func TestFindings(t *testing.T) {
	for _, s := range samples(t, "refuses") {
		t.Run(filepath.Base(s.path), func(t *testing.T) {
			project, findings := compiler.Compile(s.files, s.options)
			var compiled []string
			for _, job := range project.Manifest.Jobs {
				compiled = append(compiled, job.Address)
			}
			s.check(t, fmt.Sprintf("%scompiled: %v\nbroken: %v\n", describe(project, findings), compiled, project.Broken))
		})
	}
}

func describe(project *compiler.Project, findings []source.Finding) string {
	var out strings.Builder
	for _, f := range findings {
		text, _, _ := strings.Cut(project.Sources.Text(f.Range), "\n")
		fmt.Fprintf(&out, "%s:%d «%.60s» %s\n", f.Range.Filename, f.Range.Start.Line, text, f.Message)
		if f.Fix != "" {
			fmt.Fprintf(&out, "    %s\n", f.Fix)
		}
	}
	return out.String()
}

type failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

func mustCompile(t failer, files fstest.MapFS, options compiler.Options) *compiler.Project {
	t.Helper()
	project, findings := compiler.Compile(files, options)
	if len(findings) > 0 || len(project.Broken) > 0 {
		t.Fatalf("%sbroken: %v", describe(project, findings), project.Broken)
	}
	return project
}

func encode(t failer, manifest *schema.Manifest) []byte {
	t.Helper()
	encoded, err := manifest.Encode()
	if err != nil {
		t.Fatalf("%v", err)
	}
	return encoded
}

// oneFile returns a project of one file, which gets a project block.
func oneFile(text string) fstest.MapFS {
	return fstest.MapFS{"main.hcl": {Data: []byte("project \"p\" {}\n" + text)}}
}

// outline writes a manifest's stored form with each expression on one line.
func outline(t *testing.T, manifest *schema.Manifest) string {
	var out bytes.Buffer
	var write func(raw json.RawMessage, indent string)
	write = func(raw json.RawMessage, indent string) {
		var node expr.Expr
		var members map[string]json.RawMessage
		var items []json.RawMessage
		switch {
		case json.Unmarshal(raw, &node) == nil && node.Op != "":
			fmt.Fprintf(&out, " %s\n", form(&node))
		case json.Unmarshal(raw, &members) == nil && bytes.Count(raw, []byte("{")) > 1:
			out.WriteString("\n")
			for _, key := range slices.Sorted(maps.Keys(members)) {
				out.WriteString(indent + key + ":")
				write(members[key], indent+"  ")
			}
		case json.Unmarshal(raw, &items) == nil && bytes.Contains(raw, []byte("{")):
			out.WriteString("\n")
			for _, item := range items {
				out.WriteString(indent + "-")
				write(item, indent+"  ")
			}
		default:
			fmt.Fprintf(&out, " %s\n", raw)
		}
	}
	write(encode(t, manifest), "")
	return strings.TrimPrefix(out.String(), "\n")
}

// form shows all of a node, escapes included.
func form(e *expr.Expr) string {
	switch e.Op {
	case expr.OpLiteral:
		return string(e.Value)
	case expr.OpRef:
		return strings.Join(append([]string{e.Name}, e.Path...), ".")
	}
	words := slices.Concat([]string{strings.TrimSpace(string(e.Op) + " " + e.Name)}, e.Path)
	for _, arg := range e.Args {
		words = append(words, form(arg))
	}
	return "(" + strings.Join(words, " ") + ")"
}
