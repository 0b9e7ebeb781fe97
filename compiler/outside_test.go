package compiler_test

import (
	"strings"
	"testing"

	"ravi/compiler"
)

// Each step is only compiled, never run.
func TestOutsideTextStaysText(t *testing.T) {
	const code, program, option, stdin, host = "runs as code", "choose the program", "as an option", "be the stdin", "scheme, host or port"
	for _, c := range []struct{ attributes, want string }{
		{`command = "echo ${data.x}"`, "read it as code"},
		{`command = "true"; verify = "test ${data.x}"`, "read it as code"},
		{`argv = [data.x]`, program},
		{`argv = ["bin/${data.x}"]`, program},
		{`argv = ["env", "A=1", data.x]`, program},
		{`argv = ["timeout", "5", data.x]`, program},
		{`argv = ["sh", "-c", "echo ${data.x}"]`, code},
		{`argv = ["/bin/bash", "-lc", data.x]`, code},
		{`argv = ["bash", "-euo", "pipefail", "-c", data.x]`, code},
		{`argv = ["sh", "-c", "--", data.x]`, code},
		{`argv = ["sh", "--", data.x]`, code},
		{`argv = ["sh", data.x]`, code},
		{`argv = ["sudo", "-u", "app", "env", "A=${data.a}", "python3.12", "-Ic", data.x]`, code},
		{`argv = ["python", "-c${data.x}"]`, code},
		{`argv = ["python", "-m", data.x]`, code},
		{`argv = ["node", "--eval=${data.x}"]`, code},
		{`argv = ["node", "-e", data.x]`, code},
		{`argv = ["perl", "-ne", data.x]`, code},
		{`argv = ["ruby", "-e", "a", "-e", data.x]`, code},
		{`argv = ["ruby", "-e", "a", "-e${data.x}"]`, option},
		{`argv = ["awk", "{ print ${data.x} }"]`, code},
		{`argv = ["env", "-S", "echo ${data.x}"]`, code},
		{`argv = ["flock", "lock", "-c", data.x]`, code},
		{`argv = ["ssh", "host", "echo", data.x]`, code},
		{`argv = ["docker", "exec", "app", "sh", "-c", data.x]`, code},
		{`argv = ["docker", "run", "--entrypoint", "sh", "-i", "image", "bash", "-c", data.x]`, code},
		{`argv = ["perl", "-e", "print @ARGV", data.x]`, option},
		{`argv = ["bash"]; stdin = data.x`, stdin},
		{`argv = ["sh", "-s", "a"]; stdin = data.x`, stdin},
		{`argv = ["env", "python3", "-"]; stdin = "print(${data.x})"`, stdin},
		{`command = "A=1 node > out"; stdin = data.x`, stdin},
		{`url = data.x`, host},
		{`url = "https://example.com${data.x}"`, host},
		{`url = "https://example.com:${data.x}/"`, host},
		{`url = "https://${data.x}@example.com/"`, host},
		{`url = "https:///${data.x}"`, host},
		{`url = "${secret.S}://${data.x}/"`, host},
		{`url = "${secret.URL}${data.x}"`, host},
		{`url = "https://example.com%{if data.a}/%{endif}${data.x}"`, host},

		{`argv = ["sh", "-c", "echo \"$1\"", "sh", data.x]; stdin = data.x`, ""},
		{`argv = ["python3", "-c", "import sys", data.x]; stdin = data.x`, ""},
		{`argv = ["python3", "-u", "job.py", "-c", data.x]; stdin = data.x`, ""},
		{`argv = ["python3", "-m", "json.tool"]; stdin = data.x`, ""},
		{`argv = ["node", "-e", "1", "--", data.x]`, ""},
		{`argv = ["perl", "-e", "1", "id=${data.x}"]`, ""},
		{`argv = ["awk", "-v", "a=${data.x}", "{ print a }"]; stdin = data.x`, ""},
		{`argv = ["env", "A=${data.x}", "grep", "-c", data.x]`, ""},
		{`argv = ["echo", "python", data.x]`, ""},
		{`argv = ["sh"]; stdin = "login ${secret.TOKEN}"`, ""},
		{`command = "cat | sh -c 'wc -l'"; stdin = data.x; env = { A = data.x }`, ""},
		{`url = secret.URL`, ""},
		{`url = "${trimsuffix(secret.URL, "/")}/a/${data.x}"`, ""},
		{`url = "https://example.com?q=${data.x}"`, ""},
		{`url = data.a ? "https://a.example/${data.x}" : "https://b.example"`, ""},
	} {
		kind := "shell"
		if strings.HasPrefix(c.attributes, "url") {
			kind = "http"
		}
		project, findings := compiler.Compile(oneFile(inTrigger(kind+" \"s\" {\n"+strings.ReplaceAll(c.attributes, "; ", "\n")+"\n}")), compiler.Options{})
		if c.want == "" && len(findings) > 0 || c.want != "" && (len(findings) != 1 || !strings.Contains(findings[0].Message, c.want)) {
			t.Errorf("%s: want %q, got:\n%s", c.attributes, c.want, describe(project, findings))
		}
	}
}
