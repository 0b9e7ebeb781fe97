package compiler_test

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"ravi/compiler"
)

const benchJob = `
  trigger "job%d" {
    topic           = "ravi.inbound.reaction"
    filter          = data.emoji == "ok" && data.senderId != "bot-%[1]d"
    idempotency_key = data.targetMessageId
    cooldown        = "5s"
    shell "look" {
      argv    = ["lookup", "--id", data.targetMessageId]
      timeout = "30s"
    }
    http "post" {
      url  = "https://example.com/jobs/%[1]d/${data.senderId}"
      body = { found = step.look.json, at = now }
    }
  }
`

func spread(jobs, fileCount int) fstest.MapFS {
	files := oneFile("")
	for f := range fileCount {
		var text strings.Builder
		fmt.Fprintf(&text, "routine \"r%d\" {\n", f)
		for j := range jobs / fileCount {
			fmt.Fprintf(&text, benchJob, j)
		}
		files[fmt.Sprintf("r%d.hcl", f)] = &fstest.MapFile{Data: []byte(text.String() + "}\n")}
	}
	return files
}

func repeated(hundreds int) fstest.MapFS {
	return oneFile(fmt.Sprintf(`
locals { all = { for pair in setproduct(range(%d), range(100)) : join("-", pair) => pair[0] } }
routine "r" {
  for_each    = local.all
  description = "${local.all[each.key]} ${lookup(local.all, each.key, 0)} of ${length(local.all)}"
`+fmt.Sprintf(benchJob, 0)+"}", hundreds))
}

// BenchmarkCompile sets each shape of project beside a parse of it on one goroutine.
func BenchmarkCompile(b *testing.B) {
	for _, shape := range []struct {
		name  string
		files fstest.MapFS
	}{
		{"1000 jobs in 20 files", spread(1000, 20)},
		{"5000 jobs in 1 file", spread(5000, 1)},
		{"5000 jobs in 5000 files", spread(5000, 5000)},
		{"for_each of 1000", repeated(10)},
		{"for_each of 10000", repeated(100)},
	} {
		b.Run(shape.name+"/compile", func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				mustCompile(b, shape.files, compiler.Options{})
			}
		})
		b.Run(shape.name+"/parse", func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				for name, file := range shape.files {
					if _, diagnostics := hclsyntax.ParseConfig(file.Data, name, hcl.InitialPos); diagnostics.HasErrors() {
						b.Fatal(diagnostics)
					}
				}
			}
		})
	}
}
