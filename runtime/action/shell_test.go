package action

import (
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"ravi/schema"
	"ravi/schema/expr"
)

func TestShellOutcomes(t *testing.T) {
	t.Parallel()
	r := newRunner(t)
	for name, c := range map[string]struct {
		shell schema.Shell
		want  verdict
		says  string
	}{
		"exit":            {schema.Shell{Command: "echo first >&2; echo no room >&2; exit 3"}, retryable, "exit code 3: no room"},
		"signal":          {schema.Shell{Command: "kill -KILL $$"}, unknown, "SIGKILL"},
		"no program":      {schema.Shell{Argv: texts("no-such-program")}, failed, "no-such-program: no such program in PATH"},
		"no file":         {schema.Shell{Argv: texts("./gone")}, failed, "./gone: no such file"},
		"not a program":   {schema.Shell{Argv: texts("/dev/null")}, failed, "permission denied"},
		"no dir":          {schema.Shell{Command: "true", Dir: "gone"}, failed, "gone is not a directory"},
		"no env file":     {schema.Shell{Command: "true", EnvFile: "gone.env"}, failed, "env_file: open "},
		"long variable":   {schema.Shell{Command: "true", Env: schema.Exprs{"BIG": text(strings.Repeat("x", 3<<20))}}, failed, "BIG has 3145728 bytes"},
		"NUL in variable": {schema.Shell{Command: "true", Env: schema.Exprs{"A": text("a\x00b")}}, failed, "env.A holds a NUL"},
		"NUL in argument": {schema.Shell{Argv: texts("echo", "a\x00b")}, failed, "argument 1 holds a NUL"},
		"bad name":        {schema.Shell{Command: "true", Env: schema.Exprs{"A=B": text("c")}}, failed, `"A=B" cannot be the name`},
		"absent":          {schema.Shell{Argv: []*expr.Expr{text("echo"), expr.Ref("data", "a", "b")}}, failed, "argv[1]: data.a.b is absent"},
		"null":            {schema.Shell{Argv: []*expr.Expr{text("echo"), literal("null")}}, failed, "argv[1]: null is null"},
		"no secret":       {schema.Shell{Command: "true", Env: schema.Exprs{"T": expr.Ref("secret", "TOKEN")}}, failed, "env.T: secret.TOKEN is not set"},
	} {
		t.Run(name, func(t *testing.T) { expect(t, r.Run(t.Context(), shell(c.shell)), c.want, c.says) })
	}
}

func TestArgumentsStayText(t *testing.T) {
	t.Parallel()
	req := shell(schema.Shell{Argv: []*expr.Expr{text("printf"), text("%s|"), expr.Ref("data", "name"), expr.Ref("data", "id"), text("")}})
	req.Scope.Data = expr.Raw(`{"name": "$(echo x) 'é' *", "id": 12345678901234567890}`)
	equal(t, stdout(t, newRunner(t), req), "$(echo x) 'é' *|12345678901234567890||")
}

func environmentOf(t *testing.T, r *Runner, req Request) environment {
	t.Helper()
	req.Step.Shell.Argv = texts("env")
	env := environment{}
	env.add(strings.Split(stdout(t, r, req), "\n"))
	return env
}

func TestEnvironmentIsTheAllowList(t *testing.T) {
	t.Parallel()
	c := configFor(t.TempDir(), "HOME=/home/a", "LC_TIME=C", "AWS_KEY=private", "EXTRA=1", "RAVI_SECRET_A=hidden", "RAVI_OTHER=2")
	c.PassEnv = append(c.PassEnv, "EXTRA", "RAVI_*")
	req := shell(schema.Shell{Env: schema.Exprs{"OWN": literal(`{"a":1}`), "UNSET": literal("null"), "RAVI_JOB": text("forged")}})
	req.Env = []string{"RAVI_STATE=/state"}
	env := environmentOf(t, open(t, c), req)
	equal(t, strings.Join(slices.Sorted(maps.Keys(env)), " "),
		"EXTRA GORACE HOME LC_TIME OWN PATH RAVI_ATTEMPT RAVI_FILES RAVI_IDEMPOTENCY_KEY RAVI_JOB RAVI_OTHER RAVI_RUN_ID RAVI_STATE")
	equal(t, env["OWN"]+env["RAVI_JOB"]+env["RAVI_RUN_ID"]+env["RAVI_ATTEMPT"]+env["RAVI_IDEMPOTENCY_KEY"], `{"a":1}orders.shiprun-11key-1`)
}

