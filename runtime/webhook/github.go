package webhook

import "ravi/schema"

const (
	gitHubEvent    = "X-GitHub-Event"
	gitHubDelivery = "X-GitHub-Delivery"
)

func fromGitHub(r request) (d delivery, err error) {
	body, err := r.signedBody("X-Hub-Signature-256", "sha256=", "")
	if err != nil {
		return d, err
	}
	if r.Header.Get(gitHubEvent) == "ping" {
		return delivery{reply: "pong\n"}, nil
	}
	d.headers = r.keep(gitHubEvent, gitHubDelivery, "X-GitHub-Hook-ID", "X-GitHub-Hook-Installation-Target-Type", "X-GitHub-Hook-Installation-Target-ID")
	// Only the body is signed, so the delivery id alone could use up another event's identity.
	// The body alone would lose events: two manual dispatches can be alike to the byte.
	d.id = d.headers[gitHubDelivery] + ":" + schema.Digest(body)[:32]
	d.data, _, err = r.payload(body)
	return d, err
}
