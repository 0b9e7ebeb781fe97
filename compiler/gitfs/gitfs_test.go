package gitfs_test

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"ravi/compiler/gitfs"
	"ravi/internal/need"
	"ravi/schema/fault"
)

type repository struct {
	testing.TB
	dir string
}

func newRepository(t testing.TB) repository {
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	r := repository{t, t.TempDir()}
	r.git("init", "-q", "-b", "main")
	return r
}

func (r repository) path(name string) string { return filepath.Join(r.dir, name) }

func (r repository) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r repository) git(args ...string) string {
	r.Helper()
	identity := []string{"-C", r.dir, "-c", "user.name=Test Author", "-c", "user.email=author@example.com", "-c", "maintenance.auto=false"}
	out, err := exec.Command(need.Program(r, "git"), append(identity, args...)...).CombinedOutput()
	if err != nil {
		r.Fatalf("git %v: %v\n%s", args, err, out)
	}
	return strings.TrimSpace(string(out))
}

func (r repository) write(name, content string) {
	r.must(os.MkdirAll(filepath.Dir(r.path(name)), 0o755))
	r.must(os.WriteFile(r.path(name), []byte(content), 0o644))
}

func (r repository) commit() {
	r.git("add", "-A")
	r.git("commit", "-q", "-m", "change")
}

func (r repository) open(dir, ref string) fs.FS {
	r.Helper()
	files, err := gitfs.Open(r.Context(), r.path(dir), ref)
	r.must(err)
	return files
}

func TestOpenGivesTheDirectoryAsItWas(t *testing.T) {
	r := newRepository(t)
	want := map[string]string{
		"main.hcl": "old", "empty": "", "a b/ação\t\"x\".hcl": "line\r\n\x00",
		"large.bin": strings.Repeat("x", 5<<20),
	}
	for name, content := range want {
		r.write("routines/"+name, content)
	}
	r.write("outside.hcl", "outside")
	r.must(os.Symlink("main.hcl", r.path("routines/link")))
	r.commit()
	r.write("routines/main.hcl", "new")
	r.write("later/main.hcl", "later")
	r.commit()

	files := r.open("routines", "HEAD~1")
	for name, content := range want {
		if got, err := fs.ReadFile(files, name); err != nil || string(got) != content {
			t.Errorf("%s holds %.20q, %v; want %.20q", name, got, err, content)
		}
	}
	if entries, err := fs.ReadDir(r.open("later", "HEAD~1"), "."); len(entries) != 0 || err != nil {
		t.Errorf("a directory that came later holds %v, %v", entries, err)
	}
	r.git("rm", "-q", "routines/large.bin")
	r.commit()
	r.must(fstest.TestFS(r.open("", "main"), "outside.hcl", "routines/main.hcl", "routines/link"))
}

func TestLinksAreFollowedAsInAnOpenedRoot(t *testing.T) {
	r := newRepository(t)
	r.write("outside", "outside")
	r.write("p/sub/file", "inside")
	links := map[string]string{
		"near": "sub/file", "sub/up": "../near", "dir": "sub/", "loop": "loop", "dangling": "none",
		"out": "../outside", "around": "../p/sub/file", "absolute": r.path("p/sub/file"), "through": "near/../near",
	}
	names := []string{"dir/file", "dir/up", "dir/none", "../outside", "near/x"}
	for name, target := range links {
		r.must(os.Symlink(target, r.path("p/"+name)))
		names = append(names, name)
	}
	r.commit()
	root, err := os.OpenRoot(r.path("p"))
	r.must(err)
	defer root.Close()

	files := r.open("p", "HEAD")
	for _, name := range names {
		want, wantErr := fs.ReadFile(root.FS(), name)
		got, err := fs.ReadFile(files, name)
		if string(got) != string(want) || (err == nil) != (wantErr == nil) || errors.Is(err, fs.ErrNotExist) != errors.Is(wantErr, fs.ErrNotExist) {
			t.Errorf("%s: got %q, %v; a checkout gives %q, %v", name, got, err, want, wantErr)
		}
	}
}