func TestThisRaviComesFirstEvenInTheStepsOwnPath(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	must(t, os.Symlink(shellPath, filepath.Join(dir, "ravi")))
	must(t, os.Symlink(shellPath, filepath.Join(dir, "mine")))
	req := shell(schema.Shell{Argv: texts("mine", "-c", "ravi version"), Env: schema.Exprs{"PATH": text(dir)}})
	equal(t, stdout(t, newRunner(t), req), "this ravi")
}

func TestEnvFile(t *testing.T) {
	t.Parallel()
	r, path := newRunner(t), filepath.Join(t.TempDir(), "app.env")
	lines := "\uFEFFA=pa$$word # kept\r\n\r\n# note\r\nexport B = \"two 'words'\"\r\nC='\"x\"'\r\nD=\r\nE=file\r\nRAVI_SECRET_X=no\r\n"
	must(t, os.WriteFile(path, []byte(lines), 0o600))
	req := shell(schema.Shell{Command: `printf '%s|' "$A" "$B" "$C" "${D-unset}" "$E" "$RAVI_SECRET_X"`, EnvFile: path, Env: schema.Exprs{"E": text("step")}})
	equal(t, stdout(t, r, req), `pa$$word # kept|two 'words'|"x"||step||`)
	for content, c := range map[string]struct {
		want verdict
		says string
	}{
		"A=1\nhunter2\n":                    {failed, "app.env:2 is not a KEY=value line"},
		strings.Repeat("#", maxSmallFile):   {succeeded, ""},
		strings.Repeat("#", maxSmallFile+1): {failed, "over the limit of 1 MiB"},
	} {
		must(t, os.WriteFile(path, []byte(content), 0o600))
		expect(t, r.Run(t.Context(), req), c.want, c.says)
	}
}

func triggered(req Request, data string) Request {
	req.Job.Kind, req.Job.Name, req.Job.Topic = schema.Trigger, "New order", "shop.*"
	req.Scope.Topic, req.Scope.Data = expr.Text("shop.paid"), expr.Raw(data)
	return req
}

func TestTriggerVariables(t *testing.T) {
	t.Parallel()
	r := newRunner(t)
	env := environmentOf(t, r, triggered(shell(schema.Shell{}), `{"actionId":"a\u0000b","blockId":7,"value":"é","userId":"U","channelId":"C",
		"messageTs":"1.2","provider":"slack","interactionType":"click","threadTs":"3.4","responseUrlId":"R","chatId":"no"}`))
	for name, want := range map[string]string{
		"ACTION_ID": "a\uFFFDb", "BLOCK_ID": "", "VALUE": "é", "USER_ID": "U", "CHANNEL_ID": "C", "MESSAGE_TS": "1.2",
		"PROVIDER": "slack", "INTERACTION_TYPE": "click", "THREAD_TS": "3.4", "RESPONSE_URL_ID": "R", "EVENT_COUNT": "1",
		"SOURCE_CHAT_ID": "", "SOURCE_ACCOUNT_ID": "", "SOURCE_CHANNEL": "", "ID": "0a1b2c3d", "NAME": "New order", "TOPIC": "shop.paid",
	} {
		if got, set := env["RAVI_TRIGGER_"+name]; !set || got != want {
			t.Errorf("%s is %q (set: %t), want %q", name, got, set, want)
		}
	}
	room := payloadBudget - len("New order"+"shop.paid")
	for size, want := range map[int]int{room: room, room + 1: 0, 1 << 20: 0} {
		env := environmentOf(t, r, triggered(shell(schema.Shell{}), `{"value":"`+strings.Repeat("v", size)+`"}`))
		equal(t, len(env["RAVI_TRIGGER_VALUE"]), want)
	}
}

