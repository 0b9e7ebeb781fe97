package main_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"ravi/cmd/ravi/internal/ravitest"
)

// Each archive has a routine with a fault that the lints and its own test let
// through, its mended form, and on top the kind of fault and part of the fix.
func TestChaosCatchesEachFault(t *testing.T) {
	paths, err := filepath.Glob("testdata/chaos/*.txtar")
	if err != nil || len(paths) == 0 {
		t.Fatalf("no routines: %v", err)
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			archive, err := txtar.ParseFile(path)
			if err != nil {
				t.Fatal(err)
			}
			faulty, mended, test := string(archive.Files[0].Data), string(archive.Files[1].Data), string(archive.Files[2].Data)
			home := ravitest.New(t, map[string]string{"main.hcl": faulty, "main.test.hcl": test})
			home.Run("validate", "--strict")
			home.Run("test")

			kind, fix, _ := strings.Cut(strings.TrimSpace(string(archive.Comment)), ": ")
			found := home.JSON("test", "--chaos").Get("tests", "0", "chaos", "fault")
			if found.Get("kind").String() != kind || !strings.Contains(found.Get("fix").String(), fix) {
				t.Errorf("want a fault of kind %s with the fix %q, got %s", kind, fix, found.Raw())
			}
			first, second := home.Try("", "test", "--chaos"), home.Try("", "test", "--chaos")
			if t.Log(first.Stdout); first.Code != 1 || first != second {
				t.Errorf("want the same failure twice, got %+v and %+v", first, second)
			}

			home.Write("main.hcl", mended)
			home.Run("validate", "--strict")
			home.Run("test", "--chaos")
		})
	}
}

func TestEveryProjectPassesChaos(t *testing.T) {
	projects, err := filepath.Glob("../../examples/*/main.hcl")
	if err != nil || len(projects) == 0 {
		t.Fatalf("no examples: %v", err)
	}
	for _, main := range append(projects, "../../routines/main.hcl") {
		dir, err := filepath.Abs(filepath.Dir(main))
		if err != nil {
			t.Fatal(err)
		}
		t.Run(filepath.Base(dir), func(t *testing.T) {
			t.Parallel()
			home := ravitest.New(t, nil)
			home.Run("fmt", "--check", dir)
			home.Run("validate", "--strict", dir)
			if out := home.Run("test", "--chaos", dir); !strings.HasPrefix(out, "ok ") || strings.Contains(out, "No test reached") {
				t.Errorf("its tests must reach every job and step:\n%s", out)
			}
		})
	}
}
