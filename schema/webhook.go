package schema

// InteractionTopic carries Slack's clicks, from the Ravi daemon or from a webhook.
const InteractionTopic = "ravi.inbound.interaction"

// Verification says how a webhook knows its sender.
type Verification string

// The values of verify.
const (
	VerifyGitHub Verification = "github"
	VerifySlack  Verification = "slack"
	VerifyBearer Verification = "bearer"
)

// Webhook turns verified requests into events.
type Webhook struct {
	Name   string       `json:"name"`
	Topic  string       `json:"topic"`
	Verify Verification `json:"verify"`
	// Secret is the name of one of the runner's secrets.
	Secret string `json:"secret"`
}

// WebhookPath returns where a runner takes a webhook's requests.
func WebhookPath(project, name string) string { return "/hooks/" + project + "/" + name }

// Webhook returns the webhook of that name, or nil.
func (m *Manifest) Webhook(name string) *Webhook {
	return find(m.Webhooks, name, func(w *Webhook) string { return w.Name })
}
