package faults

import (
	"encoding/base64"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"ravi/runtime/api"
	"ravi/runtime/store"
)

func TestSecretsReachTheirStepsAndNothingElse(t *testing.T) {
	t.Parallel()
	const fromEnv, fromFile = "env/Zq81 kfA+0vXw", "file-7Hn3pQ55uLm"
	echoing, hangingUp := newDestination(t, reply{status: 401, body: "bad token " + fromFile}), newDestination(t, reply{})
	s := draftSite(t, items+routine(
		trigger("prints",
			shell("print", `echo "$A" > ~/got; echo "$A"; cat`, "env = { A = secret.A }", "stdin = secret.B"),
			block("insert", "keep", "base = base.items", "values = { title = step.print.stdout }"),
			block("publish", "tell", `topic = "test.told"`, "data = { text = step.print.stdout }"),
			shell("fail", `echo "cannot use $A" >&2; exit 1`, "env = { A = secret.A }")),
		trigger("refused", request("post", echoing.URL, `headers = { Authorization = "Bearer ${secret.B}" }`, "form = { a = secret.A }")),
		trigger("lost", request("post", hangingUp.URL, "query = { token = secret.A }", "body = { b = secret.B }"))))
	secrets := t.TempDir()
	must(t, os.WriteFile(filepath.Join(secrets, "B"), []byte(fromFile+"\n"), 0o600))
	s.Env = append(s.Env, "RAVI_SECRET_A="+fromEnv)

	places := map[string]string{"plan": s.Run("plan", "--json", "--out", s.notePath("plan")), "apply": s.Run("apply")}
	runner := s.Serve("--secrets-dir", secrets)
	for name, state := range map[string]store.RunState{"prints": store.Failed, "refused": store.Failed, "lost": store.Unknown} {
		s.emit(name, "{}")
		s.awaitRuns(name, state)
	}
	awaitTrue(t, "the alerts", func() bool { return len(s.note("alert-texts")) == 3 })
	s.wantNote("got", fromEnv)
	wantEqual(t, "the header", echoing.calls()[0].header.Get("Authorization"), "Bearer "+fromFile)

	for _, run := range ask[api.List[api.Run]](s, "runs", "list").Items {
		places[run.ID] = s.Run("runs", "show", run.ID, "--json") + s.Run("runs", "logs", run.ID)
	}
	places["status"], places["rows"] = s.JSON("status").Raw(), s.Run("bases", "rows", "query", "items", "--json")
	places["alerts and the saved plan"] = strings.Join(append(s.note("alert-texts"), s.note("plan")...), "\n")
	// A clean stop would fold the write-ahead log away.
	runner.Kill()
	places["the runner's log"] = runner.Log()
	s.eachStateFile(func(path string, _ int64) {
		content, err := os.ReadFile(path)
		must(t, err)
		places[path] = string(content)
	})
	wantText(t, places[filepath.Join(s.State, store.FileName)]+places[filepath.Join(s.State, store.FileName+"-wal")], "cannot use")

	for _, secret := range []string{fromEnv, fromFile} {
		for _, form := range []string{secret, url.QueryEscape(secret), url.PathEscape(secret), base64.StdEncoding.EncodeToString([]byte(secret))[:16]} {
			for place, content := range places {
				if strings.Contains(content, form) {
					t.Errorf("%s holds %q", place, form)
				}
			}
		}
	}
}
