package main_test

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"ravi/cmd/ravi/internal/ravitest"
)

// TestTheTutorialRuns types each block of commands, and looks for the lines shown under it.
func TestTheTutorialRuns(t *testing.T) {
	t.Parallel()
	h := ravitest.New(t, nil)
	for i, block := range regexp.MustCompile("(?s)```sh\n(.*?)```(?:\n\n```text\n(.*?)```)?").FindAllStringSubmatch(readFile(t, checkout+"/docs/tutorial.md"), -1) {
		typed, shown := block[1], block[2]
		if strings.HasPrefix(typed, "ravi serve") {
			ravitest.Start(t, h.Shell("exec "+typed)).AwaitLog("ready")
			continue
		}
		output, err := h.Shell(typed).CombinedOutput()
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
