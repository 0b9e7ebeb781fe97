package action

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"ravi/schema"
	"ravi/schema/expr"
)

func TestSecretFileIsReadWhenTheStepStarts(t *testing.T) {
	t.Parallel()
	c := configFor(t.TempDir())
	c.SecretsDir = t.TempDir()
	must(t, os.WriteFile(filepath.Join(c.SecretsDir, "OTHER"), []byte("another-secret\n"), 0o600))
	r := open(t, c)
	req := shell(schema.Shell{Command: `echo ${#T} $T another-secret; echo "bad $T" >&2; exit 1`, Env: schema.Exprs{"T": expr.Ref("secret", "TOKEN")}})
	for _, c := range []struct{ content, length string }{{"first-value\n", "11"}, {"\uFEFFsecond-value\r\n", "12"}, {"pin", "3"}} {
		must(t, os.WriteFile(filepath.Join(r.secrets.dir, "TOKEN"), []byte(c.content), 0o600))
		result := r.Run(t.Context(), req)
		equal(t, string(result.Output.Text), c.length+" [secret TOKEN] [secret OTHER]\n")
		equal(t, string(result.Logs.Stdout), string(result.Output.Text))
		equal(t, result.Error, "exit code 1: bad [secret TOKEN]")
	}
	must(t, os.WriteFile(filepath.Join(c.SecretsDir, "TOKEN"), []byte("\n"), 0o600))
	expect(t, r.Run(t.Context(), req), failed, "secret.TOKEN is not set")
}

func TestShortSecretOfAnotherStepLeavesOutputAlone(t *testing.T) {
	t.Parallel()
	equal(t, stdout(t, newRunner(t, "RAVI_SECRET_FLAG=true"), sh(`echo '{"ok":true}'`)), `{"ok":true}`)
}

func TestMaskedOutputIsStillJSON(t *testing.T) {
	t.Parallel()
	req := shell(schema.Shell{Command: "cat", Stdin: text(`{"account":99887766,"note":"for 99887766"}` + "\n[1]\n")})
	result := newRunner(t, "RAVI_SECRET_N=99887766").Run(t.Context(), req)
	equal(t, result.Output.Value(schema.ShellStep).Get("json").String(), `[{"account":"[secret N]","note":"for [secret N]"},[1]]`)
}

func TestResolve(t *testing.T) {
	t.Parallel()
	token := expr.Ref("secret", "TOKEN")
	for want, step := range map[string]schema.Step{
		`{"argv":["echo","7"],"env":{"T":"[secret TOKEN]"},"stdin":{"n":7}}`: {
			Shell: &schema.Shell{Argv: []*expr.Expr{text("echo"), expr.Ref("data", "n")}, Env: schema.Exprs{"T": token}, Stdin: expr.Ref("data")},
		},
		`{"command":"true","env_file":"a.env","dir":"/srv"}`: {Shell: &schema.Shell{Command: "true", EnvFile: "a.env", Dir: "/srv"}},
		`{"url":"[secret TOKEN]","method":"POST","headers":{"A":"Bearer [secret TOKEN]"},"body":{"n":7}}`: {
			HTTP: &schema.HTTP{URL: token, Method: "POST", Headers: schema.Exprs{"A": join(text("Bearer "), token)}, Body: expr.Ref("data")},
		},
		`{"message":"order 7","session":"clerk","agent":"clerk"}`: {
			Prompt: &schema.Prompt{Message: expr.ParseTemplate("order {{data.n}}", expr.InMessage), Agent: "clerk"},
		},
	} {
		req := request(step)
		req.Scope.Data = expr.Raw(`{"n":7}`)
		got, err := Resolve(req)
		must(t, err)
		equal(t, got.String(), want)
	}
	if _, err := Resolve(shell(schema.Shell{Stdin: expr.Ref("row", "x")})); err == nil || !strings.Contains(err.Error(), "stdin: row.x is absent") {
		t.Errorf("got %v", err)
	}
}
