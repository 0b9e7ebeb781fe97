package main_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"ravi/cmd/ravi/internal/ravitest"
	"ravi/cmd/ravi/internal/starter"
	"ravi/internal/need"
)

// fakeGH answers `gh api` from files in $HUB, and logs each write with its body.
const fakeGH = `#!/bin/sh
for last; do :; done
case "$*" in
*--method*) [ ! -e "$HUB/read-only" ] && echo "$4 $5" >>"$HUB/writes" && cat "${last#body=@}" >>"$HUB/writes" ;;
*/comments) cat "$HUB/comments" ;;
*/pulls) cat "$HUB/pulls" ;;
*) cat "$HUB/newest" ;;
esac
`

// repository is a git repository with the workflow, whose steps it can run.
type repository struct {
	*ravitest.Home
	t   *testing.T
	hub string
}

func newRepository(t *testing.T) *repository {
	t.Helper()
	need.Program(t, "bash")
	need.Program(t, "jq")
	r := &repository{ravitest.New(t, map[string]string{
		"my routines/main.hcl": shopProject, "my routines/a.hcl": hourly("a", "a"), "my routines/b.hcl": hourly("b", "b"),
	}), t, t.TempDir()}
	r.Run("init", "my routines", "--github")
	r.put("gh", fakeGH)
	return r
}

func (r *repository) put(name, content string) {
	r.t.Helper()
	if err := os.WriteFile(filepath.Join(r.hub, name), []byte(content), 0o755); err != nil {
		r.t.Fatal(err)
	}
}

// take returns and removes a file that a step wrote.
func (r *repository) take(name string) string {
	content, _ := os.ReadFile(filepath.Join(r.hub, name)) // there may be none
	_ = os.Remove(filepath.Join(r.hub, name))
	return string(content)
}

// step runs the script of the step of that name, as GitHub does.
func (r *repository) step(name string, env ...string) ravitest.Result {
	r.t.Helper()
	workflow, err := os.ReadFile(filepath.Join(r.Dir, starter.WorkflowPath))
	script := regexp.MustCompile(`- name: ` + name + `\n(?s:.*?)run: \|\n((?: {10}.*\n)+)`).FindSubmatch(workflow)
	if err != nil || script == nil || strings.Contains(string(script[1]), "${{") {
		r.t.Fatalf("step %s is missing, or has an expression in its script: %v", name, err)
	}
	command := exec.Command("bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", string(script[1]))
	command.Dir = r.Dir
	command.Env = append(append([]string{}, r.Env...), "PATH="+r.hub+":"+os.Getenv("PATH"), "HUB="+r.hub, "RUNNER_TEMP="+r.hub,
		"ROUTINES=my routines", "GITHUB_REPOSITORY=o/r", "GITHUB_REF_NAME=main", "NUMBER=7",
		"GITHUB_STEP_SUMMARY="+r.hub+"/summary", "GITHUB_PATH="+r.hub+"/path")
	command.Env = append(command.Env, env...)
	out, _ := command.CombinedOutput() // the exit code says it all
	return ravitest.Result{Code: command.ProcessState.ExitCode(), Stdout: string(out)}
}

func (r *repository) wantFile(name string, texts ...string) {
	r.t.Helper()
	wantResult(r.t, ravitest.Result{Stdout: r.take(name)}, 0, texts...)
}

func TestWorkflowPassesActionlint(t *testing.T) {
	t.Parallel()
	actionlint, h := need.Program(t, "actionlint"), ravitest.New(t, nil)
	h.Run("init", "--github")
	if out, err := exec.Command(actionlint, filepath.Join(h.Dir, starter.WorkflowPath)).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
}

