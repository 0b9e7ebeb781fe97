package compiler_test

import (
	"bytes"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"pgregory.net/rapid"

	"ravi/compiler"
)

func TestLayoutChangesNoPlan(t *testing.T) {
	for _, s := range samples(t, "compiles") {
		want := encode(t, mustCompile(t, s.files, s.options).Manifest)
		rapid.Check(t, func(t *rapid.T) {
			files := fstest.MapFS{}
			for _, name := range slices.Sorted(maps.Keys(s.files)) {
				text := s.files[name].Data
				switch path.Ext(name) {
				case ".hcl":
					for i, part := range rearrange(t, text) {
						files[fmt.Sprintf("%s-%d.hcl", name, i)] = &fstest.MapFile{Data: resave(t, restyle(t, part))}
					}
				case ".py", ".tftpl":
					files[name] = &fstest.MapFile{Data: resave(t, text)}
				default:
					files[name] = s.files[name]
				}
			}
			if got := encode(t, mustCompile(t, files, s.options).Manifest); !bytes.Equal(got, want) {
				t.Fatalf("the manifest changed:\n%s\n%s", want, got)
			}
		})
	}
}

// rearrange deals a file's blocks into three files, with all but steps shuffled.
func rearrange(t *rapid.T, text []byte) (files [3][]byte) {
	file, _ := hclsyntax.ParseConfig(text, "", hcl.InitialPos)
	for _, block := range rapid.Permutation(file.Body.(*hclsyntax.Body).Blocks).Draw(t, "blocks") {
		i := rapid.IntRange(0, len(files)-1).Draw(t, "file")
		files[i] = append(files[i], shuffled(t, block, text)...)
	}
	return files
}

func shuffled(t *rapid.T, block *hclsyntax.Block, text []byte) string {
	var parts, steps []string
	for _, name := range slices.Sorted(maps.Keys(block.Body.Attributes)) {
		parts = append(parts, string(block.Body.Attributes[name].SrcRange.SliceBytes(text))+"\n")
	}
	for _, nested := range block.Body.Blocks {
		if slices.Contains([]string{"trigger", "cron", "sweep", "notifier"}, block.Type) {
			steps = append(steps, shuffled(t, nested, text))
		} else {
			parts = append(parts, shuffled(t, nested, text))
		}
	}
	comment := rapid.SampledFrom([]string{"", "\n\n", "# a note {\n", "/* } */\n", "\t// \"\n"}).Draw(t, "comment")
	head := text[block.TypeRange.Start.Byte:block.OpenBraceRange.End.Byte]
	return fmt.Sprintf("%s\n%s}\n", head, strings.Join(append(rapid.Permutation(parts).Draw(t, "parts"), steps...), comment))
}

func restyle(t *rapid.T, text []byte) []byte {
	if !rapid.Bool().Draw(t, "format") {
		return text
	}
	once, findings := compiler.Format("a.hcl", text)
	if twice, _ := compiler.Format("a.hcl", once); findings != nil || !bytes.Equal(once, twice) {
		t.Fatalf("Format does not settle: %v\n%s\n%s", findings, once, twice)
	}
	return once
}

func resave(t *rapid.T, text []byte) []byte {
	if rapid.Bool().Draw(t, "CRLF") {
		text = bytes.ReplaceAll(text, []byte("\n"), []byte("\r\n"))
	}
	if rapid.Bool().Draw(t, "BOM") {
		text = append([]byte("\ufeff"), text...)
	}
	return text
}

// A damaged project must give findings in a stable order, and never a panic or
// a job that is dropped in silence.
func TestDamageIsReported(t *testing.T) {
	scraps := []string{"null", "[]", "{}", `""`, "1", "data", "[null]", "base.tasks", "{ a = null }", "rows[*]", "true", "[[]]", `"${now}"`}
	for _, s := range samples(t, "compiles") {
		rapid.Check(t, func(t *rapid.T) {
			files := maps.Clone(s.files)
			for _, name := range slices.Sorted(maps.Keys(files)) {
				lines := strings.Split(string(files[name].Data), "\n")
				for _, i := range rapid.SliceOfN(rapid.IntRange(0, len(lines)-1), 0, 8).Draw(t, "lines") {
					if left, _, found := strings.Cut(lines[i], " = "); found && !strings.Contains(left, "{") {
						lines[i] = left + " = " + rapid.SampledFrom(scraps).Draw(t, "scrap")
					}
				}
				files[name] = &fstest.MapFile{Data: []byte(strings.Join(lines, "\n"))}
			}
			project, findings := compiler.Compile(files, s.options)
			again, findingsAgain := compiler.Compile(files, s.options)
			if !slices.Equal(findings, findingsAgain) || !bytes.Equal(encode(t, project.Manifest), encode(t, again.Manifest)) {
				t.Fatalf("two compilations differ:\n%s\n%s", describe(project, findings), describe(again, findingsAgain))
			}
			if len(findings) == 0 && len(project.Broken) > 0 {
				t.Fatalf("%v are broken, with no finding", project.Broken)
			}
		})
	}
}
