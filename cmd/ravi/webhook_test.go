package main_test

import (
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"ravi/cmd/ravi/internal/ravitest"
)

const formType = "application/x-www-form-urlencoded"

func signature(text string) string {
	mac := hmac.New(sha256.New, []byte("signing-secret"))
	mac.Write([]byte(text))
	return fmt.Sprintf("%x", mac.Sum(nil))
}

func TestTheSlackButtonExampleRunsWithNoDaemon(t *testing.T) {
	t.Parallel()
	var mu sync.Mutex
	var calls []string
	slack := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		calls = append(calls, r.URL.Path)
		_, _ = io.WriteString(w, `{"ok":true,"ts":"1.5"}`)
	}))
	defer slack.Close()
	h := ravitest.New(t, map[string]string{"main.hcl": readFile(t, "../../examples/slack-button/main.hcl")})
	h.Env = append(h.Env, "RAVI_VAR_slack_url="+slack.URL, "RAVI_VAR_payments_url="+slack.URL+"/pay",
		"RAVI_SECRET_SLACK_TOKEN=bot-token", "RAVI_SECRET_PAYMENTS_TOKEN=pay-token", "RAVI_SECRET_SLACK_SIGNING_SECRET=signing-secret")
	if plan := h.Run("plan") + h.Run("graph"); !strings.Contains(plan, "/hooks/refunds/slack") || !strings.Contains(plan, `{{"webhook slack"}}`) {
		t.Errorf("the plan and the graph are:\n%s", plan)
	}
	h.Serve("--apply", ".", "--listen", "127.0.0.1:0")
	hook := listenerOf(h) + "/hooks/refunds/slack"
	send := func(body, want string) {
		now := strconv.FormatInt(time.Now().Unix(), 10)
		status, answer := fetch(t, http.MethodPost, hook, body, "Content-Type", formType, "X-Slack-Request-Timestamp", now, "X-Slack-Signature", "v0="+signature("v0:"+now+":"+body))
		if status != http.StatusOK || answer != want {
			t.Fatalf("it answered %d %s", status, answer)
		}
	}
	send(`{"type":"url_verification","challenge":"abc"}`, "abc")
	h.Run("bases", "rows", "add", "refunds", "--set", "order=A-1042", "--set", "amount=35.90")
	h.AwaitTotal(1, "runs", "list", "--job", "refunds.ask", "--state", "succeeded")
	for _, user := range []string{"U0STRANGER", "U0FINANCE", "U0FINANCE"} {
		send("payload="+url.QueryEscape(`{"type":"block_actions","token":"legacy-token","response_url":"https://slack.invalid/reply","trigger_id":"1.2",
			"user":{"id":"`+user+`"},"container":{"type":"message","message_ts":"1.5","channel_id":"C0REFUNDS"},
			"actions":[{"type":"button","action_id":"approved","block_id":"refund:r_1"}]}`), "")
	}
	h.AwaitTotal(1, "runs", "list", "--job", "refunds.close", "--state", "succeeded")
	if history := h.Run("bases", "rows", "history", "refunds", "r_1", "--json"); !strings.Contains(history, `"decidedBy":"U0FINANCE"`) || strings.Contains(history, "STRANGER") {
		t.Errorf("the history is %s", history)
	}
	assertNotStored(t, h, "legacy-token", "slack.invalid", "signing-secret", "v0=")
	mu.Lock()
	defer mu.Unlock()
	if got := strings.Join(calls, " "); got != "/chat.postMessage /pay /chat.update" {
		t.Errorf("the calls were %s", got)
	}
}

func TestAGitHubDeliveryIsStoredOnceAndOutlivesACrash(t *testing.T) {
	t.Parallel()
	project := strings.NewReplacer(`"bearer"`, `"github"`, `topic = "shop.in"`, `topic = "shop.in"
    filter = headers["X-GitHub-Event"] == "issues" && data.number > 0`).Replace(lenient(remoteProject))
	h := ravitest.New(t, map[string]string{"main.hcl": project, "go.sh": "#!/bin/sh\n"})
	h.Env = append(h.Env, "RAVI_SECRET_IN=signing-secret")
	runner, hook := h.Serve("--apply", ".", "--listen", "127.0.0.1:0"), listenerOf(h)+"/hooks/shop/in"
	for _, body := range []string{`{"number":1}`, `{"number":1}`, "payload=" + url.QueryEscape(`{"number":2}`)} {
		if status, answer := fetch(t, http.MethodPost, hook, body, "Content-Type", formType,
			"X-GitHub-Event", "issues", "X-GitHub-Delivery", "one", "X-Hub-Signature-256", "sha256="+signature(body)); status != http.StatusOK {
			t.Fatalf("it answered %d %s", status, answer)
		}
	}
	runner.Kill()
	h.AwaitTotal(2, "runs", "list")
	assertNotStored(t, h, signature(`{"number":1}`))
}
