package compiler_test

import (
	"strings"
	"testing"
	"testing/fstest"

	"ravi/compiler"
	"ravi/schema"
)

func webhookProject(attributes string) fstest.MapFS {
	return fstest.MapFS{"main.hcl": {Data: []byte("project \"p\" {}\nwebhook \"in\" {\n" + strings.ReplaceAll(attributes, ";", "\n") + "\n}\n")}}
}

func TestASlackWebhookDefaultsToTheCatalogsTopic(t *testing.T) {
	got := mustCompile(t, webhookProject(`verify = "Slack"; secret = secret.S`), compiler.Options{}).Manifest.Webhook("in")
	if want := (schema.Webhook{Name: "in", Topic: "ravi.inbound.interaction", Verify: "slack", Secret: "S"}); *got != want {
		t.Errorf("got %+v", got)
	}
}

func TestABadWebhookHasOneFinding(t *testing.T) {
	for attributes, want := range map[string]string{
		`verify = "github"; secret = secret.S`:                           "has no topic",
		`verify = "gitlab"; secret = secret.S; topic = "a"`:              `cannot be "gitlab"`,
		`secret = secret.S; topic = "a"`:                                 "verify",
		`verify = "slack"`:                                               "secret",
		`verify = "slack"; secret = null`:                                "secret",
		`verify = "slack"; secret = "hunter2"`:                           "must name one of the runner's secrets",
		`verify = "slack"; secret = "x${secret.S}"`:                      "must name one of the runner's secrets",
		`verify = "bearer"; secret = secret.S; topic = "a.*"`:            "has a wildcard",
		`verify = "bearer"; secret = secret.S; topic = "ravi.session.x"`: "not for events",
	} {
		_, findings := compiler.Compile(webhookProject(attributes), compiler.Options{})
		if len(findings) != 1 || !strings.Contains(findings[0].Message, want) {
			t.Errorf("%s: want %q, got %+v", attributes, want, findings)
		}
	}
}

// Its job x would share the address webhook.x with a webhook.
func TestARoutineCannotBeCalledWebhook(t *testing.T) {
	files := fstest.MapFS{"main.hcl": {Data: []byte("project \"p\" {}\nroutine \"webhook\" {}\n")}}
	_, findings := compiler.Compile(files, compiler.Options{})
	if len(findings) != 1 || !strings.Contains(findings[0].Message, `a routine cannot be called "webhook"`) {
		t.Errorf("got %v, want the label refused", findings)
	}
}
