package reach_test

import (
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"ravi/compiler"
	"ravi/compiler/reach"
	"ravi/schema"
)

const everything = `
project "p" {}
base "log" {
  field "text" { type = "text" }
}
agent "local" {
  argv = ["llm", "--quiet"]
  env  = { KEY = secret.MODEL }
}
agent "Support" {}
routine "r" {
  cron "c" {
    every = "1h"
    shell "a" {
      command = "f() { sudo -u pg pg_dump; }; f > $(date +%F); sh -c 'curl -d https://text.example https://Up.example/x'"
      verify  = "test -f x && $RAVI_FILES/check.sh"
    }
    shell "b" { script = "run.sh" }
    http "c" { url = "https://app:${secret.PASS}@api.example:8443/${run.id}" }
    http "d" { url = secret.HOOK }
    prompt "e" {
      agent   = agent.local
      message = "Go"
    }
    prompt "f" {
      agent   = agent.Support
      message = "Go"
    }
    prompt "g" {
      session = "run-${run.id}"
      message = "Go"
    }
    publish "h" { topic = "done.run-${run.id}" }
    insert "i" {
      base   = base.log
      values = { text = "x" }
    }
  }
}`

func TestOf(t *testing.T) {
	files := fstest.MapFS{"jobs/main.hcl": {Data: []byte(everything)}, "jobs/run.sh": {Data: []byte("true\n")}}
	project, findings := compiler.Compile(files, compiler.Options{})
	if len(findings) > 0 {
		t.Fatal(findings)
	}
	want := schema.Reach{
		Hosts:    []string{"api.example:8443", "up.example"},
		Programs: []string{"check.sh", "curl", "date", "llm", "pg_dump", "run.sh", "sh", "sudo"},
		Secrets:  []string{"HOOK", "MODEL", "PASS"},
		Topics:   []string{"done.*"},
		Sessions: []string{"run-*", "support"},
		Bases:    []string{"log"},
	}
	if diff := cmp.Diff(want, reach.Of(project.Manifest, project.Manifest.Job("r.c"))); diff != "" {
		t.Error(diff)
	}
}
