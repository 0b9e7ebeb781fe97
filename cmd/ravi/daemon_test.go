package main_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"ravi/cmd/ravi/internal/ravitest"
	"ravi/internal/need"
	"ravi/runtime/bus/bustest"
	"ravi/schema/expr"
)

// eachNATSRelease runs a test against a nats-server process of the 2.10 line, and one of the current.
func eachNATSRelease(t *testing.T, test func(*testing.T, *bustest.Server)) {
	t.Run("2.10", func(t *testing.T) {
		t.Parallel()
		server := bustest.StartProgram(t, need.Variable(t, bustest.ProgramVariable))
		if version := server.Connect().ConnectedServerVersion(); !strings.HasPrefix(version, "2.10.") {
			t.Fatalf("%s names nats-server %s, not one of the 2.10 line", bustest.ProgramVariable, version)
		}
		test(t, server)
	})
	t.Run("current", func(t *testing.T) {
		t.Parallel()
		program := filepath.Join(t.TempDir(), "nats-server")
		build := exec.Command("go", "build", "-buildvcs=false", "-ldflags=-s -w", "-o", program, "github.com/nats-io/nats-server/v2")
		build.Env = append(os.Environ(), "CGO_ENABLED=0")
		if output, err := build.CombinedOutput(); err != nil {
			t.Fatalf("building nats-server: %v\n%s", err, output)
		}
		test(t, bustest.StartProgram(t, program))
	})
}

// announce publishes an event as the daemon does: plainly, with no id.
func announce(t *testing.T, daemon *bustest.Daemon, topic, data string) {
	t.Helper()
	if err := daemon.JetStream.Conn().Publish(topic, []byte(data)); err != nil {
		t.Fatal(err)
	}
	if err := daemon.JetStream.Conn().Flush(); err != nil {
		t.Fatal(err)
	}
}

// standInUpstream gives a home a script in place of the daemon's command line.
func standInUpstream(t *testing.T, h *ravitest.Home, script string) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "daemon")
	// A shell writes it: a file that this process has open for writing could leak into a parallel test's child, and be busy.
	if output, err := exec.Command("sh", "-c", `printf '#!/bin/sh\n%s\n' "$1" > "$0" && chmod +x "$0"`, path, script).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	h.Env = append(h.Env, "RAVI_UPSTREAM="+path)
}

func awaitQueued(t *testing.T, daemon *bustest.Daemon, ever uint64) {
	t.Helper()
	bustest.Eventually(t, fmt.Sprint("prompt number ", ever), func() bool { return daemon.Queue().LastSeq >= ever })
}

func TestPromptsReachTheDaemonOnce(t *testing.T) {
	t.Parallel()
	eachNATSRelease(t, func(t *testing.T, server *bustest.Server) {
		daemon, h := server.StartDaemon(bustest.PromptLifetime), ravitest.New(t, nil)
		id := h.JSON("triggers", "add", "Holds", "--topic", "ravi.inbound.reaction", "--filter", `data.emoji includes "📗"`,
			"--cooldown", "1s", "--session", "holds", "--message", "Release the hold.").Get("target", "id").String()
		react := func(message string) {
			announce(t, daemon, "ravi.inbound.reaction", `{"targetMessageId":"`+message+`","emoji":"📗"}`)
		}
		take := func(message string) {
			t.Helper()
			want := `{"prompt":"[Trigger: Holds]\nEvent: ravi.inbound.reaction\nData: {\n  \"targetMessageId\": \"` + message + `\",\n  \"emoji\": \"📗\"\n}\n\nRelease the hold.",` +
				`"deliveryBarrier":"after_task","deliveryBarrierSource":"inferred","_trigger":true,"_triggerId":"` + id + `"}`
			if got := daemon.Take(); got.Subject != "ravi.session.holds.prompt" || string(got.Data) != want {
				t.Fatalf("on %s came\n%s\nwant\n%s", got.Subject, got.Data, want)
			}
		}

		// One prompt is in the queue when the runner stops, and one reaction comes while it is down.
		runner := h.Serve("--nats", server.URL, "--grace", "1s")
		react("M1")
		awaitQueued(t, daemon, 1)
		h.AwaitTotal(0, "runs", "list", "--state", "succeeded")
		runner.Stop()
		react("M2")
		h.Serve("--nats", server.URL)
		take("M1")
		take("M2")
		h.AwaitTotal(2, "runs", "list", "--state", "succeeded")
		if ever := daemon.Queue().LastSeq; ever != 2 {
			t.Fatalf("%d prompts were queued for two reactions", ever)
		}

		// The daemon is away until a prompt has expired.
		daemon = server.StartDaemon(2 * time.Second)
		react("M3")
		awaitQueued(t, daemon, 3)
		bustest.Eventually(t, "the prompt to expire", func() bool { return daemon.Queue().FirstSeq > 3 })
		daemon = server.StartDaemon(bustest.PromptLifetime)
		h.AwaitTotal(2, "runs", "list", "--state", "succeeded")
		take("M3")
		h.AwaitTotal(3, "runs", "list", "--state", "succeeded")
		if queue := daemon.Queue(); queue.Msgs != 0 || queue.Consumers != 1 {
			t.Errorf("the queue is left with %d prompts and %d consumers", queue.Msgs, queue.Consumers)
		}
	})
}

