package main_test

import (
	"encoding/json"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"ravi/cmd/ravi/internal/ravitest"
	"ravi/internal/need"
	"ravi/runtime/action"
	"ravi/runtime/runner"
)

const checkout = "../.."

// settings returns what follows a prefix, on each line of a file that starts with it.
func settings(t *testing.T, file, prefix string) (values []string) {
	t.Helper()
	for line := range strings.Lines(readFile(t, filepath.Join(checkout, file))) {
		if value, found := strings.CutPrefix(strings.TrimSpace(line), prefix); found {
			values = append(values, value)
		}
	}
	if len(values) == 0 {
		t.Fatalf("%s has no %s", file, prefix)
	}
	return values
}

func TestReleaseConfigIsValid(t *testing.T) {
	t.Parallel()
	check := exec.Command(need.Program(t, "goreleaser"), "check")
	check.Dir = checkout
	if out, err := check.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
}

func TestReleaseNamesFilesThatExist(t *testing.T) {
	t.Parallel()
	named := regexp.MustCompile(`packaging/[\w.-]+`).FindAllString(readFile(t, checkout+"/.goreleaser.yaml"), -1)
	present, _ := filepath.Glob(checkout + "/packaging/*")
	for i := range present {
		present[i] = strings.TrimPrefix(present[i], checkout+"/")
	}
	if slices.Sort(named); !slices.Equal(named, present) {
		t.Errorf(".goreleaser.yaml names %q, and there are %q", named, present)
	}
}

func TestReleaseRefusesBinaryOfAnotherVersion(t *testing.T) {
	t.Parallel()
	check := func(tag string) error {
		return exec.Command(checkout+"/packaging/check-version.sh", need.Program(t, "ravi"), tag).Run()
	}
	if err := check(ravitest.New(t, nil).JSON("version").Get("version").String()); err != nil {
		t.Errorf("its own version was refused: %v", err)
	}
	if check("v1.2.3") == nil {
		t.Error("another version was taken")
	}
}

const unitFile = "packaging/ravi.service"

func TestUnitIsValid(t *testing.T) {
	t.Parallel()
	h := ravitest.New(t, map[string]string{
		"ravi.service": strings.Replace(readFile(t, filepath.Join(checkout, unitFile)), "/usr/bin/ravi", need.Program(t, "ravi"), 1),
	})
	// It only warns of a setting that it cannot read.
	out, err := exec.Command(need.Program(t, "systemd-analyze"), "verify", filepath.Join(h.Dir, "ravi.service")).CombinedOutput()
	if err != nil || strings.Contains(string(out), "ravi.service") {
		t.Errorf("%v\n%s", err, out)
	}
}

func TestUnitOutwaitsTheRunner(t *testing.T) {
	t.Parallel()
	limit, err := time.ParseDuration(settings(t, unitFile, "TimeoutStopSec=")[0] + "s")
	if needed := runner.DefaultGrace + 2*action.KillGrace; err != nil || limit <= needed {
		t.Errorf("systemd kills after %s, and a stop may take %s (%v)", limit, needed, err)
	}
}

func TestUnitsCommandServes(t *testing.T) {
	t.Parallel()
	h := ravitest.New(t, nil)
	h.Env = append(h.Env, "SERVE_FLAGS="+settings(t, "packaging/ravi.env", "#SERVE_FLAGS=")[0]+" --listen 127.0.0.1:0")
	line := strings.NewReplacer("/usr/bin/", "exec ", "/etc/ravi/secrets", t.TempDir()).Replace(settings(t, unitFile, "ExecStart=")[0])
	serveAndStop(t, h.Shell(line))
}

func TestImagesCommandServes(t *testing.T) {
	t.Parallel()
	var argv []string
	for _, instruction := range []string{"ENTRYPOINT ", "CMD "} {
		var words []string
		if err := json.Unmarshal([]byte(settings(t, "Dockerfile", instruction)[0]), &words); err != nil {
			t.Fatal(err)
		}
		argv = append(argv, words...)
	}
	argv[slices.Index(argv, "--secrets-dir")+1] = t.TempDir()
	serveAndStop(t, ravitest.New(t, nil).Shell("exec "+strings.Join(argv, " ")+" --listen 127.0.0.1:0"))
}

func TestImageIsBuiltWithTheModulesGo(t *testing.T) {
	t.Parallel()
	release := regexp.MustCompile(`^\d+\.\d+`).FindString(settings(t, "go.mod", "go ")[0])
	if from := settings(t, "Dockerfile", "FROM ")[0]; !strings.Contains(from, " golang:"+release+"-") {
		t.Errorf("go.mod needs Go %s, and the image is built FROM %s", release, from)
	}
}

func TestHooksPassGoodProjectAndStopBrokenOne(t *testing.T) {
	t.Parallel()
	for _, entry := range settings(t, ".pre-commit-hooks.yaml", "entry: ") {
		h := ravitest.New(t, nil)
		h.Run("init")
		h.RunShell(entry)
		h.Write("routines/more.hcl", "routine {")
		if out, err := h.Shell(entry).CombinedOutput(); err == nil || !strings.Contains(string(out), "more.hcl:1") {
			t.Errorf("%s: %v\n%s", entry, err, out)
		}
	}
}
