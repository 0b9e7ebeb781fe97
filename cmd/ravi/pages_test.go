package main_test

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"ravi/cmd/ravi/internal/ravitest"
)

func readFile(tb testing.TB, path string) string {
	tb.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		tb.Fatal(err)
	}
	return string(content)
}

// codeBlocks returns the fenced blocks of a page that are in one language.
func codeBlocks(t *testing.T, page, language string) (blocks []string) {
	t.Helper()
	for _, block := range regexp.MustCompile("(?s)```"+language+"\n(.*?)```").FindAllStringSubmatch(readFile(t, page), -1) {
		blocks = append(blocks, block[1])
	}
	return blocks
}

func TestTheTestingPageRuns(t *testing.T) {
	t.Parallel()
	const page = "../../docs/testing.md"
	files, scripts, outputs := codeBlocks(t, page, "hcl"), codeBlocks(t, page, "sh"), codeBlocks(t, page, "text")
	h := ravitest.New(t, map[string]string{"main.hcl": files[0], "main.test.hcl": files[1]})
	h.RunShell("ravi fmt --check; ravi validate --strict\n" + scripts[0])

	h.Write("main.hcl", strings.Replace(files[0], "idempotency_key = data.order", `idempotency_key = "${data.order}:${now}"`, 1))
	wantResult(t, h.Try("", "test", "--chaos"), 1, outputs[0])

	warehouse := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a shadow run sent its request") }))
	defer warehouse.Close()
	h.Write("main.hcl", strings.NewReplacer(`routine "orders" {`, "routine \"orders\" {\nmode = \"shadow\"", "https://warehouse.example.com", warehouse.URL).Replace(files[0]))
	h.Serve("--apply", ".")
	wantResult(t, ravitest.Result{Stdout: h.RunShell(scripts[1])}, 0, "would stop firing on 1 event (1 before, 0 now)")
	awaitIdle(t, h)
	wantResult(t, ravitest.Result{Stdout: h.RunShell(scripts[2])}, 0, "succeeded (shadow)", `would: {"url":"`+warehouse.URL+`/parcels","method":"POST","body":{"order":"A2"}}`)
}

func TestTheBasesPageRuns(t *testing.T) {
	t.Parallel()
	const page = "../../docs/bases.md"
	h := ravitest.New(t, map[string]string{"main.hcl": `project "library" {}` + "\n" + codeBlocks(t, page, "hcl")[0]})
	h.Run("apply")
	output := h.RunShell(strings.Join(codeBlocks(t, page, "sh"), ""))
	wantResult(t, ravitest.Result{Stdout: output}, 0, "restored", "0 created, 0 updated, 1 unchanged")
}

func TestTheExamplesCommandsRun(t *testing.T) {
	t.Parallel()
	index := ravitest.New(t, nil)
	if err := os.CopyFS(filepath.Join(index.Dir, "examples"), os.DirFS("../../examples")); err != nil {
		t.Fatal(err)
	}
	wantResult(t, ravitest.Result{Stdout: index.RunShell(codeBlocks(t, "../../examples/README.md", "sh")[0])}, 0, "No errors", "/srv/shop", "to create")

	pages, err := filepath.Glob("../../examples/*/README.md")
	if err != nil || len(pages) == 0 {
		t.Fatalf("no examples: %v", err)
	}
	for _, page := range pages {
		h := ravitest.New(t, nil)
		standInUpstream(t, h, `[ "$1 $2" = "bases subscribe" ]`)
		h.Run("apply", filepath.Join(index.Dir, "examples", filepath.Base(filepath.Dir(page))))
		for _, script := range codeBlocks(t, page, "sh") {
			if strings.HasPrefix(script, "ravi ") {
				h.RunShell(script)
			}
		}
	}
}