func TestWorkflowKeepsOneComment(t *testing.T) {
	t.Parallel()
	r := newRepository(t)
	wantResult(t, r.step("Install ravi"), 1, "INSTALL_RAVI")
	wantResult(t, r.step("Install ravi", `INSTALL_RAVI=ln -s "$(command -v ravi)" ravi`), 0)
	r.wantFile("path", r.hub+"/bin")

	const marker = "<!-- ravi-plan dir=my+routines project=shop -->"
	others := fmt.Sprintf(`[{"id":1,"user":{"login":"someone"},"body":%q}]`, marker)
	r.put("comments", others)
	commitAll(t, r.Home)
	r.Write("README", "No routine changes.")
	commitAll(t, r.Home)
	wantResult(t, r.step("Plan"), 0)
	wantResult(t, r.step("Comment"), 0)
	if writes := r.take("writes"); writes != "" {
		t.Errorf("with nothing to say it wrote:\n%s", writes)
	}

	r.Write("my routines/a.hcl", hourly("a", "changed"))
	commitAll(t, r.Home)
	wantResult(t, r.step("Plan"), 0, "::notice ")
	r.wantFile("summary", "1 to update")
	wantResult(t, r.step("Comment"), 0)
	r.wantFile("writes", "POST repos/o/r/issues/7/comments\n"+marker, "1 to update")

	r.put("comments", others+fmt.Sprintf(`[{"id":4000000001,"user":{"login":"github-actions[bot]"},"body":%q}]`, marker))
	r.Write("my routines/main.hcl", "project {")
	commitAll(t, r.Home)
	wantResult(t, r.step("Plan"), 1, "::error file=my routines/main.hcl,")
	wantResult(t, r.step("Comment"), 0)
	r.wantFile("writes", "PATCH repos/o/r/issues/comments/4000000001\n", "main.hcl")
	r.put("read-only", "")
	wantResult(t, r.step("Comment"), 0, "::warning::")
}

func TestWorkflowRunsTheTestsWithChaos(t *testing.T) {
	t.Parallel()
	r := newRepository(t)
	const test = `test "ticks" {
  advance { by = "2h" }
  assert { condition = length(calls("a.tick.say")) == %d }
}`
	r.Write("my routines/a.test.hcl", fmt.Sprintf(test, 2))
	wantResult(t, r.step("Test"), 0, "ok   ticks (histories: ")
	r.Write("my routines/a.test.hcl", fmt.Sprintf(test, 3))
	wantResult(t, r.step("Test"), 1, "FAIL ticks", "my routines/a.test.hcl:3: ")
}

func TestWorkflowReleasesTheBrakeForWhatWasReviewed(t *testing.T) {
	t.Parallel()
	r := newRepository(t)
	r.Serve()
	socket, err := filepath.EvalSymlinks(filepath.Join(r.State, "ravi.sock"))
	if err != nil {
		t.Fatal(err)
	}
	server, head := "RAVI_SERVER=unix:"+socket, commitAll(t, r.Home)
	push := func(file, content string, merged bool) ravitest.Result {
		before := head
		r.Write("my routines/"+file, content)
		head = commitAll(t, r.Home)
		r.put("newest", fmt.Sprintf(`{"sha":%q}`, head))
		if r.put("pulls", "[]"); merged {
			r.put("pulls", fmt.Sprintf(`[{"merge_commit_sha":%q,"merged_at":"2027-01-01T00:00:00Z"}]`, head))
		}
		return r.step("Apply", server, "GITHUB_SHA="+head, "BEFORE="+before, "EXECUTE=false")
	}
	wantResult(t, r.step("Apply", "RAVI_SERVER="), 1, "add this secret")
	wantResult(t, push("c.hcl", hourly("c", "c"), false), 0, "revision 1")
	wantResult(t, r.step("Look for drift", server), 0)
	wantResult(t, push("a.hcl", "", true), 0, "revision 2")

	// A deletion that was pushed with no review does not ride along with a later merge.
	wantResult(t, push("b.hcl", "", false), 3, "::error::No merged pull request")
	wantResult(t, push("c.hcl", "", true), 3, "::error::No merged pull request")
	wantResult(t, r.step("Look for drift", server), 3)
	wantResult(t, r.step("Apply", server, "GITHUB_SHA=earlier", "BEFORE=", "EXECUTE=true"), 0, "Nothing was applied")
	wantResult(t, r.step("Apply", server, "GITHUB_SHA="+head, "BEFORE=", "EXECUTE=true"), 0, "revision 3")
}

// The ravi commands of the page's GitLab pipeline run in order, as for a merge request and its merge.
func TestGitLabExampleRuns(t *testing.T) {
	t.Parallel()
	h := ravitest.New(t, map[string]string{"routines/main.hcl": shopProject})
	h.Env = append(h.Env, "CI_MERGE_REQUEST_DIFF_BASE_SHA="+commitAll(t, h))
	h.Write("routines/a.hcl", hourly("a", "a"))
	var script []string
	for _, line := range regexp.MustCompile(`(?m)^ +- (ravi .*)$`).FindAllStringSubmatch(readFile(t, "../../docs/ci.md"), -1) {
		script = append(script, line[1])
	}
	command := h.Shell(strings.Join(append(script, "cat plan.md"), "\n"))
	out, _ := command.CombinedOutput() // the exit code says it all
	wantResult(t, ravitest.Result{Code: command.ProcessState.ExitCode(), Stdout: string(out)}, 0,
		"Applied shop as revision 1", "No changes", "<!-- ravi-plan dir=routines ")
}
