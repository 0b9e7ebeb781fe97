package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// No project is known to make the compiler panic, so a missing app stands in for a bug.
func TestABugInTheCompilerDoesNotEndTheRunner(t *testing.T) {
	served := servedProject{dir: t.TempDir()}
	if err := os.WriteFile(filepath.Join(served.dir, "main.hcl"), []byte(`variable "x" {}`), 0o644); err != nil {
		t.Fatal(err)
	}
	if _, _, err := served.apply(t.Context(), nil); err == nil || !strings.Contains(err.Error(), "this is a bug in ravi") {
		t.Errorf("got %v, want an error that follow can log", err)
	}
}
