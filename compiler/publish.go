package compiler

import (
	"ravi/schema"
	"ravi/schema/expr"
	"ravi/schema/subject"
)

func (r *stepReader) publish() *schema.Publish {
	publish := &schema.Publish{Topic: r.textual("topic"), Data: r.expr("data")}
	if publish.Topic == nil {
		return publish
	}
	shape := outline(publish.Topic)
	if err := subject.CheckSubject(shape); err != nil {
		r.refuse("topic", err.Error(), "")
	} else if subject.IsSession(shape) {
		r.refuse("topic", "a step cannot publish on ravi.session.*", "Use a prompt step.")
	}
	publish.Topic = rewriteText(publish.Topic, expr.TextLiteral, escapeAs(expr.EscapeToken))
	return publish
}
