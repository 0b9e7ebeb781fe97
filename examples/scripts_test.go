package examples_test

import (
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"ravi/internal/need"
)

// workDir is a routine's working directory.
type workDir struct {
	*testing.T
	path string
}

func (w workDir) try(script string, args ...string) (string, error) {
	absolute, err := filepath.Abs(script)
	if err != nil {
		w.Fatal(err)
	}
	command := exec.CommandContext(w.Context(), "sh", append([]string{absolute}, args...)...)
	command.Dir, command.Stderr = w.path, w.Output()
	stdout, err := command.Output()
	return string(stdout), err
}

func (w workDir) run(script string, args ...string) string {
	w.Helper()
	stdout, err := w.try(script, args...)
	if err != nil {
		w.Fatalf("%s: %v", script, err)
	}
	return stdout
}

func (w workDir) fails(script string, args ...string) {
	w.Helper()
	if _, err := w.try(script, args...); err == nil {
		w.Errorf("%s %q succeeded", script, args)
	}
}

func (w workDir) write(name, content string) {
	name = filepath.Join(w.path, name)
	if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
		w.Fatal(err)
	}
	if err := os.WriteFile(name, []byte(content), 0o600); err != nil {
		w.Fatal(err)
	}
}

func TestBackupKeepsTheNewestArchives(t *testing.T) {
	need.Program(t, "tar")
	need.Program(t, "gzip")
	const archive, prune = "nightly-backup/scripts/archive.sh", "nightly-backup/scripts/prune.sh"
	w := workDir{t, t.TempDir()}
	w.write("my data/orders.csv", "1,paid\n")
	w.write("my backups/backup-notes.txt", "")
	for _, date := range []string{"2027-02-28", "2027-03-01", "2027-03-02", "2027-03-02"} {
		w.run(archive, "my data", "my backups", date)
	}
	w.fails(archive, "no data", "my backups", "2027-03-03")
	w.fails(archive, "my data", "not mounted", "2027-03-03")
	w.fails(prune, "my backups", "0")
	w.run(prune, "my backups", "2")

	kept, err := fs.Glob(os.DirFS(filepath.Join(w.path, "my backups")), "*")
	if want := []string{"backup-2027-03-01.tar.gz", "backup-2027-03-02.tar.gz", "backup-notes.txt"}; err != nil || !slices.Equal(kept, want) {
		t.Fatalf("kept %v, %v", kept, err)
	}
	restored, err := exec.CommandContext(t.Context(), "tar", "-xzOf", filepath.Join(w.path, "my backups", kept[1]), "./orders.csv").Output()
	if err != nil || string(restored) != "1,paid\n" {
		t.Errorf("restored %q, %v", restored, err)
	}
}

func TestDigestReportsAChangeUntilItIsAccepted(t *testing.T) {
	need.Program(t, "diff")
	const compare, accept = "document-digest/scripts/compare.sh", "document-digest/scripts/accept.sh"
	w := workDir{t, t.TempDir()}
	w.fails(compare, "docs")
	w.write("docs/refunds.md", "Within 7 days.\n")
	if diff := w.run(compare, "docs"); diff != "" {
		t.Errorf("the first edition has a diff: %s", diff)
	}
	w.run(accept)
	w.write("docs/refunds.md", "Within 30 days.\n")
	for range 2 {
		if diff := w.run(compare, "docs"); !strings.Contains(diff, "-Within 7 days.\n+Within 30 days.\n") {
			t.Errorf("the diff is %q", diff)
		}
	}
	w.run(accept)
	w.run(accept)
	if diff := w.run(compare, "docs"); diff != "" {
		t.Errorf("an accepted change is reported again: %s", diff)
	}
	w.write("docs/long.md", strings.Repeat("A line.\n", 50_000))
	w.write("docs/zebra.md", "New.\n")
	if diff := w.run(compare, "docs"); len(diff) > 201_000 || !strings.Contains(diff, "zebra.md") {
		t.Errorf("a long diff has %d bytes and ends with %q", len(diff), diff[len(diff)-200:])
	}
}

func TestCandidatesReadsAFeed(t *testing.T) {
	need.Program(t, "curl")
	need.Program(t, "jq")
	const candidates = "reaction-approval/scripts/candidates.sh"
	mux := http.NewServeMux()
	mux.HandleFunc("/feed", func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, `{"items": [{"url": "u1", "title": "Rain"}, {"url": "u2"}, {"title": "No link"}]}`)
	})
	mux.HandleFunc("/page", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "<html>") })
	server := httptest.NewServer(mux)
	defer server.Close()
	w := workDir{t, t.TempDir()}
	if rows := w.run(candidates, server.URL+"/feed"); rows != `[{"url":"u1","title":"Rain"},{"url":"u2","title":"u2"}]`+"\n" {
		t.Errorf("printed %s", rows)
	}
	w.fails(candidates, server.URL+"/gone")
	w.fails(candidates, server.URL+"/page")
}
