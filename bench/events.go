package main

import (
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"strconv"

	"github.com/nats-io/nats.go"
)

const (
	// batchSize is how many jobs River is given at a time, and so how many events ravi is.
	batchSize = 100
	// largestBatch is the most that a NATS server takes at once; it is for where feeding is not the point.
	largestBatch = 1000
)

// events describes some events to send.
type events struct {
	count int
	// at returns one of them.
	at func(i int) (topic, payload string)
}

func numberPayload(n int) string { return fmt.Sprintf(`{"n":"%d"}`, n) }

// numbered returns events that count from zero.
func numbered(topic string, count int) events {
	return events{count, func(i int) (string, string) { return topic, numberPayload(i) }}
}

// feed is a way to get events to a runner. It returns once they are stored.
type feed func(context.Context, *runner, events) error

// inBatches publishes atomic batches, each of which costs the server one sync.
func inBatches(size int) feed {
	return func(ctx context.Context, r *runner, e events) error {
		prefix := rand.Text()
		for i := range e.count {
			topic, payload := e.at(i)
			m := &nats.Msg{Subject: topic, Data: []byte(payload), Header: nats.Header{
				"Nats-Batch-Id": {prefix + strconv.Itoa(i/size)}, "Nats-Batch-Sequence": {strconv.Itoa(i%size + 1)},
			}}
			var err error
			if i%size < size-1 && i < e.count-1 {
				err = r.js.Conn().PublishMsg(m)
			} else {
				m.Header.Set("Nats-Batch-Commit", "1")
				_, err = r.js.PublishMsg(ctx, m)
			}
			if err != nil {
				return err
			}
		}
		return nil
	}
}

// plainly publishes single messages, and waits for every hundredth to be stored.
func plainly(ctx context.Context, r *runner, e events) (err error) {
	for i := 0; i < e.count && err == nil; i++ {
		topic, payload := e.at(i)
		if (i+1)%batchSize != 0 && i < e.count-1 {
			err = r.js.Conn().Publish(topic, []byte(payload))
		} else {
			_, err = r.js.Publish(ctx, topic, []byte(payload))
		}
	}
	return err
}

// byEmit gives events of one topic to a single `ravi emit`, as JSON Lines.
func byEmit(ctx context.Context, r *runner, e events) error {
	var lines []byte
	for i := range e.count {
		_, payload := e.at(i)
		lines = fmt.Appendln(lines, payload)
	}
	file := filepath.Join(r.Dir, "events.jsonl")
	if err := os.WriteFile(file, lines, 0o600); err != nil {
		return err
	}
	topic, _ := e.at(0)
	_, err := output(command(ctx, r.Dir, r.Path, "emit", topic, "--file", file))
	return err
}

// runEach measures events that each start one run of a job.
func (r *runner) runEach(ctx context.Context, job string, send feed, e events) (sample, error) {
	return r.timeRuns(ctx, job, e.count, func() error { return send(ctx, r, e) })
}

// saving measures events that each make saveJob add a row.
func saving(send feed, e events) workload {
	return func(ctx context.Context, r *runner) (sample, error) {
		s, err := r.runEach(ctx, saveJob, send, e)
		if err != nil {
			return s, err
		}
		return s, r.expectRows(ctx, e.count)
	}
}
