package main_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/nats-io/nats.go/jetstream"

	"ravi/cmd/ravi/internal/ravitest"
	"ravi/runtime/bus/bustest"
)

const listeningProject = `project "ears" {
  owner    = "ops"
  on_error = "notify-session:ops"
  lint     = { missing-sweep = "off", unknown-topic = "off" }
}

base "heard" {
  field "what" { type = "text" }
}

routine "hear" {
  for_each = {
    borrowed = "ravi.audit.denied"
    own      = "shop.paid"
    daemons  = "ravi.tts.ready"
    queued   = "jobs.print"
  }
  trigger "note" {
    topic = each.value
    insert "add" {
      base   = base.heard
      values = { what = "${each.key} ${data.when}" }
    }
  }
}
`

func TestEachKindOfIntakeOnAnOutsideServer(t *testing.T) {
	t.Parallel()
	eachNATSRelease(t, func(t *testing.T, server *bustest.Server) {
		daemon, h := server.StartDaemon(bustest.PromptLifetime), ravitest.New(t, map[string]string{"main.hcl": listeningProject})
		_, err := daemon.JetStream.CreateStream(t.Context(), jetstream.StreamConfig{Name: "JOBS", Subjects: []string{"jobs.>"}, Retention: jetstream.WorkQueuePolicy})
		if err != nil {
			t.Fatal(err)
		}
		stream := func(name string) *jetstream.StreamInfo {
			s, err := daemon.JetStream.Stream(t.Context(), name)
			if err != nil {
				t.Fatal(err)
			}
			return s.CachedInfo()
		}
		send := func(when string) {
			for _, topic := range []string{"ravi.audit.denied", "shop.paid", "ravi.tts.ready", "jobs.print"} {
				announce(t, daemon, topic, fmt.Sprintf(`{"when":%q}`, when))
			}
		}
		awaitHeard := func(want string) {
			t.Helper()
			ravitest.Await(t, "what was heard", want, func() string {
				return strings.Join(strings.Fields(h.Run("bases", "rows", "query", "heard", "--sort", "what", "--fields", "values.what"))[1:], " ")
			})
		}
		before := stream(bustest.EventStream).Config

		send("early")
		h.Run("apply")
		runner := h.Serve("--nats", server.URL)
		kinds := map[string]string{}
		for job := range h.JSON("status").Get("items").Items() {
			kinds[job.Get("address").String()] = job.Get("intake").String()
		}
		if diff := cmp.Diff(map[string]string{
			`hear["borrowed"].note`: "stream", `hear["own"].note`: "capture", `hear["daemons"].note`: "live only", `hear["queued"].note`: "live only",
		}, kinds); diff != "" {
			t.Error(diff)
		}
		wantResult(t, h.Try("", "status"), 0, "live only")
		wantResult(t, h.Try("", "plan"), 0, "live only for `hear[\"daemons\"].note` and `hear[\"queued\"].note`")

		send("1")
		h.AwaitTotal(4, "bases", "rows", "query", "heard")
		runner.Stop()
		send("2")
		h.Serve("--nats", server.URL)
		send("3")
		awaitHeard("borrowed 1 borrowed 2 borrowed 3 daemons 1 daemons 3 own 1 own 2 own 3 queued 1 queued 3")

		if diff := cmp.Diff(before, stream(bustest.EventStream).Config); diff != "" {
			t.Errorf("the daemon's stream was changed:\n%s", diff)
		}
		if queue := stream("JOBS").State; queue.Msgs != 4 || queue.Consumers != 0 {
			t.Errorf("the work queue is left with %d of its 4 messages, and %d consumers", queue.Msgs, queue.Consumers)
		}
		if name, err := daemon.JetStream.StreamNameBySubject(t.Context(), "ravi.tts.ready"); err == nil {
			t.Errorf("stream %s took a subject that is the daemon's to capture", name)
		}
	})
}
