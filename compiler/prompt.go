package compiler

import (
	"fmt"
	"strings"

	"ravi/compiler/lower"
	"ravi/schema"
	"ravi/schema/catalog"
	"ravi/schema/expr"
	"ravi/schema/subject"
)

func (r *stepReader) prompt() *schema.Prompt {
	prompt := &schema.Prompt{
		Agent: r.reference("agent", "agent"), Isolated: r.flag("isolated", false), ReplyTo: r.replyTo(),
		Message: r.daemonText("message", expr.InMessage, expr.EscapeJSON), Session: r.daemonText("session", expr.InSession, expr.EscapeToken),
	}
	if !r.isSet("message") {
		prompt.Message, prompt.FromCatalog = r.catalogMessage(), true
	} else if text, literal := lower.LiteralText(prompt.Message); literal && strings.TrimSpace(text) == "" {
		r.refuse("message", "message is empty", "Give it a value.")
	}
	if text, literal := lower.LiteralText(prompt.Session); literal && subject.CheckToken(text) != nil {
		r.Report(r.at("session"), *badSession(text))
	}
	if prompt.Isolated && r.isSet("session") {
		r.refuse("isolated", "isolated cannot be set together with session", "Keep one of them.")
	}
	agent := r.agents[prompt.Agent]
	r.current.remote = !r.isSet("agent") || agent != nil && !agent.IsLocal()
	if agent != nil && !r.current.remote && r.isSet("reply_to") {
		r.refuse("reply_to", fmt.Sprintf("agent %q is a local program, and only the Ravi daemon replies to a chat", agent.Name),
			fmt.Sprintf("Send step.%s.reply in a later step.", r.current.label))
	}
	return prompt
}

// daemonText returns text that may hold the daemon's placeholders.
func (r *stepReader) daemonText(name, manner, escape string) *expr.Expr {
	e := r.textual(name)
	if e == nil {
		return nil
	}
	e = rewriteText(e, func(text string) *expr.Expr { return expr.ParseTemplate(text, manner) }, escapeAs(escape))
	for node := range e.Nodes() {
		if node.Op == expr.OpPlaceholder && r.job.Kind != schema.Trigger {
			r.refuse(name, "{{...}} reads an event, and only a trigger has one", "Use ${...} for a row, a step's result or an alert.")
			break
		}
	}
	return e
}

func (r *stepReader) catalogMessage() *expr.Expr {
	if r.job.Topic == "" && r.job.Kind == schema.Trigger && r.parent.isSet("topic") {
		return nil
	}
	if r.job.Topic != "" {
		if topic, _ := catalog.Lookup(r.job.Topic, r.manifest.Topics); topic.Template != "" {
			return expr.ParseTemplate(topic.Template, expr.InMessage)
		}
	}
	r.fail(r.place.Header, "this prompt needs a message", "Add one. It can be left out only in a trigger whose topic has a template.")
	return nil
}

func (r *stepReader) replyTo() schema.Chat {
	before := r.problems
	members := r.object("reply_to")
	if _, known := r.value("reply_to"); !known || r.problems > before {
		return schema.Chat{}
	}
	texts := map[string]string{}
	for key, member := range members {
		texts[key], _ = lower.AsText(member)
	}
	chat := schema.Chat{Channel: texts["channel"], AccountID: texts["account_id"], ChatID: texts["chat_id"], ThreadID: texts["thread_id"]}
	if chat.Channel == "" || chat.AccountID == "" || chat.ChatID == "" {
		r.refuse("reply_to", "reply_to needs channel, account_id and chat_id, as text", "")
	}
	return chat
}