func TestInputFilesLastAsLongAsTheStep(t *testing.T) {
	t.Parallel()
	req := triggered(sh(`set -- "$RAVI_TRIGGER_DATA_FILE" "$RAVI_TRIGGER_EVENT_FILE" "$RAVI_TRIGGER_EVENTS_FILE" "$RAVI_ROW_FILE" "$RAVI_ROWS_FILE"
		cat "$@"; printf '%s\n' "$@" >&2`), `{"n":12345678901234567890}`)
	req.Scope.Row, req.Scope.Rows = expr.Raw(`{"id":"r1"}`), expr.Raw(`[]`)
	result := newRunner(t).Run(t.Context(), req)
	equal(t, string(result.Output.Text), `{"n":12345678901234567890}
{"trigger":{"id":"0a1b2c3d","name":"New order","topic":"shop.*"},"event":{"topic":"shop.paid","data":{"n":12345678901234567890}}}
[{"topic":"shop.paid","data":{"n":12345678901234567890}}]
{"id":"r1"}
[]
`)
	for path := range strings.Lines(string(result.Logs.Stderr)) {
		if _, err := os.Stat(strings.TrimSpace(path)); !errors.Is(err, os.ErrNotExist) {
			t.Errorf("%s is still there", path)
		}
	}
}

func TestWorkingDirectoriesAreDistinctAndLast(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	routines := []string{`a["x"]`, `a["X"]`, `a["../../x"]`, `a["` + strings.Repeat("é/", 400) + `"]`, "a-x", ""}
	for _, want := range []string{"1", "2"} {
		r := open(t, configFor(dir))
		for _, routine := range routines {
			req := sh("echo >>visits; grep -c '' visits")
			req.Job.Routine = routine
			equal(t, stdout(t, r, req), want)
		}
		must(t, r.Close())
	}
	made, err := filepath.Glob(filepath.Join(dir, "work", "*", "visits"))
	must(t, err)
	equal(t, len(made), len(routines))
}

