package main

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"time"
)

const latencyPace = time.Second / 50

func (b *bench) latencyRows() []row {
	n := b.size(500)
	return []row{{name: "latency", work: "p99 from publish to an http step's request, at 50 a second", beside: "River, insert to start",
		rounds: 3, time: faster(2), ours: b.stepLatency(n), theirs: b.riverLatency(n)}}
}

func (b *bench) stepLatency(n int) trial {
	const topic = "bench.call"
	return func(ctx context.Context) (sample, error) {
		watch := newStopwatch(n)
		target := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
			i, err := strconv.Atoi(request.FormValue("n"))
			if err != nil || i < 0 || i >= n {
				http.NotFound(w, request)
				return
			}
			watch.started(i)
		}))
		defer target.Close()
		job := trigger("call", topic, "concurrency = 8", fmt.Sprintf("http \"call\" {\nurl = %q\nmethod = \"POST\"\nquery = { n = data.n }\n}", target.URL))
		return b.served(func() files { return project(job) }, func(ctx context.Context, r *runner) (sample, error) {
			s, err := watch.p99(ctx, func(i int) error {
				_, err := r.js.Publish(ctx, topic, []byte(numberPayload(i)))
				return err
			})
			if err != nil {
				return s, err
			}
			return s, r.awaitRuns(ctx, "work.call", "succeeded", n)
		})(ctx)
	}
}

// stopwatch times numbered pieces of work, from being sent to being started.
type stopwatch struct {
	starts chan start
}

type start struct {
	number int
	at     time.Time
}

func newStopwatch(n int) stopwatch { return stopwatch{make(chan start, n)} }

func (w stopwatch) started(number int) { w.starts <- start{number, time.Now()} }

// p99 sends each piece at a steady pace, whether or not the one before has started.
func (w stopwatch) p99(ctx context.Context, send func(int) error) (sample, error) {
	sent := make([]time.Time, cap(w.starts))
	ticker := time.NewTicker(latencyPace)
	defer ticker.Stop()
	for i := range sent {
		if _, err := receive(ctx, ticker.C); err != nil {
			return sample{}, err
		}
		sent[i] = time.Now()
		if err := send(i); err != nil {
			return sample{}, err
		}
	}
	ctx, cancel := context.WithTimeout(ctx, stallLimit)
	defer cancel()
	waits := make([]time.Duration, len(sent))
	for i := range waits {
		s, err := receive(ctx, w.starts)
		if err != nil {
			return sample{}, fmt.Errorf("only %d of %d started: %w", i, len(sent), err)
		}
		waits[i] = s.at.Sub(sent[s.number])
	}
	slices.Sort(waits)
	return sample{took: waits[(len(waits)*99+99)/100-1]}, nil
}
