package main_test

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"ravi/cmd/ravi/internal/ravitest"
)

func TestProfilesAreLeftForPprof(t *testing.T) {
	t.Parallel()
	h := ravitest.New(t, nil)
	h.Env = append(h.Env, "RAVI_PROFILE=profiles/today")
	h.Run("init")
	// A command that fails keeps its exit code, and leaves profiles too.
	wantResult(t, h.Try("", "plan", "--stirct"), 2, "--strict")
	for pattern, want := range map[string]string{
		"init-*.cpu.prof": "PeriodType: cpu", "init-*.heap.prof": "PeriodType: space", "plan-*.cpu.prof": "PeriodType: cpu",
	} {
		files, _ := filepath.Glob(filepath.Join(h.Dir, "profiles/today", pattern))
		if len(files) != 1 {
			t.Fatalf("%s matches %q", pattern, files)
		}
		if out, err := exec.Command("go", "tool", "pprof", "-raw", files[0]).CombinedOutput(); err != nil || !strings.Contains(string(out), want) {
			t.Errorf("pprof %s: %v\n%s", pattern, err, out)
		}
	}

	h.Env = append(h.Env, "RAVI_PROFILE=routines/main.hcl")
	wantResult(t, h.Try("", "version"), 1, "RAVI_PROFILE", "not a directory")
}
