package main_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"ravi/cmd/ravi/internal/ravitest"
)

// someBlocks draws the top-level blocks of a project.
func someBlocks(t *rapid.T) []string {
	blocks := []string{shopProject, "base \"items\" {\nfield \"n\" { type = \"number\" }\n}\n"}
	word := rapid.SampledFrom([]string{"plain", "café", "cafe\u0301", "<a & b>", "👍🏽", `q\"uote`, "12345678901234567890"})
	starts := []string{`every = "90s"`, `schedule = "0 9 * * 1-5"`, "schedule = \"@daily\"\ntimezone = \"Asia/Tokyo\"", "every = \"1d\"\nbase = base.items\nwhere = row.n > 1.50"}
	steps := []string{
		`shell "s" { argv=["echo",   "%s"] }`,
		"shell \"s\" {\ncommand = \"cat\"\nstdin = <<-TEXT\n    %s\n      ${now}\n    TEXT\n}",
		"http \"s\" {\nurl = \"https://example.com/x\"\nbody = { z = \"%s\", a = [1e3, null] }\n}",
	}
	for _, name := range rapid.SliceOfNDistinct(rapid.SampledFrom([]string{"a", "b", "ação", "d-1"}), 1, 4, rapid.ID).Draw(t, "routines") {
		step := fmt.Sprintf(rapid.SampledFrom(steps).Draw(t, "step"), word.Draw(t, "word"))
		blocks = append(blocks, fmt.Sprintf("routine %q {\ncron \"c\" {\n%s\n%s\n}\n}\n", name, rapid.SampledFrom(starts).Draw(t, "start"), step))
	}
	return blocks
}

// savedSomehow deals blocks into files, in any order and as any editor saves them.
func savedSomehow(blocks []string) *rapid.Generator[map[string]string] {
	return rapid.Custom(func(t *rapid.T) map[string]string {
		files := map[string]string{}
		for _, block := range rapid.Permutation(blocks).Draw(t, "order") {
			name := rapid.SampledFrom([]string{"main.hcl", "Z.HCL", "deep/er/é x.hcl"}).Draw(t, "file")
			if files[name] == "" {
				files[name] = rapid.SampledFrom([]string{"", "\ufeff", "# a note\n"}).Draw(t, "start")
			}
			files[name] += strings.ReplaceAll(block, "\n", rapid.SampledFrom([]string{"\n", "\r\n"}).Draw(t, "line end"))
		}
		return files
	})
}

func TestLayoutChangesNoPlanAfterApply(t *testing.T) {
	t.Parallel()
	h := ravitest.New(t, nil)
	for seed := range 15 {
		blocks := rapid.Custom(someBlocks).Example(seed)
		for checkout := range 2 {
			dir := fmt.Sprintf("seed %d/checkout %d", seed, checkout)
			for name, text := range savedSomehow(blocks).Example(2*seed + checkout) {
				h.Write(filepath.Join(dir, name), text)
			}
			if checkout == 0 {
				h.Run("apply", dir, "--execute")
			}
			h.Run("plan", dir, "--check")
			h.Run("fmt", dir)
			h.Run("plan", dir, "--check")
		}
	}
}

// movingProject has a trigger that logs each row once, at the last of the addresses that it has had.
func movingProject(log string, addresses []string) string {
	routine, job, _ := strings.Cut(addresses[len(addresses)-1], ".")
	var text strings.Builder
	fmt.Fprintf(&text, shopProject+`
base "items" {
  field "n" { type = "number" }
}
routine %q {
  trigger %q {
    base            = base.items
    idempotency_key = row.id
    shell "log" {
      command = "echo $N >>$LOG"
      env     = { N = row.n, LOG = %q }
    }
  }
  sweep "again" {
    covers = [trigger.%[2]s]
    every  = "1s"
  }
}
`, routine, job, log)
	for i, to := range addresses[1:] {
		fmt.Fprintf(&text, "moved {\n from = %q\n to = %q\n}\n", addresses[i], to)
	}
	return text.String()
}

func TestMovedJobRepeatsNoWork(t *testing.T) {
	t.Parallel()
	for seed := range 3 {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			addresses := rapid.Permutation([]string{"a.x", "a.y", "b.x", "c.z"}).Example(seed)[:3]
			log, h := filepath.Join(t.TempDir(), "log"), ravitest.New(t, nil)
			h.Serve()
			var ids, want []string
			// Every row is touched, and a new one then queues behind whatever that started.
			checkWork := func() {
				for i, id := range ids {
					h.Run("bases", "rows", "update", "items", id, "--last-write-wins", "--values", fmt.Sprintf(`{"n":%d}`, -100*len(ids)-i))
				}
				want = append(want, fmt.Sprint(len(want)))
				ids = append(ids, h.JSON("bases", "rows", "add", "items", "--values", `{"n":`+want[len(want)-1]+`}`).Get("row", "id").String())
				ravitest.Await(t, "the work done", strings.Join(want, "\n")+"\n", func() string {
					done, _ := os.ReadFile(log) // it is not there before the first run
					return string(done)
				})
			}
			for i := range addresses {
				h.Write("main.hcl", movingProject(log, addresses[:i+1]))
				h.Run("apply", "--execute")
				checkWork()
			}
			h.Run("rollback", fmt.Sprint(1+seed%2), "--execute")
			checkWork()
			h.Run("rollback", "--execute")
			checkWork()
			h.Run("plan", "--check")
		})
	}
}
