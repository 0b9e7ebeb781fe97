package main_test

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"ravi/cmd/ravi/internal/ravitest"
	"ravi/internal/need"
)

const shopProject = `project "shop" {
  owner    = "ops"
  on_error = "notify-session:ops"
  timezone = "UTC"
}
`

// hourly is a routine with one cron, which prints a word.
func hourly(name, word string) string {
	return fmt.Sprintf(`routine %q {
  cron "tick" {
    every = "1h"
    shell "say" { argv = ["echo", %q] }
  }
}
`, name, word)
}

func gitIn(t *testing.T, h *ravitest.Home, args ...string) string {
	t.Helper()
	command := exec.Command(need.Program(t, "git"), append([]string{"-c", "user.name=tester", "-c", "user.email=tester@example.com"}, args...)...)
	command.Dir, command.Env = h.Dir, h.Env
	out, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("git %v: %v\n%s", args, err, out)
	}
	return strings.TrimSpace(string(out))
}

// commitAll commits every file, in a new repository where there is none, and returns the hash.
func commitAll(t *testing.T, h *ravitest.Home) string {
	t.Helper()
	gitIn(t, h, "init", "-q")
	gitIn(t, h, "add", "-A")
	gitIn(t, h, "commit", "-qm", "Change")
	return gitIn(t, h, "rev-parse", "HEAD")
}

// wantResult checks an exit code, and that the output has each of some texts.
func wantResult(t *testing.T, got ravitest.Result, code int, texts ...string) {
	t.Helper()
	output := got.Stdout + got.Stderr
	missing := slices.DeleteFunc(texts, func(text string) bool { return strings.Contains(output, text) })
	if got.Code != code || len(missing) > 0 {
		t.Fatalf("exit %d, want %d; missing %q in:\n%s", got.Code, code, missing, output)
	}
}

const faultyReactions = `variable "chat" { type = string }
routine "reactions" {
  trigger "seen" {
    topic           = "ravi.inbound.reaction"
    filter          = data.chatId == var.chat
    idempotency_key = data.targetMessageId
    waive           = { missing-sweep = "a lost reaction is sent again" }
    shell "answer" { command = "ravi react send hello" }
  }
  cron "report" {
    schedule = "0 9 * * *"
    shell "print" { command = "echo ${1}" }
  }
}
`

func TestPullRequest(t *testing.T) {
	t.Parallel()
	h := ravitest.New(t, map[string]string{"routines/main.hcl": shopProject + hourly("hello", "hi")})
	first := commitAll(t, h)
	h.Run("apply")
	gitIn(t, h, "checkout", "-qb", "reactions")
	h.Write("routines/reactions.hcl", faultyReactions)
	commitAll(t, h)

	// The variable is new, so the old side does not have it.
	against := []string{"plan", "--against", first, "--var", "chat=1", "--state", "none", "--format"}
	wantResult(t, h.Try("", append(against, "github")...), 1,
		"::error file=routines/reactions.hcl,line=5,", "absent-field",
		"::error file=routines/reactions.hcl,line=8,", "script-trap",
		"::error file=routines/reactions.hcl,line=12,", "shell-syntax")
	inside := h.Command(append(against, "github")...)
	inside.Dir = filepath.Join(h.Dir, "routines")
	if out, _ := inside.Output(); !bytes.Contains(out, []byte("file=routines/reactions.hcl,")) {
		t.Errorf("paths are not from the top of the repository:\n%s", out)
	}

	h.Write("routines/reactions.hcl", strings.NewReplacer("chatId", "senderId", "ravi react send", "echo", "${1}", "done").Replace(faultyReactions))
	fixed := commitAll(t, h)
	wantResult(t, h.Try("", append(against, "markdown")...), 0, "<!-- ravi-plan dir=routines ", "2 to create", "reactions.report", "09:00")

	saved := filepath.Join(t.TempDir(), "next.plan")
	h.Run("plan", "--var", "chat=1", "--out", saved)
	wantResult(t, h.Try("", "apply", saved), 0, "Applied shop as revision 2")
	wantResult(t, h.Try("", "plan", "--check", "--var", "chat=1"), 0, "No changes")

	wantResult(t, h.Try("", "rollback"), 3, "delete trigger reactions.seen")
	h.Run("rollback", "--execute")
	for i, want := range []string{first, fixed, first} {
		if got := h.JSON("revisions").Get("items", fmt.Sprint(i), "commit").String(); got != want {
			t.Errorf("revision %d has the commit %q, want %q", 3-i, got, want)
		}
	}
	gitIn(t, h, "checkout", "-q", first)
	h.Run("plan", "--check")

	// An old side that does not compile gives no plan, and not a wrong one.
	got := h.Try("", "plan", "--against", fixed, "--json")
	wantResult(t, got, 1, "does not compile at "+fixed, `variable \"chat\" has no value`)
	if strings.Contains(got.Stdout, `"changes"`) {
		t.Errorf("there is a plan: %s", got.Stdout)
	}
	wantResult(t, h.Try("", "plan", "--against", "no-such-branch"), 1, "no-such-branch")
}

