package plan

import (
	"ravi/schema"
	"ravi/schema/expr"
)

func (d *differ) compareWebhooks() {
	block[schema.Webhook]{
		kind:    always[schema.Webhook](KindWebhook),
		address: func(hook *schema.Webhook) string { return "webhook." + hook.Name },
		flatten: func(hook schema.Webhook) attributes {
			return attributes{{"topic", expr.Quote(hook.Topic)}, {"verify", expr.Quote(string(hook.Verify))}, {"secret", "secret." + hook.Secret}}
		},
		explain: func(c *Change, old, hook *schema.Webhook) bool {
			if hook == nil {
				c.note(NoteReach, Caution, "Closes `POST %s`: what is still sent there is refused.", schema.WebhookPath(d.old.Project, old.Name))
				return true
			}
			c.note(NoteReach, Caution, "Whoever holds `secret.%s` can send events on `%s`, through `POST %s`.",
				hook.Secret, hook.Topic, schema.WebhookPath(d.current.Project, hook.Name))
			return true
		},
	}.compareAll(d, d.old.Webhooks, d.current.Webhooks)
}
