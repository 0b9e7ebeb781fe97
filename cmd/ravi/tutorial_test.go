package main_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"ravi/cmd/ravi/internal/ravitest"
)

// TestTheTutorialRuns types each block of commands, and looks for the lines shown under it.
func TestTheTutorialRuns(t *testing.T) {
	t.Parallel()
	page, err := os.ReadFile("../../docs/tutorial.md")
	if err != nil {
		t.Fatal(err)
	}
	h := ravitest.New(t, nil)
	for i, block := range regexp.MustCompile("(?s)```sh\n(.*?)```(?:\n\n```text\n(.*?)```)?").FindAllStringSubmatch(string(page), -1) {
		typed, shown := block[1], block[2]
		shell := exec.Command("sh", "-ec", typed)
		shell.Dir, shell.Env = h.Dir, h.Env
		if strings.HasPrefix(typed, "ravi serve") {
			shell.Args[2] = "exec " + typed
			ravitest.Start(t, shell).AwaitLog("ready")
			continue
		}
		output, err := shell.CombinedOutput()
		if (err != nil) != strings.Contains(shown, "error:") {
			t.Fatalf("%s%v\n%s", typed, err, output)
		}
		for line := range strings.Lines(shown) {
			if line = strings.TrimSpace(line); line != "…" && !strings.Contains(string(output), line) {
				t.Errorf("%sdid not print %q, but:\n%s", typed, line, output)
			}
		}
		// The first block makes the directory, and names the state.
		if i == 0 {
			h.Dir = filepath.Join(filepath.Dir(h.Dir), "office")
			h.Env = append(h.Env, "RAVI_STATE="+filepath.Join(h.Dir, ".state"))
		}
		h.AwaitTotal(0, "runs", "list", "--state", "running")
	}
}