func TestOneOfRacingAppliesWins(t *testing.T) {
	t.Parallel()
	for _, store := range []string{"new", "idle", "served"} {
		t.Run(store, func(t *testing.T) {
			h := ravitest.New(t, map[string]string{"main.hcl": shopProject})
			if store != "new" {
				h.Run("apply")
			}
			if store == "served" {
				h.Serve()
			}
			results := make([]chan ravitest.Result, 4)
			for i := range results {
				h.Write("r.hcl", hourly("r", fmt.Sprint(i)))
				h.Run("plan", "--out", fmt.Sprint(i, ".plan"))
			}
			for i := range results {
				results[i] = make(chan ravitest.Result, 1)
				go func() { results[i] <- h.Try("", "apply", fmt.Sprint(i, ".plan"), "--json") }()
			}
			var winners []int
			for i, result := range results {
				if got := <-result; got.Code == 0 {
					winners = append(winners, i)
				} else {
					wantResult(t, got, 1, "PLAN_STALE")
				}
			}
			if len(winners) != 1 {
				t.Fatalf("the winners are %v", winners)
			}
			h.Write("r.hcl", hourly("r", fmt.Sprint(winners[0])))
			h.Run("plan", "--check")
		})
	}
}

// generation is a project whose jobs and base all bear one number.
func generation(n, jobs int) string {
	return shopProject + fmt.Sprintf(`
base "b%[1]d" {
  field "f" { type = "text" }
}
routine "g%[1]d" {
  for_each = toset([for i in range(%d) : tostring(i)])
  cron "tick" {
    every = "1h"
    shell "say" { argv = ["echo", each.key] }
  }
}`, n, jobs)
}

func TestKilledApplyLeavesOneRevision(t *testing.T) {
	t.Parallel()
	const jobs, kills = 300, 10
	h := ravitest.New(t, map[string]string{"1/main.hcl": generation(1, jobs)})
	h.Run("apply", "1")
	h.Write("2/main.hcl", generation(2, jobs))
	start := time.Now()
	h.Run("apply", "2", "--execute")
	// The kills are spread over the later part of an apply, which is where it writes.
	took, current := time.Since(start), 2
	for kill := range kills {
		next := fmt.Sprint(current + 1)
		h.Write(next+"/main.hcl", generation(current+1, jobs))
		apply := h.Command("apply", next, "--execute")
		if err := apply.Start(); err != nil {
			t.Fatal(err)
		}
		timer := time.AfterFunc(took*time.Duration(kill+4)/(kills+3), func() { _ = apply.Process.Kill() })
		_ = apply.Wait() // killed or not, the store must be whole
		timer.Stop()
		if h.JSON("revisions").Get("total").Raw() == next {
			current++
		}
		h.Run("plan", fmt.Sprint(current), "--check")
		status, count := h.JSON("status"), 0
		for job := range status.Get("items").Items() {
			if count++; !strings.Contains(job.Raw(), fmt.Sprintf("g%d[", current)) {
				t.Fatalf("revision %d has the job %s", current, job.Raw())
			}
		}
		if count != jobs {
			t.Fatalf("revision %d has %d jobs: %.500s", current, count, status.Raw())
		}
		if bases := h.Run("bases", "list", "--json"); !strings.Contains(bases, fmt.Sprintf(`"b%d"`, current)) || !strings.Contains(bases, `"total":1,`) {
			t.Fatalf("revision %d has the bases %s", current, bases)
		}
	}
}

func TestWatchKeepsTheLastGoodRevision(t *testing.T) {
	t.Parallel()
	const scripted = `routine "scripted" {
  cron "tick" {
    every = "1h"
    shell "say" { script = "scripts/say.sh" }
  }
}`
	h := ravitest.New(t, map[string]string{"main.hcl": shopProject, "a.hcl": hourly("a", "one")})
	runner := h.Serve("--apply", ".", "--watch")
	h.AwaitTotal(1, "revisions")

	h.Write("b.hcl", scripted)
	runner.AwaitLog(`there is no file "scripts/say.sh"`)
	h.AwaitTotal(1, "revisions")
	h.Write("scripts/say.sh", "#!/bin/sh\necho one\n")
	h.AwaitTotal(2, "revisions")
	h.Write("scripts/say.sh", "#!/bin/sh\necho second\n")
	h.AwaitTotal(3, "revisions")

	if err := os.Remove(filepath.Join(h.Dir, "a.hcl")); err != nil {
		t.Fatal(err)
	}
	runner.AwaitLog("this plan deletes 1 job")
	if code := runner.Stop(); code != 0 {
		t.Fatalf("the runner exited %d", code)
	}
	wantResult(t, h.Try("", "serve", "--apply", "."), 3, "delete cron a.tick")
	wantResult(t, h.Try("", "serve", "--watch"), 2, "--apply")
	h.AwaitTotal(3, "revisions")
	h.Serve("--apply", ".", "--execute")
	h.AwaitTotal(4, "revisions")
}
