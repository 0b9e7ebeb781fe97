package main_test

import (
	"io/fs"
	"os"
	"os/exec"
	"path"
	"regexp"
	"strings"
	"testing"

	"ravi/cmd/ravi/internal/ravitest"
)

func TestTheReadmeRuns(t *testing.T) {
	t.Parallel()
	h := ravitest.New(t, nil)
	before, _, serves := strings.Cut(codeBlocks(t, checkout+"/README.md", "sh")[1], "ravi serve")
	if h.RunShell(before); !serves {
		t.Fatal("the second block no longer ends in ravi serve")
	}
	h.Serve()

	example := ravitest.New(t, map[string]string{
		"publishing.hcl": codeBlocks(t, checkout+"/README.md", "hcl")[0],
		"main.hcl": `project "p" {
  owner    = "me"
  on_error = "notify-session:ops"
}
base "posts" {
  field "title" { type = "text" }
  field "status" { type = "text" }
  field "msg_ids" { type = "list" }
}
`})
	example.Run("validate", "--strict")
	example.Run("fmt", "--check")
}

func TestRoutinesKeepAndRestoreARealFile(t *testing.T) {
	t.Parallel()
	const name, text = `sub dir/"café" \ -n.md`, "first\n"
	h := ravitest.New(t, map[string]string{"../notes/" + name: text, "../notes/.hidden": text})
	if err := os.CopyFS(h.Dir, os.DirFS(checkout+"/routines")); err != nil {
		t.Fatal(err)
	}
	h.Serve("--apply", ".")
	h.Run("cron", "run", "snapshots.scan", "--execute")
	h.AwaitTotal(1, "runs", "list", "--job", "snapshots.keep", "--state", "succeeded")
	h.Write("../notes/"+name, "lost")
	h.Run("emit", "snapshots.restore", "--data", `{"path": "sub dir/\"café\" \\ -n.md"}`)
	h.AwaitTotal(1, "runs", "list", "--job", "snapshots.restore", "--state", "succeeded")
	rows := h.JSON("bases", "rows", "query", "files")
	if rows.Get("total").Raw() != "1" || readFile(t, rows.Get("items", "0", "values", "restored_to").String()) != text {
		t.Errorf("the rows are %s", rows.Raw())
	}
}

func TestEveryLinkInTheDocsLeadsSomewhere(t *testing.T) {
	t.Parallel()
	tree := os.DirFS(checkout)
	link, punctuation := regexp.MustCompile(`\]\(([^):#]*)#?([^):]*)\)`), regexp.MustCompile(`[^\w #\n-]`)
	for _, pattern := range []string{"*.md", "docs/*.md", "bench/*.md", "examples/*.md", "examples/*/*.md"} {
		pages, _ := fs.Glob(tree, pattern)
		for _, page := range pages {
			for _, found := range link.FindAllStringSubmatch(readFile(t, path.Join(checkout, page)), -1) {
				target, anchor := page, found[2]
				if found[1] != "" {
					target = path.Join(path.Dir(page), found[1])
				}
				if _, err := fs.Stat(tree, target); err != nil {
					t.Errorf("%s: %v", page, err)
				} else if anchor != "" {
					headings := strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(readFile(t, path.Join(checkout, target))), ""), " ", "-")
					if !strings.Contains(headings, "#-"+anchor+"\n") {
						t.Errorf("%s: %s has no heading %s", page, target, anchor)
					}
				}
			}
		}
	}
}

func TestTheArchitectureNamesEachPackage(t *testing.T) {
	t.Parallel()
	named := map[string]bool{}
	for _, row := range regexp.MustCompile("(?m)^\\| `([a-z/]+){?([a-z,]*)}?` ").FindAllStringSubmatch(readFile(t, checkout+"/docs/architecture.md"), -1) {
		for name := range strings.SplitSeq(row[2], ",") {
			named["ravi/"+row[1]+name] = true
		}
	}
	list, err := exec.Command("go", "list", "ravi/cmd/...", "ravi/internal/...", "ravi/schema/...", "ravi/compiler/...", "ravi/runtime/...").Output()
	if err != nil {
		t.Fatal(err)
	}
	isPartOfAnother := regexp.MustCompile(`^ravi/runtime/\w+/`)
	for name := range strings.FieldsSeq(string(list)) {
		if !named[name] && !isPartOfAnother.MatchString(name) {
			t.Errorf("the page lacks %s", name)
		}
		delete(named, name)
	}
	for name := range named {
		t.Errorf("there is no package %s", name)
	}
}
