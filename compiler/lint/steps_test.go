package lint_test

import (
	"strings"
	"testing"

	"ravi/compiler/lint"
)

func argv(words string) string { return routine(hourly(shell("argv = [" + words + "]"))) }

func request(lines ...string) string { return routine(hourly(block(`http "h"`, lines...))) }

func TestScriptTrap(t *testing.T) {
	check(t, "script-trap",
		ruleCase{run("cd /tmp && timeout 5 /usr/bin/ravi react send m ok"), "react", ""},
		ruleCase{argv(`"ravi", "media", "send", run.id, "--to=lia"`), "media", "Add --account."},
		ruleCase{argv(`"sh", "-c", "ravi whatsapp dm send lia hi"`), "whatsapp", "Add --account."},
		ruleCase{routine(hourly(shell(`script = "react.sh"`))), `"react.sh"`, "react.sh, line 3"},
		ruleCase{block(`notifier "n"`, shell(`argv = ["ravi", "whatsapp", "dm", "send", "lia", alert.text]`)), "whatsapp", "notifier.n.s"},
		quiet(run("echo ravi react send # ravi react send")),
		quiet(run("ravi media send a.png $FLAGS")),
		quiet(run("ravi whatsapp group send g hi")),
		quiet(run("ravi whatsapp dm send lia hi --account=shop")),
	)
}

func TestShellSyntax(t *testing.T) {
	check(t, "shell-syntax",
		ruleCase{run("echo 'open"), `"echo 'open"`, "closing quote"},
		ruleCase{run("a=(1 2)"), `"a=(1 2)"`, "POSIX"},
		ruleCase{run("echo é $${1} ${2}"), "${2}", "Write $${2}."},
		ruleCase{argv(`"sh", "-c", "echo ${1}", "sh", run.id`), "${1}", ""},
		ruleCase{routine(hourly(shell(`command = "true"`, `verify = "if true"`))), `"if true"`, ""},
		quiet(run(`echo $1 $${HOME:-/} $(( 1 + 2 )) ${1 + 2}`)),
		quiet(argv(`"bash", "-c", "a=(1 2); cat <<< x"`)),
		quiet(argv(`"echo", "it's ${1}"`)),
		quiet(routine(hourly(shell("command = <<-EOT\n  cat <<END\n  it's\n  END\nEOT")))),
	)
}

func TestEndlessNestingIsRefused(t *testing.T) {
	deep := strings.Repeat("( ", 1<<20)
	findings := lint.Run(compile(t, run(deep)))
	if wantRules(t, findings, "shell-syntax"); !strings.Contains(findings[0].Message, "128 KiB") {
		t.Error(findings[0].Message)
	}
}

func TestMaskedFailure(t *testing.T) {
	const slack = `url = "https://slack.com/api/chat.postMessage"`
	check(t, "masked-failure",
		ruleCase{run("sudo -u pg pg_dump db | gzip > a"), "pg_dump", ""},
		ruleCase{run("cat a | gpg -e | tee b"), "gpg", ""},
		ruleCase{run("n=$(curl -f https://example.com | wc -l)"), "curl", ""},
		ruleCase{request(slack), `"https://slack.com/api/chat.postMessage"`, "success = result.json.ok"},
		ruleCase{run("curl -f https://slack.com/api/auth.test"), "curl", "Slack"},
		quiet(run("curl -f https://slack.com/api/auth.test | jq -e .ok")),
		quiet(request(slack, "success = result.json.ok")),
		quiet(request(`url = "https://example.com/slack.com/api/x"`)),
		quiet(run("echo hi | sort | mail ops")),
		quiet(run("pg_dump db > a || echo 'a | b'")),
		quiet(run("if systemctl status x | head -1; then true; fi")),
		quiet(run("curl https://example.com | grep -q up")),
		quiet(run("set -o pipefail; pg_dump db | gzip")),
		quiet(argv(`"bash", "-o", "pipefail", "-c", "pg_dump db | gzip"`)),
		quiet(routine(hourly(shell(`script = "event.py"`)))),
	)
}

func TestRelativePath(t *testing.T) {
	shipping := func(command string) string {
		return routine(`files = ["*.py"]`, hourly(shell(`command = "`+command+`"`)))
	}
	check(t, "relative-path",
		ruleCase{run("./sync.sh"), "./sync.sh", `script = "sync.sh"`},
		ruleCase{argv(`"bun", "run", "scripts/x.ts"`), "scripts/x.ts", "does not ship"},
		ruleCase{shipping("python3 $RAVI_FILES/other.py"), "$RAVI_FILES/other.py", "does not ship"},
		ruleCase{shipping("python3 -u event.py"), "event.py", "not the working directory"},
		quiet(shipping(`python3 \"$RAVI_FILES/event.py\" out/x.py`)),
		quiet(run("cd /srv/app && ./sync.sh")),
		quiet(run("curl -o i.sh https://example.com && sh i.sh")),
		quiet(run("~/bin/x; $HOME/x.sh; python3 -m pkg a.py; cp a/b.sh c")),
		quiet(routine(hourly(shell(`command = "./x"`, `dir = "/srv"`)))),
	)
}

