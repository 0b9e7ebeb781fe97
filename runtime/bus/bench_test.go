package bus

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// counter is a sink that stores nothing and tells the size of each batch.
type counter struct {
	*recorder
	batches chan int
}

func (c counter) Deliver(_ context.Context, _ string, events []Delivery) error {
	c.batches <- len(events)
	return nil
}

func (c counter) await(events int) {
	for events > 0 {
		events -= <-c.batches
	}
}

func benchSetup(b *testing.B) (js jetstream.JetStream, sink counter, payload string) {
	dir := b.TempDir()
	sink = counter{newRecorder(), make(chan int, b.N)}
	follow(b, open(b, Config{Dir: dir}), sink, time.Now(), "a")
	js = ownClient(b, dir)
	b.ResetTimer()
	return js, sink, `{"text":"` + strings.Repeat("x", 200) + `"}`
}

func reportRate(b *testing.B) { b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "events/s") }

func BenchmarkAsyncPublishes(b *testing.B) {
	js, sink, payload := benchSetup(b)
	store(b, js, "a", slices.Repeat([]string{payload}, b.N)...)
	sink.await(b.N)
	reportRate(b)
}

func BenchmarkAtomicBatches(b *testing.B) {
	for _, size := range []int{100, 1000} {
		b.Run(strconv.Itoa(size), func(b *testing.B) {
			js, sink, payload := benchSetup(b)
			for n := range b.N {
				m := &nats.Msg{Subject: "a", Data: []byte(payload), Header: nats.Header{
					"Nats-Batch-Id": {strconv.Itoa(n / size)}, "Nats-Batch-Sequence": {strconv.Itoa(n%size + 1)},
				}}
				if n%size < size-1 && n < b.N-1 {
					check(b, js.Conn().PublishMsg(m))
					continue
				}
				m.Header.Set("Nats-Batch-Commit", "1")
				_, err := js.PublishMsg(b.Context(), m)
				check(b, err)
			}
			sink.await(b.N)
			reportRate(b)
		})
	}
}

func BenchmarkLatencyAt50ASecond(b *testing.B) {
	js, sink, payload := benchSetup(b)
	ticker := time.NewTicker(time.Second / 50)
	defer ticker.Stop()
	var took []time.Duration
	for range b.N {
		<-ticker.C
		start := time.Now()
		check(b, js.Conn().Publish("a", []byte(payload)))
		sink.await(1)
		took = append(took, time.Since(start))
	}
	slices.Sort(took)
	b.ReportMetric(took[b.N/2].Seconds()*1000, "p50-ms")
	b.ReportMetric(took[b.N*99/100].Seconds()*1000, "p99-ms")
}