func TestShippedFiles(t *testing.T) {
	t.Parallel()
	contents := map[string]string{
		"ops/plain.sh": `cat "$RAVI_FILES/data/note.txt"; echo "$1"`, "ops/data/note.txt": "note ", "cat": "#!/bin/cat\n",
		"windows.sh": "#!/bin/sh\r\ntrue\r\n", "alien": "#!/no/such/interpreter\n",
	}
	var reads atomic.Int64
	var broken atomic.Bool
	c := configFor(t.TempDir())
	c.Blob = func(_ context.Context, hash string) ([]byte, error) {
		if broken.Load() && hash == "cat" {
			return nil, errors.New("the store is busy")
		}
		reads.Add(1)
		return []byte(contents[hash]), nil
	}
	r := open(t, c)
	shipment := schema.Shipment{Dir: "ops"}
	for _, path := range slices.Sorted(maps.Keys(contents)) {
		shipment.Files = append(shipment.Files, schema.File{Path: path, Hash: path})
	}
	ship := func(s schema.Shell) Request {
		req := shell(s)
		req.Shipped = shipment
		return req
	}
	broken.Store(true)
	expect(t, r.Run(t.Context(), ship(schema.Shell{Script: "cat"})), retryable, "cat: the store is busy")
	broken.Store(false)
	reads.Store(0)
	var steps sync.WaitGroup
	for range 8 {
		steps.Go(func() {
			equal(t, stdout(t, r, ship(schema.Shell{Script: "ops/plain.sh", Args: texts("a b")})), "note a b")
		})
	}
	steps.Wait()
	equal(t, reads.Load(), int64(len(contents)))
	equal(t, stdout(t, r, ship(schema.Shell{Script: "cat"})), "#!/bin/cat")
	expect(t, r.Run(t.Context(), ship(schema.Shell{Script: "windows.sh"})), failed, "CRLF")
	expect(t, r.Run(t.Context(), ship(schema.Shell{Script: "alien"})), failed, "interpreter")
	expect(t, r.Run(t.Context(), ship(schema.Shell{Script: "other"})), failed, "not shipped")

	plain := filepath.Join(stdout(t, r, ship(schema.Shell{Command: `echo "$RAVI_FILES"`})), "plain.sh")
	held, err := r.shipments.acquire(t.Context(), shipment.Files)
	must(t, err)
	r.shipments.removeUnused(time.Now().Add(time.Second))
	info, err := os.Stat(plain)
	must(t, err)
	equal(t, info.Mode()&0o222, 0)
	r.shipments.release(held)
	r.shipments.removeUnused(time.Now().Add(time.Second))
	_, err = os.Stat(plain)
	equal(t, errors.Is(err, os.ErrNotExist), true)

	shipment.Files = []schema.File{{Path: "../out"}}
	expect(t, r.Run(t.Context(), ship(schema.Shell{Command: "true"})), retryable, "leaves the project")
}

func TestVerifyGetsTheStepsEnvironmentAndDoesNotRunIt(t *testing.T) {
	t.Parallel()
	r := newRunner(t)
	for want, step := range map[string]schema.Step{
		"done key-1 own": {Shell: &schema.Shell{Command: "exit 1", Env: schema.Exprs{"OWN": text("own")}, Stdin: text("unread")}},
		"done key-1":     {HTTP: &schema.HTTP{URL: text("unused"), Method: "POST"}},
		"done key-1 ops": {Prompt: &schema.Prompt{Message: text("hi"), Session: text("ops")}},
	} {
		step.Verify = "cat; echo done $RAVI_IDEMPOTENCY_KEY $OWN $RAVI_SESSION"
		req := request(step)
		req.Verify, req.Unread = true, true
		equal(t, stdout(t, r, req), want)
	}
}

func TestFloodOfOutputCostsBoundedMemory(t *testing.T) {
	r := newRunner(t, "RAVI_SECRET_A=some-secret")
	for unread, most := range map[bool]uint64{true: 8 << 20, false: 8 * MaxOutput} {
		req := sh("echo first; dd if=/dev/zero bs=1048576 count=256 2>/dev/null; echo last")
		req.Unread = unread
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		result := r.Run(t.Context(), req)
		runtime.ReadMemStats(&after)
		if used := after.TotalAlloc - before.TotalAlloc; used > most {
			t.Errorf("unread %t: allocated %d bytes", unread, used)
		}
		equal(t, result.Output.TooLarge, !unread)
		equal(t, strings.ReplaceAll(string(result.Logs.Stdout), "\x00", ""), "first\n\n[268304395 bytes left out]\nlast\n")
	}
}

func TestProgressShowsLogsAndHoldsBackHalfASecret(t *testing.T) {
	t.Parallel()
	flag := filepath.Join(t.TempDir(), "seen")
	req := sh("printf 'working\\nswordfi'; until [ -e " + flag + " ]; do sleep 0.02; done; echo sh-42")
	req.Progress = func(p Progress) {
		if !strings.HasSuffix(string(p.Logs.Stdout), "]\n") {
			equal(t, string(p.Logs.Stdout), "working\n")
		}
		must(t, os.WriteFile(flag, nil, 0o600))
	}
	equal(t, stdout(t, newRunner(t, "RAVI_SECRET_A=swordfish-42"), req), "working\n[secret A]")
}
