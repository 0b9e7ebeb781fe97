package webhook

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"ravi/schema"
	"ravi/schema/expr"
	"ravi/schema/fault"
)

const (
	slackSignature = "X-Slack-Signature"
	slackWindow    = 5 * time.Minute
)

func fromSlack(r request) (delivery, error) {
	if r.isCertificateCheck() {
		return delivery{}, nil
	}
	timestamp := r.Header.Get("X-Slack-Request-Timestamp")
	if seconds, err := strconv.ParseInt(timestamp, 10, 64); err != nil || r.now.Sub(time.Unix(seconds, 0)).Abs() > slackWindow {
		return delivery{}, fault.New(fault.Unauthorized, "the request has no X-Slack-Request-Timestamp within 5 minutes of the runner's clock")
	}
	body, err := r.signedBody(slackSignature, "v0=", "v0:"+timestamp+":")
	if err != nil {
		return delivery{}, err
	}
	data, isInteraction, err := r.payload(body)
	switch {
	case err != nil || data.Get("ssl_check").String() == "1":
		return delivery{}, err
	case data.Get("type").String() == "url_verification":
		return delivery{reply: data.Get("challenge").String()}, nil
	}
	// Only events have an id. The rest differ by their trigger_id, which is signed.
	id := cmp.Or(data.Get("event_id").String(), schema.Digest(body)[:32])
	if isInteraction {
		data = interaction(data, id)
	}
	return delivery{id: id, data: withoutCredentials(data), headers: r.keep("X-Slack-Retry-Num", "X-Slack-Retry-Reason")}, nil
}

// isCertificateCheck reports whether Slack only looks at our certificate, which
// it does with a short form that it does not sign.
func (r request) isCertificateCheck() bool {
	const longest = 256
	if r.Header.Get(slackSignature) != "" || r.ContentLength <= 0 || r.ContentLength > longest {
		return false
	}
	body, err := r.body()
	if err != nil {
		return false
	}
	data, isForm, err := r.decode(body)
	return err == nil && isForm && data.Get("ssl_check").String() == "1"
}

// interaction gives a click, a shortcut or a submitted modal the shape that the Ravi daemon gives it.
func interaction(payload expr.Value, id string) expr.Value {
	action, container, view := payload.Get("actions", "0"), payload.Get("container"), payload.Get("view")
	var members []expr.Member
	add := func(key string, choices ...expr.Value) {
		if i := slices.IndexFunc(choices, func(v expr.Value) bool { return v.Exists() && v.Kind() != expr.KindNull }); i >= 0 {
			members = append(members, expr.Member{Key: key, Value: choices[i]})
		}
	}
	add("provider", expr.Text("slack"))
	add("source", expr.Text("webhook"))
	add("envelopeId", expr.Text(id))
	add("interactionType", payload.Get("type"))
	add("userId", payload.Get("user", "id"))
	add("teamId", payload.Get("team", "id"), payload.Get("user", "team_id"))
	add("channelId", payload.Get("channel", "id"), container.Get("channel_id"))
	add("messageTs", container.Get("message_ts"), payload.Get("message", "ts"), payload.Get("message_ts"))
	add("threadTs", container.Get("thread_ts"), payload.Get("message", "thread_ts"))
	add("triggerId", payload.Get("trigger_id"))
	add("containerType", container.Get("type"))
	add("actionId", action.Get("action_id"))
	add("blockId", action.Get("block_id"))
	add("actionType", action.Get("type"))
	add("value", action.Get("value"), action.Get("selected_option", "value"))
	add("selectedOption", action.Get("selected_option"))
	add("actions", payload.Get("actions"))
	add("callbackId", payload.Get("callback_id"), view.Get("callback_id"))
	add("viewId", view.Get("id"))
	add("privateMetadata", view.Get("private_metadata"))
	add("stateValues", view.Get("state", "values"), payload.Get("state", "values"))
	return expr.Object(members...)
}

// withoutCredentials drops what would let a reader of the store act as the Slack app.
func withoutCredentials(data expr.Value) expr.Value {
	switch data.Kind() {
	case expr.KindList:
		var items []expr.Value
		for item := range data.Items() {
			items = append(items, withoutCredentials(item))
		}
		return expr.List(items...)
	case expr.KindObject:
		var members []expr.Member
		for key, value := range data.Members() {
			if !isCredential(key, value) {
				members = append(members, expr.Member{Key: key, Value: withoutCredentials(value)})
			}
		}
		return expr.Object(members...)
	}
	return data
}

// isCredential spares objects: their keys may be the app's own names for a modal's fields.
func isCredential(key string, value expr.Value) bool {
	return value.Kind() == expr.KindString && (key == "token" || key == "secret" || key == "response_url" || strings.HasSuffix(key, "_token"))
}
