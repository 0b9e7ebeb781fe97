// Package webhook turns verified requests from GitHub, Slack and the bearers of
// a token into events.
package webhook

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"time"

	"golang.org/x/time/rate"

	"ravi/runtime/api"
	"ravi/runtime/bus"
	"ravi/runtime/engine"
	"ravi/runtime/store"
	"ravi/schema"
	"ravi/schema/expr"
	"ravi/schema/fault"
)

// Route is the pattern to serve a Handler under.
const Route = "POST /hooks/{project}/{name}"

// Config is what a Handler works with.
type Config struct {
	Service *api.Service
	// Secret reads one of the runner's secrets, and fails for one that is empty.
	Secret func(name string) (string, error)
	// Count hears of each request to a declared webhook.
	Count  func(project, name string, accepted bool)
	Logger *slog.Logger
}

// Handler answers the webhooks of a runner's projects.
type Handler struct {
	Config
	// logging keeps strangers from filling the log.
	logging rate.Sometimes
}

// New returns a handler.
func New(config Config) *Handler {
	return &Handler{Config: config, logging: rate.Sometimes{First: 20, Interval: 10 * time.Second}}
}

// request is a request to one webhook, whose body is read only when asked for.
type request struct {
	*http.Request
	secret string
	now    time.Time
}

// delivery is what a verified request comes to.
type delivery struct {
	// data is absent where the sender only checks the address.
	data    expr.Value
	id      string
	headers map[string]string
	// reply is the body of the answer.
	reply string
}

func (h *Handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	project, name := r.PathValue("project"), r.PathValue("name")
	hook, err := h.find(r.Context(), project, name)
	if err != nil {
		api.Refuse(w, err)
		return
	}
	reply, err := h.take(r, project, hook)
	if h.Count(project, name, err == nil); err != nil {
		h.logging.Do(func() { h.Logger.Warn("a webhook refused a request", "webhook", project+"/"+name, "error", err) })
		api.Refuse(w, forSender(err))
		return
	}
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	_, _ = io.WriteString(w, reply) // the sender has gone, and will try again
}

// forSender keeps the runner's own troubles, with their paths and names, for its log.
func forSender(err error) error {
	if code := fault.Of(err).Code; code == fault.Internal || code == fault.Unavailable {
		return fault.New(fault.Unavailable, "the runner cannot take this request now; its log says why")
	}
	return err
}

func (h *Handler) find(ctx context.Context, project, name string) (hook *schema.Webhook, err error) {
	err = h.Service.Store.Read(ctx, func(tx *store.Tx) error {
		if p := h.Service.Worlds.At(tx, nil).Project(project); p != nil {
			hook = p.Manifest.Webhook(name)
		}
		if hook == nil {
			return fault.New(fault.WebhookNotFound, "there is no such webhook")
		}
		return nil
	})
	if err != nil {
		return nil, forSender(err)
	}
	return hook, nil
}

// take returns once the request's event is stored.
func (h *Handler) take(r *http.Request, project string, hook *schema.Webhook) (reply string, err error) {
	secret, err := h.Secret(hook.Secret)
	if err != nil {
		return "", err
	}
	d, err := receive(hook.Verify, request{r, secret, h.Service.Now()})
	if err != nil || !d.data.Exists() {
		return d.reply, err
	}
	message := bus.Message{Subject: hook.Topic, Headers: d.headers, Data: []byte(d.data.Raw())}
	if d.id != "" {
		// One sender's ids must not use up another's.
		message.ID = project + "/" + hook.Name + ":" + d.id
	}
	return d.reply, h.Service.Runner.Do(r.Context(), func(t *engine.Turn) error {
		_, err := t.Emit([]bus.Message{message}, engine.Caller{})
		return err
	})
}

func receive(verify schema.Verification, r request) (delivery, error) {
	switch verify {
	case schema.VerifyGitHub:
		return fromGitHub(r)
	case schema.VerifySlack:
		return fromSlack(r)
	case schema.VerifyBearer:
		return fromBearer(r)
	}
	return delivery{}, errors.New("the webhook has no known way to verify")
}