func TestOpenNamesTheCause(t *testing.T) {
	r := newRepository(t)
	for _, content := range []string{"one", "two"} {
		r.write("main.hcl", content)
		r.commit()
	}
	shallow, partial, plain := t.TempDir(), t.TempDir(), t.TempDir()
	t.Setenv("GIT_CEILING_DIRECTORIES", filepath.Dir(plain))
	r.git("config", "uploadpack.allowFilter", "true")
	r.git("clone", "-q", "--depth=1", "file://"+r.dir, shallow)
	r.git("clone", "-q", "--filter=blob:none", "--no-checkout", "file://"+r.dir, partial)

	for _, c := range []struct{ dir, ref, want string }{
		{plain, "main", "is not in a git repository"},
		{r.dir, "mian", `git has no commit "mian"`},
		{r.dir, "HEAD:main.hcl", "git has no commit"},
		{r.dir, "HEAD~1..HEAD", "git has no commit"},
		{r.dir, "^HEAD", "is not a git revision"},
		{r.dir, "--all", "is not a git revision"},
		{r.dir, "", "is not a git revision"},
		{shallow, "HEAD~1", "shallow clone"},
		{partial, "HEAD~1", "partial clone"},
	} {
		if _, err := gitfs.Open(t.Context(), c.dir, c.ref); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q: got %v, want %q", c.ref, err, c.want)
		}
	}
	_, err := gitfs.Open(t.Context(), r.dir, "mian")
	if got := fault.Of(err).Suggestions; !slices.Equal(got, []string{"main"}) {
		t.Errorf("suggestions are %v", got)
	}
}

func TestDescribe(t *testing.T) {
	r := newRepository(t)
	r.write("ops/rotinas/main.hcl", "one")
	check := func(want gitfs.Commit) {
		t.Helper()
		if got, err := gitfs.Describe(t.Context(), r.path("ops/rotinas")); got != want || err != nil {
			t.Errorf("got %+v, %v; want %+v", got, err, want)
		}
	}
	check(gitfs.Commit{Prefix: "ops/rotinas", Dirty: true})
	r.commit()
	want := gitfs.Commit{Hash: r.git("rev-parse", "HEAD"), Author: "Test Author", Prefix: "ops/rotinas"}
	r.write("elsewhere", "not the project's")
	t.Setenv("GIT_DIR", ".git") // as in a hook
	check(want)
	r.write("ops/rotinas/main.hcl", "two")
	want.Dirty = true
	check(want)
}

func TestNoProgramOfTheRepositoryRuns(t *testing.T) {
	r := newRepository(t)
	r.write("main.hcl", "one")
	r.write(".gitattributes", "* filter=mark")
	r.commit()
	ran := filepath.Join(t.TempDir(), "ran")
	for _, setting := range []string{"filter.mark.clean", "filter.mark.smudge", "core.fsmonitor"} {
		r.git("config", setting, fmt.Sprintf("touch '%s'; cat", ran))
	}
	r.git("config", "filter.mark.required", "true")
	r.write("main.hcl", "two")

	r.open("", "HEAD")
	_, err := gitfs.Describe(t.Context(), r.dir)
	r.must(err)
	if _, err := os.Stat(ran); err == nil {
		t.Fatal("a program that the repository names has run")
	}
	r.git("-c", "core.fsmonitor=", "status")
	if _, err := os.Stat(ran); err != nil {
		t.Fatal("plain git did not run the filter either")
	}
}

func BenchmarkRead5000Files(b *testing.B) {
	r := newRepository(b)
	for i := range 5000 {
		r.write(fmt.Sprintf("d%d/%d.hcl", i%50, i), strings.Repeat(fmt.Sprintln(i), 100))
	}
	r.commit()
	for b.Loop() {
		files := r.open("", "HEAD")
		r.must(fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() {
				_, err = fs.ReadFile(files, name)
			}
			return err
		}))
	}
}
