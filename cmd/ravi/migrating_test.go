package main_test

import (
	"bufio"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"

	"ravi/cmd/ravi/internal/ravitest"
	"ravi/runtime/bus/bustest"
	"ravi/schema/expr"
)

// daemonList returns the path of a sample of the daemon's triggers list or cron list.
func daemonList(t *testing.T, command string) string {
	t.Helper()
	path, err := filepath.Abs("../../compiler/importer/testdata/" + command + ".json")
	if err != nil {
		t.Fatal(err)
	}
	return path
}

func importedHome(t *testing.T) *ravitest.Home {
	h := ravitest.New(t, nil)
	h.Run("import", daemonList(t, "triggers"), daemonList(t, "cron"), "--out", ".", "--tz", "Asia/Tokyo")
	h.Run("apply")
	return h
}

func TestImportedJobsListAsTheyDidInTheDaemon(t *testing.T) {
	t.Parallel()
	h := importedHome(t)
	h.Run("plan", "--check")
	h.Run("fmt", "--check")
	for command, key := range map[string]string{"triggers": "trigger", "cron": "job"} {
		sample, err := os.ReadFile(daemonList(t, command))
		if err != nil {
			t.Fatal(err)
		}
		for old := range expr.Raw(string(sample)).Get("items").Items() {
			name := old.Get("name").String()
			now := h.JSON(command, "show", name).Get(key)
			if old.Get("runtimeState").String() == "invalid_filter" {
				if now.Get("enabled").Raw() != "false" {
					t.Errorf("%s never fired, and is now enabled", name)
				}
				continue
			}
			for path := range strings.FieldsSeq(`enabled topic cooldownMs session message messageSource executionType agentId accountId replySource description
				shellCommand shellTimeoutMs shellEnvFile onError sessionTarget routing.sessionName routing.source
				schedule.type schedule.cron schedule.timezone schedule.every schedule.at`) {
				keys := strings.Split(path, ".")
				if was, is := old.Get(keys...), now.Get(keys...); was.Exists() && !expr.Equal(was, is) {
					t.Errorf("%s of %s was %s, and is %s", path, name, was.Raw(), is.Raw())
				}
			}
			if was, is := strings.ReplaceAll(old.Get("filter").String(), "'", `"`), now.Get("filter").String(); was != is {
				t.Errorf("the filter of %s was %s, and is %s", name, was, is)
			}
		}
	}
}

func TestImportedJobsFireOnTheSameEvents(t *testing.T) {
	t.Parallel()
	server := bustest.Start(t)
	daemon, h := server.StartDaemon(bustest.PromptLifetime), importedHome(t)
	h.Serve("--nats", server.URL)
	expect := func(session, text string) {
		t.Helper()
		got := daemon.Take()
		if got.Subject != "ravi.session."+session+".prompt" || !strings.Contains(expr.Raw(string(got.Data)).Get("prompt").String(), text) {
			t.Errorf("want %q for %s; on %s came %s", text, session, got.Subject, got.Data)
		}
	}
	announce(t, daemon, "ravi.approval.response", `{"approved":false}`)
	announce(t, daemon, "ravi.inbox.mail.received", `{"mail":{"messageId":"m"}}`)
	announce(t, daemon, "ravi.inbound.reaction", `{"emoji":"❌","targetMessageId":"M1"}`)
	announce(t, daemon, "ravi.inbound.reaction", `{"emoji":"👍🏽","targetMessageId":"M2"}`)
	expect("orcamentos", "\n\nChegou 👍🏽 em M2.\nProcure o orçamento \"pendente\" com esse id e libere-o uma só vez.\nSe não houver: @@SILENT@@.")
	announce(t, daemon, "ravi.audit.denied", `{"agentId":"a","denied":"rm"}`)
	expect("guard-trigger-denied-commands", "\n\na was refused rm.")
	announce(t, daemon, "ravi.console.inbox.item",
		`{"eventType":"bases.row.created","payload":{"baseSlug":"comments","surface":"page","row":{"values":{"ticket_id":["T7"]}}}}`)
	expect("ticket-t7", "\n\nTicket T7 has a new comment.")
	announce(t, daemon, "ravi.console.inbox.item", `{"category":"bases","actor":{"type":"cli"},"payload":{"baseSlug":"orders"}}`)
	announce(t, daemon, "ravi.console.inbox.item", `{"category":"bases","actor":{"type":"user"},"payload":{"baseSlug":"orders"}}`)
	expect("orders-queue", `"type": "user"`)
	h.Run("cron", "run", "orders sweep", "--execute")
	expect("dispatch-cron-orders-sweep", "]\nWork through every row")
	for name, want := range map[string]string{"Refused plans": "0", "New mail": "0", "orders drain": "1", "Orçamentos · aprovação por reação": "1"} {
		if got := h.JSON("triggers", "show", name).Get("trigger", "fireCount").Raw(); got != want {
			t.Errorf("%s fired %s times, not %s", name, got, want)
		}
	}
}

func TestTheMigrationGuideRuns(t *testing.T) {
	t.Parallel()
	h := ravitest.New(t, nil)
	standInUpstream(t, h, fmt.Sprintf(`cat '%s'/"$1".json`, filepath.Dir(daemonList(t, "cron"))))
	h.Env = append(h.Env, "TZ=UTC")
	var states []string
	for _, script := range codeBlocks(t, "../../docs/migrating.md", "sh") {
		h.RunShell(script)
		states = append(states, h.JSON("cron", "show", "Stock check").Get("job", "state").String())
	}
	if got := strings.Join(states, " "); !strings.HasPrefix(got, "shadow shadow active shadow") {
		t.Errorf("along the guide, a job was: %s", got)
	}
}

func TestAddsAtOnceAllLand(t *testing.T) {
	t.Parallel()
	const count = 20
	h := ravitest.New(t, nil)
	var adds sync.WaitGroup
	for i := range count {
		adds.Go(func() {
			if result := h.Try("", "triggers", "add", fmt.Sprint("Shelf ", i), "--topic", "library.shelf", "--shell", "true"); result.Code != 0 {
				t.Errorf("add %d: %s", i, result.Stderr)
			}
		})
	}
	adds.Wait()
	if total := h.JSON("triggers", "list").Get("total").Raw(); total != fmt.Sprint(count) {
		t.Errorf("%s of %d triggers landed", total, count)
	}
}

func TestAForwardedCommandGetsItsSignals(t *testing.T) {
	t.Parallel()
	h := ravitest.New(t, nil)
	standInUpstream(t, h, "echo $$; exec sleep 90")
	command := h.Command("events", "stream")
	stdout, err := command.StdoutPipe()
	if err != nil || command.Start() != nil {
		t.Fatal("it did not start", err)
	}
	pid, _ := bufio.NewReader(stdout).ReadString('\n')
	_ = command.Process.Signal(syscall.SIGTERM) // the status below tells
	_ = command.Wait()
	if status := command.ProcessState.Sys().(syscall.WaitStatus); pid != fmt.Sprintln(command.Process.Pid) || status.Signal() != syscall.SIGTERM {
		t.Errorf("process %d became %q, and ended: %v", command.Process.Pid, pid, command.ProcessState)
	}
}
