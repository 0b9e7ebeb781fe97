package lint_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"ravi/compiler/lint"
	"ravi/compiler/source"
)

// ruleCase is a project and what one rule should say of it.
type ruleCase struct {
	text string
	// at is the text that the one finding points at; empty for no finding.
	at string
	// says is a part of the finding's level, message or fix.
	says string
}

const moreDeclarations = `
base "tickets" {
  field "ref" {
    type   = "text"
    unique = true
  }
  field "state" { type = "text" }
  field "team" { type = "text" }
  field "tries" { type = "number" }
  field "done" { type = "checkbox" }
  field "extra" { type = "json" }
}
topic "shop.*" {
  field "kind" { type = "string" }
  field "n" { type = "number" }
  field "items" { type = "array" }
  field "meta" { type = "object" }
  field "customer.name" {
    type        = "string"
    third_party = true
  }
}
`

// check runs cases over the preamble, the declarations above and some scripts.
func check(t *testing.T, rule string, cases ...ruleCase) {
	t.Helper()
	for i, c := range cases {
		t.Run(fmt.Sprint(i), func(t *testing.T) {
			t.Log(c.text)
			in := compile(t, c.text, "more.hcl", moreDeclarations,
				"react.sh", "#!/bin/sh\nset -e\nravi react send \"$1\" ok\n",
				"event.py", "#!/usr/bin/env python3\nimport os\nprint(open(os.environ['RAVI_TRIGGER_DATA_FILE']).read() | 1)\n",
				"token.sh", "#!/bin/sh\n\nlogin "+slackToken+"\n")
			findings := slices.DeleteFunc(lint.Run(in), func(f source.Finding) bool { return f.Rule != rule })
			if c.at == "" {
				wantRules(t, findings)
				return
			}
			wantRules(t, findings, rule)
			if at := in.Sources.Text(findings[0].Range); at != c.at || !strings.Contains(describe(findings), c.says) {
				t.Errorf("want at %q saying %q; got at %q: %s", c.at, c.says, at, describe(findings))
			}
		})
	}
}

func quiet(text string) ruleCase { return ruleCase{text: text} }

func block(header string, lines ...string) string {
	return header + " {\n" + strings.Join(lines, "\n") + "\n}\n"
}

func routine(lines ...string) string { return block(`routine "r"`, lines...) }

func trigger(name string, lines ...string) string { return block(`trigger "`+name+`"`, lines...) }

func hourly(lines ...string) string {
	return block(`cron "c"`, append([]string{`every = "1h"`}, lines...)...)
}

// on is a routine with one trigger.
func on(topic string, lines ...string) string {
	return routine(trigger("t", append([]string{`topic = "` + topic + `"`}, lines...)...))
}

func shell(lines ...string) string { return block(`shell "s"`, lines...) }

// run is a routine that runs a command, given as it is written in HCL.
func run(command string) string { return routine(hourly(shell(`command = "` + command + `"`))) }

func set(fields string) string { return `update "u" { set = { ` + fields + ` } }` }

const (
	noop     = `shell "s" { command = "true" }`
	reaction = "ravi.inbound.reaction"
	inbox    = "ravi.console.inbox.item"
	mail     = "ravi.inbox.mail.received"
	tickets  = "base = base.tickets"
	// Split, so that no scanner takes it for a real one.
	slackToken = "xoxb" + "-1234567890-abcdefGHIJKL"
)
