package main_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"ravi/cmd/ravi/internal/ravitest"
	"ravi/runtime/bus/bustest"
)

// replayMany has a runner take 100,000 events from NATS, replays them through a
// narrower filter, and checks the count. Few of them make a run, so intake is at its quickest.
func replayMany(tb testing.TB) (intake, replay time.Duration) {
	tb.Helper()
	const events, before, after = 100_000, 98_000, 99_500
	shop := readFile(tb, "testdata/shop.hcl")
	above := func(total int) string {
		return strings.NewReplacer("data.total > 0", fmt.Sprint("data.total > ", total), "order = data.order", "order = data.order, held = true").Replace(shop)
	}
	server, h := bustest.Start(tb), ravitest.New(tb, map[string]string{"main.hcl": above(before)})
	h.Serve("--apply", ".", "--nats", server.URL).Stop()
	js := server.JetStream()
	for n := 1; n <= events; n++ {
		if _, err := js.PublishAsync("shop.paid", fmt.Appendf(nil, `{"order":"o%d","total":%[1]d}`, n)); err != nil {
			tb.Fatal(err)
		}
		if n%1000 == 0 {
			<-js.PublishAsyncComplete()
		}
	}

	runner := h.Serve("--nats", server.URL)
	began := time.Now()
	h.AwaitTotal(events-before, "bases", "rows", "query", "orders")
	intake = time.Since(began)

	h.Write("main.hcl", above(after))
	began = time.Now()
	found := h.JSON("plan", "--replay", "1d").Get("replay", "triggers", "0")
	replay = time.Since(began)
	runner.Stop()
	got := fmt.Sprint(found.Get("events"), found.Get("before"), found.Get("after"), found.Get("stops", "count"), found.Get("starts", "count"))
	if want := fmt.Sprint(events, events-before, events-after, after-before, 0); got != want {
		tb.Fatalf("events, before, after, stops and starts are %s, not %s", got, want)
	}
	return intake, replay
}

func TestReplayOfManyEventsCountsExactly(t *testing.T) {
	t.Parallel()
	replayMany(t)
}

// BenchmarkReplayBesideIntake times both through the binary.
func BenchmarkReplayBesideIntake(b *testing.B) {
	var intakes, replays time.Duration
	for b.Loop() {
		intake, replay := replayMany(b)
		intakes, replays = intakes+intake, replays+replay
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(intakes.Seconds()/float64(b.N), "intake-s")
	b.ReportMetric(replays.Seconds()/float64(b.N), "replay-s")
}