func TestOutsideReach(t *testing.T) {
	within := func(reach string, steps ...string) string { return routine("reach = { "+reach+" }", hourly(steps...)) }
	get := block(`http "h"`, `url = "https://API.example.com:8443/${run.id}"`, `headers = { A = secret.KEY }`)
	check(t, "outside-reach",
		ruleCase{within(`secrets = []`, get), "KEY", "secrets"},
		ruleCase{within(`hosts = ["example.com"]`, shell(`command = "curl https://example.org/a"`)), "example.org", "hosts"},
		ruleCase{within(`programs = ["date"]`, shell(`command = "echo $(date) $(id)"`)), "id", "programs"},
		ruleCase{within(`programs = ["date"]`, shell(`argv = ["/tmp/date"]`)), "/tmp/date", ""},
		ruleCase{within(`programs = []`, shell(`script = "event.py"`)), "event.py", ""},
		ruleCase{within(`topics = ["shop.paid"]`, publish("shop.${run.id}", "{}")), `"shop.${run.id}"`, `"shop.*"`},
		ruleCase{within(`sessions = ["ops"]`, `prompt "p" { message = "Go" }`), `prompt "p"`, `"main"`},
		ruleCase{within(`bases = ["posts"]`, tickets, set("done = true")), "tickets", "bases"},
		quiet(within(`hosts = ["*.example.com"], secrets = ["KEY"], programs = []`, get)),
		quiet(within(`programs = ["date"]`, shell(`command = "f() { /bin/date; }; cd /; f; [ -d a ]"`))),
		quiet(within(`programs = ["./event.py"]`, shell(`script = "event.py"`))),
		quiet(within(`topics = ["shop.>"]`, publish("shop.${run.id}", "{}"))),
		quiet(within(`sessions = ["run-*"]`, block(`prompt "p"`, `message = "Go"`, `session = "run-${run.id}"`))),
	)
}

func TestLiteralSecret(t *testing.T) {
	const url = `url = "https://example.com"`
	env := func(pairs string) string { return routine(hourly(shell(`command = "true"`, "env = { "+pairs+" }"))) }
	check(t, "literal-secret",
		ruleCase{request(url, `headers = { Authorization = "Bearer `+slackToken+`" }`), slackToken, "A Slack token"},
		ruleCase{request(url, `headers = { Authorization = "Basic dXNlcjpodW50ZXIy" }`), "dXNlcjpodW50ZXIy", ""},
		ruleCase{request(`url = "https://example.com/?api_key=a1b2c3d4e5"`), "a1b2c3d4e5", "api_key"},
		ruleCase{request(url, `body = { user = run.id, password = "hunter2" }`), "hunter2", ""},
		ruleCase{run("psql postgres://app:hunter2@db/shop"), "hunter2", "URL's password"},
		ruleCase{run("PGPASSWORD='hunter2' psql"), "hunter2", ""},
		ruleCase{run("curl -u app:hunter2 https://example.com"), "hunter2", ""},
		ruleCase{argv(`"login", "--password", "hunter2"`), "hunter2", ""},
		ruleCase{routine(hourly(shell(`script = "token.sh"`))), `"token.sh"`, "token.sh, line 3"},
		ruleCase{"\n# was " + slackToken + "\n", slackToken, "main.hcl:2,7-35"},
		ruleCase{block(`agent "a"`, `argv = ["llm"]`, `env = { API_KEY = "a1b2c3d4e5" }`), "a1b2c3d4e5", ""},
		quiet(request(`url = "https://app:${secret.P}@example.com/a@b"`, `headers = { Authorization = "Bearer ${secret.T}" }`)),
		quiet(request(url, `query = { page_token = "a1b2c3d4e5", max_tokens = "100000000" }`)),
		quiet(env(`PASSWORD_FILE = "/run/p", DB_PASSWORD = "", TOKEN = "/run/token1", SECRET = "name-of-it"`)),
		quiet(run(`PGPASSWORD=$(cat /run/p) psql --password shop; login --token \"$T\" --password-stdin; ssh://git@host:22/x`)),
		quiet(run("echo sk-learn-is-a-library-of-2024 0123456789abcdef0123456789abcdef01234567 xoxb-your-token-goes-here-1")),
	)
}

func TestNoFindingRepeatsASecret(t *testing.T) {
	text := routine(`reach = { programs = [] }`, `waive = { literal-secret = "Revoked." }`, hourly(shell(`command = "./`+slackToken+`"`)))
	findings := lint.Run(compile(t, text))
	if got := describe(findings); len(findings) != 2 || strings.Contains(got, slackToken) {
		t.Errorf("got:\n%s", got)
	}
}