func TestShellTriggerGetsTheDaemonsVariablesAndAlerts(t *testing.T) {
	t.Parallel()
	server := bustest.Start(t)
	daemon, h := server.StartDaemon(bustest.PromptLifetime), ravitest.New(t, nil)
	h.Env = append(h.Env, "RAVI_CHANNEL=slack", "RAVI_ACCOUNT_ID=town", "RAVI_CHAT_ID=C9")
	id := h.JSON("triggers", "add", "Renew", "--topic", "ravi.inbound.*", "--on-error", "notify-session:ops",
		"--shell", `env | grep ^RAVI_TRIGGER_; cat "$RAVI_TRIGGER_EVENT_FILE"; echo refused >&2; exit 4`).Get("target", "id").String()
	h.Serve("--nats", server.URL)
	const data = `{"actionId":"a","blockId":"b","value":"v","userId":"u","channelId":"c","messageTs":"1.2"}`
	announce(t, daemon, "ravi.inbound.interaction", data)

	taken := daemon.Take()
	alert := expr.Raw(string(taken.Data))
	text := alert.Get("prompt").String()
	if taken.Subject != "ravi.session.ops.prompt" || alert.Get("_triggerOnError").Raw() != "true" || alert.Get("source").Exists() ||
		alert.Get("deliveryBarrier").String() != "after_response" || !strings.HasPrefix(text, "[System] Inform: [from: trigger:"+id+"] ") {
		t.Errorf("on %s came %s", taken.Subject, taken.Data)
	}
	for _, want := range []string{
		"\nTrigger: Renew", "\nTopic: ravi.inbound.", "\nCommand: env", "\nError: ", "\nExit code: 4", "\nDuration: ", "\nStderr:", "refused", "\nStdout:",
		"_ACTION_ID=a\n", "_BLOCK_ID=b\n", "_VALUE=v\n", "_USER_ID=u\n", "_CHANNEL_ID=c\n", "_MESSAGE_TS=1.2\n",
		"_SOURCE_CHAT_ID=C9\n", "_SOURCE_ACCOUNT_ID=town\n", "_DATA_FILE=/",
		`{"trigger":{"id":"` + id + `","name":"Renew","topic":"ravi.inbound.*"},"event":{"topic":"ravi.inbound.interaction","data":` + data +
			`},"source":{"channel":"slack","accountId":"town","chatId":"C9"}}`,
	} {
		if !strings.Contains(text, want) {
			t.Errorf("the alert lacks %q:\n%s", want, text)
		}
	}
}

func TestOnlyANewSessionIsGivenToAnAgent(t *testing.T) {
	t.Parallel()
	server := bustest.Start(t)
	daemon, h := server.StartDaemon(bustest.PromptLifetime), ravitest.New(t, nil)
	standInUpstream(t, h, `case "$*" in
		"sessions info --json -- ticket-old") echo '{}' ;;
		"sessions info --json -- ticket-new") echo "Session not found: ticket-new" >&2; exit 1 ;;
		*) echo "database is locked" >&2; exit 1 ;;
	esac`)
	h.Run("triggers", "add", "Tickets", "--topic", "ravi.inbound.reply", "--agent", "support", "--session", "ticket-{{data.text}}", "--message", "Answer.")
	h.Serve("--nats", server.URL)
	announce(t, daemon, "ravi.inbound.reply", `{"text":"unsure"}`)
	for ticket, agent := range map[string]string{"old": "", "new": "support"} {
		announce(t, daemon, "ravi.inbound.reply", `{"text":"`+ticket+`"}`)
		got := daemon.Take()
		if got.Subject != "ravi.session.ticket-"+ticket+".prompt" || expr.Raw(string(got.Data)).Get("_agentId").String() != agent {
			t.Errorf("for the %s ticket, on %s came %s", ticket, got.Subject, got.Data)
		}
	}
	if ever := daemon.Queue().LastSeq; ever != 2 {
		t.Errorf("%d prompts were queued, though nothing was known of one session", ever)
	}
}
