package lsp

import (
	"path/filepath"
	"strings"
	"testing"

	"ravi/compiler"
)

// TestFixesOfAwkwardText gives, for each text, the first fix that passes its trial.
func TestFixesOfAwkwardText(t *testing.T) {
	const (
		project = "project \"p\" {\n  owner    = \"ops\"\n  on_error = \"notify-session:ops\"\n}\n"
		base    = "base \"b\" {\n  field \"title\" { type = \"text\" }\n}\n"
		step    = "    http \"h\" { url = \"https://example.com/\" }\n"
		cron    = "routine \"r\" {\n  cron \"drain\" {\n    every = \"1h\"\n" + step + "  }\n"
		reply   = "routine \"r\" {\n  trigger \"t\" {\n    topic = \"ravi.inbound.reply\"\n"
	)
	for name, c := range map[string]struct{ text, rule, want string }{
		"an empty project block": {"project \"p\" {}\n" + cron + "}\n", "missing-on-error",
			"project \"p\" {\n  on_error = \"notify-session:main\"\n}\n"},
		"a project block of one line": {"project \"p\" { owner = \"ana\" }\n" + cron + "}\n", "missing-on-error",
			"{\n  owner    = \"ana\"\n  on_error = \"notify-session:ana\"\n}\n"},
		"an owner that is no session, and a comment": {"project \"p\" {\n owner=\"Ana ${\"&\"} Bo\" # both\n}\n" + cron + "}\n", "missing-on-error",
			" # both\n  on_error = \"notify-session:main\"\n}\n"},
		"an empty on_error": {"project \"p\" {\n  on_error = []\n}\n" + cron + "}\n", "missing-on-error",
			"{\n  on_error = \"notify-session:main\"\n}\n"},
		"a taken label, and the trigger's own on_error": {
			"project \"p\" {}\n" + base + cron + "  trigger \"t\" {\n    base     = base.b\n    on_error = \"notify-session:x\"\n" + step + "  } # t\n}\n", "missing-sweep",
			"  } # t\n\n  sweep \"drain_2\" {\n    covers   = [trigger.t]\n    every    = \"15m\"\n    on_error = \"notify-session:x\"\n  }\n}\n"},
		"a label that is no identifier, under for_each": {
			project + base + "routine \"r\" {\n  for_each = [\"a\", \"b\"]\n  trigger \"1st\" {\n    base = base.b\n" + step + "  }\n}\n", "missing-sweep",
			`covers = [trigger["1st"]]`},
		"a field in the daemon's filter": {project + reply + "    filter = \"data.sendrId == 'a'\"\n" + step + "  }\n}\n", "absent-field",
			`"data.senderId == 'a'"`},
		"a field in the daemon's template": {project + reply + "    prompt \"p\" {\n      session = \"s\"\n      message = <<-E\n        Olá {{data.txt}}\n      E\n    }\n  }\n}\n", "absent-field",
			"Olá {{data.text}}"},
		"an attribute": {project + strings.Replace(cron, "every", "evry", 1) + "}\n", "compile", `every = "1h"`},
	} {
		t.Run(name, func(t *testing.T) {
			config, dir := Config{Options: func(string) (compiler.Options, error) { return compiler.Options{}, nil }}, t.TempDir()
			path := filepath.Join(dir, "main.hcl")
			open := buffers{path: newFile(path, c.text)}
			p := config.load(dir, open, nil)
			for _, finding := range p.findings {
				if finding.Rule != c.rule {
					continue
				}
				for _, fix := range p.view(open).fixesFor(c.rule, p.placeOf(finding)) {
					if text := fix.applied(); cures(p, config.load(dir, buffers{path: newFile(path, text)}, p), finding) {
						if !strings.Contains(text, c.want) {
							t.Errorf("got\n%s\nwith no\n%s", text, c.want)
						}
						return
					}
				}
			}
			t.Errorf("no fix for %s in %v", c.rule, p.findings)
		})
	}
}
