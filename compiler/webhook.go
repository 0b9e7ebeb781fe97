package compiler

import (
	"fmt"

	"ravi/compiler/language"
	"ravi/schema"
	"ravi/schema/expr"
	"ravi/schema/subject"
)

func (r *reader) compileWebhook(name string) schema.Webhook {
	r.has = language.Secret
	hook := schema.Webhook{Name: name, Verify: schema.Verification(r.choice("verify")), Topic: r.filled("topic"), Secret: r.secretName("secret")}
	switch err := subject.CheckEvent(hook.Topic); {
	case hook.Topic != "" && err != nil:
		r.refuse("topic", err.Error(), `Name one subject of your own, such as "github.events".`)
	case r.isSet("topic") || hook.Verify == "":
	case hook.Verify == schema.VerifySlack:
		hook.Topic = schema.InteractionTopic
	default:
		r.fail(r.place.Header, "this webhook has no topic", fmt.Sprintf("Add one, such as: topic = %q", "hooks."+name))
	}
	return hook
}

// secretName returns NAME from an attribute that must be secret.NAME and nothing else.
func (r *reader) secretName(attribute string) string {
	before := r.problems
	e := r.expr(attribute)
	if e != nil && e.Op == expr.OpRef && e.Name == "secret" && len(e.Path) == 1 {
		return e.Path[0]
	}
	if e != nil && r.problems == before {
		// The finding points at the block, so that its excerpt does not print a secret that was written out.
		r.fail(r.place.Header, attribute+" must name one of the runner's secrets", "Write secret.NAME, and give the runner RAVI_SECRET_NAME.")
	}
	return ""
}
