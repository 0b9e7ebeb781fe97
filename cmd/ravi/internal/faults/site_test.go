package faults

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"ravi/cmd/ravi/internal/ravitest"
	"ravi/runtime/api"
	"ravi/runtime/store"
)

func TestMain(m *testing.M) { os.Exit(ravitest.Main(m)) }

// project sends every alert to the note "alerts".
const project = `
project "faults" {
  owner    = "ops"
  on_error = notifier.log
  lint     = { missing-sweep = "off", self-trigger = "off" }
}

notifier "log" {
  shell "write" {
    command = "echo \"$ALERT\" >> \"$HOME/alerts\"; echo \"$TEXT\" >> \"$HOME/alert-texts\""
    env     = { ALERT = "${alert.kind} ${alert.job}", TEXT = alert.text }
  }
}
`

// untilOpen is shell that waits for the note "open".
const untilOpen = `until [ -e ~/open ]; do sleep 0.05; done`

// site is a project with a state of its own. Its steps leave notes: files in
// their home directory, which is outside the store.
type site struct {
	*ravitest.Home
	t *testing.T
}

func draftSite(t *testing.T, routines string) *site {
	t.Helper()
	return &site{ravitest.New(t, map[string]string{"project.hcl": project, "main.hcl": routines}), t}
}

// newSite applies routines, and starts no runner.
func newSite(t *testing.T, routines string) *site {
	t.Helper()
	s := draftSite(t, routines)
	s.Run("apply")
	return s
}

func routine(jobs ...string) string { return "routine \"r\" {\n" + strings.Join(jobs, "\n") + "\n}\n" }

// trigger returns the job r.<name>, which hears the topic test.<name>.
func trigger(name string, lines ...string) string {
	return block("trigger", name, append([]string{fmt.Sprintf(`topic = "test.%s"`, name)}, lines...)...)
}

func shell(label, command string, lines ...string) string {
	return block("shell", label, append(lines, "command = <<-SH\n"+command+"\nSH")...)
}

func request(label, url string, lines ...string) string {
	return block("http", label, append(lines, fmt.Sprintf("url = %q", url))...)
}

func block(kind, label string, lines ...string) string {
	return fmt.Sprintf("%s %q {\n%s\n}\n", kind, label, strings.Join(lines, "\n"))
}

// emit sends the trigger r.<name> each payload.
func (s *site) emit(name string, payloads ...string) {
	s.t.Helper()
	s.Feed(strings.Join(payloads, "\n"), "emit", "test."+name, "-")
}

func (s *site) notePath(name string) string { return filepath.Join(filepath.Dir(s.Dir), name) }

func (s *site) writeNote(name, content string) {
	s.t.Helper()
	must(s.t, os.WriteFile(s.notePath(name), []byte(content), 0o600))
}

// note returns a note's lines, or none before it is written.
func (s *site) note(name string) []string {
	s.t.Helper()
	content, err := os.ReadFile(s.notePath(name))
	if !errors.Is(err, fs.ErrNotExist) {
		must(s.t, err)
	}
	return strings.FieldsFunc(string(content), func(r rune) bool { return r == '\n' })
}

func (s *site) awaitNote(name string, want ...string) {
	s.t.Helper()
	ravitest.Await(s.t, "the note "+name, fmt.Sprintf("%q", want), func() string { return fmt.Sprintf("%q", s.note(name)) })
}

func (s *site) wantNote(name string, want ...string) {
	s.t.Helper()
	if got := s.note(name); !slices.Equal(got, want) {
		s.t.Errorf("the note %s is %q, want %q", name, got, want)
	}
}

// ask returns what a command prints as JSON, whatever it exits with.
func ask[T any](s *site, args ...string) (answer T) {
	s.t.Helper()
	printed := s.JSON(args...)
	if failure := printed.Get("error"); failure.Exists() && !printed.Get("problems").Exists() {
		s.t.Fatalf("ravi %s: %s", strings.Join(args, " "), failure.Raw())
	}
	must(s.t, json.Unmarshal([]byte(printed.Raw()), &answer))
	return answer
}

// runs returns the runs of r.<name>, oldest first.
func (s *site) runs(name string) []api.Run {
	s.t.Helper()
	runs := ask[api.List[api.Run]](s, "runs", "list", "--job", "r."+name, "--limit", "1000000").Items
	slices.Reverse(runs)
	return runs
}

func (s *site) awaitRuns(name string, want ...store.RunState) (runs []api.Run) {
	s.t.Helper()
	ravitest.Await(s.t, "the runs of "+name, fmt.Sprint(want), func() string {
		var states []store.RunState
		runs = s.runs(name)
		for _, run := range runs {
			states = append(states, run.State)
		}
		return fmt.Sprint(states)
	})
	return runs
}

func (s *site) status() api.Report {
	s.t.Helper()
	return ask[api.Report](s, "status")
}

func (s *site) summary(name string) api.JobSummary {
	s.t.Helper()
	jobs := s.status().Jobs
	return jobs[slices.IndexFunc(jobs, func(job api.JobSummary) bool { return job.Address == "r."+name })]
}

func (s *site) hasProblem(kind api.ProblemKind) bool {
	s.t.Helper()
	return slices.ContainsFunc(s.status().Problems, func(p api.Problem) bool { return p.Kind == kind })
}

func (s *site) awaitProblem(kind api.ProblemKind, want bool) {
	s.t.Helper()
	ravitest.Await(s.t, "status to show the problem "+string(kind), fmt.Sprint(want), func() string { return fmt.Sprint(s.hasProblem(kind)) })
}

// addRow adds a row to the base items, and returns its id.
func (s *site) addRow(assignment string) string {
	s.t.Helper()
	return ask[struct{ Row api.Row }](s, "bases", "rows", "add", "items", "--set", assignment).Row.ID
}

func (s *site) editRow(id, assignment string) {
	s.t.Helper()
	s.Run("bases", "rows", "update", "items", id, "--set", assignment, "--last-write-wins")
}

func (s *site) field(id, name string) string {
	s.t.Helper()
	return s.JSON("bases", "rows", "get", "items", id).Get("row", "values", name).String()
}

// eachStateFile visits the regular files of the state directory. One that goes meanwhile is passed over.
func (s *site) eachStateFile(visit func(path string, size int64)) {
	s.t.Helper()
	must(s.t, filepath.Walk(s.State, func(path string, info fs.FileInfo, err error) error {
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		if err == nil && info.Mode().IsRegular() {
			visit(path, info.Size())
		}
		return err
	}))
}

func awaitTrue(t *testing.T, what string, holds func() bool) {
	t.Helper()
	ravitest.Await(t, what, "true", func() string { return fmt.Sprint(holds()) })
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantEqual[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func wantText(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%.2000q does not say %q", text, part)
		}
	}
}

// sized picks a number for make test or for make soak.
func sized(short, soak int) int {
	if os.Getenv("RAVI_SOAK") != "" {
		return soak
	}
	return short
}
