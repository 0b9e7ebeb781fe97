package main_test

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"ravi/cmd/ravi/internal/ravitest"
)

func TestMain(m *testing.M) { os.Exit(ravitest.Main(m)) }

// TestScripts runs each terminal session in testdata/script.
func TestScripts(t *testing.T) {
	testdata, err := filepath.Abs("testdata")
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata/script",
		RequireExplicitExec: true,
		UpdateScripts:       os.Getenv("UPDATE_SCRIPTS") != "",
		Setup: func(env *testscript.Env) error {
			env.Setenv("RAVI_STATE", filepath.Join(env.WorkDir, ".state"))
			env.Setenv("USER", "tester")
			env.Setenv("TESTDATA", testdata)
			env.Values[runnerKey{}] = &scriptRunner{t: env.T().(testing.TB)}
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": exits, "await": await, "keep": keep, "serve": serve, "halt": halt,
		},
	})
}

// exits CODE PROGRAM ARGS... runs a program that must exit with that code.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	code := 0
	if exit, failed := errors.AsType[*exec.ExitError](ts.Exec(args[1], args[2:]...)); failed {
		code = exit.ExitCode()
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("it exited %d, not %s", code, args[0])
	}
}

// await REGEXP PROGRAM ARGS... runs a program until its stdout matches.
func await(ts *testscript.TestScript, _ bool, args []string) {
	wanted, deadline := regexp.MustCompile("(?m)"+args[0]), time.After(ravitest.Patience)
	for wait := 10 * time.Millisecond; ; wait = min(2*wait, time.Second/2) {
		_ = ts.Exec(args[1], args[2:]...) // only its output counts
		if wanted.MatchString(ts.ReadFile("stdout")) {
			return
		}
		select {
		case <-time.After(wait):
		case <-deadline:
			ts.Fatalf("its output never matched %s", args[0])
		}
	}
}

// keep NAME REGEXP sets a variable to what the expression's group matches in stdout.
func keep(ts *testscript.TestScript, _ bool, args []string) {
	match := regexp.MustCompile("(?m)" + args[1]).FindStringSubmatch(ts.ReadFile("stdout"))
	if match == nil {
		ts.Fatalf("stdout does not match %s", args[1])
	}
	ts.Setenv(args[0], match[1])
}

type runnerKey struct{}

type scriptRunner struct {
	*ravitest.Runner
	t testing.TB
}

// serve ARGS... starts a runner with the script's environment, and waits until it is ready.
func serve(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(ts.Exec("env", "-0"))
	command := exec.Command("ravi", append([]string{"serve"}, args...)...)
	command.Dir, command.Env = ts.MkAbs("."), strings.Split(strings.TrimSuffix(ts.ReadFile("stdout"), "\x00"), "\x00")
	r := ts.Value(runnerKey{}).(*scriptRunner)
	started := ravitest.Start(r.t, command)
	r.Runner = started
	ts.Defer(func() { started.Stop() })
	started.AwaitLog("ready")
}

// halt [-9] stops the runner, and puts its log on stdout.
func halt(ts *testscript.TestScript, _ bool, args []string) {
	r := ts.Value(runnerKey{}).(*scriptRunner)
	if len(args) > 0 {
		r.Kill()
	} else if code := r.Stop(); code != 0 {
		ts.Fatalf("the runner exited %d:\n%s", code, r.Log())
	}
	_, err := io.WriteString(ts.Stdout(), r.Log())
	ts.Check(err)
}
