package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	natsserver "github.com/nats-io/nats-server/v2/server"

	"ravi/runtime/store/storetest"
)

// slowAnswer is how long the server takes that slow steps call.
const slowAnswer = 200 * time.Millisecond

func (b *bench) teamRows() []row {
	n, slow := b.size(20_000), b.size(3000)
	const riverName = "River on the same server"
	river := b.riverThroughput(n, pgxDriver)
	durable := func(runners int) trial {
		return b.teamed(runners, project(saveTrigger()), saving(inBatches(batchSize), numbered(saveTopic, n)))
	}
	return []row{
		{name: "postgres-1", work: "runs of one insert, one runner", beside: riverName, rounds: 3, time: faster(0), ours: durable(1), theirs: river},
		{name: "postgres-3", work: "the same, three runners", beside: riverName, rounds: 3, time: faster(0), ours: durable(3), theirs: river},
		{name: "postgres-slow-steps", work: fmt.Sprintf("http steps of %s, three runners", slowAnswer), beside: "one runner", rounds: 1, time: faster(0),
			ours: b.slowSteps(3, slow), theirs: b.slowSteps(1, slow)},
	}
}

func (b *bench) slowSteps(runners, n int) trial {
	const topic = "bench.slow"
	return func(ctx context.Context) (sample, error) {
		target := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
			_ = pause(r.Context(), slowAnswer) // a caller that has left needs no answer
		}))
		defer target.Close()
		job := trigger("slow", topic, "concurrency = 1000", fmt.Sprintf("http \"call\" { url = %q }", target.URL))
		return b.teamed(runners, project(job), func(ctx context.Context, r *runner) (sample, error) {
			return r.runEach(ctx, "work.slow", inBatches(batchSize), numbered(topic, n))
		})(ctx)
	}
}

// team is what several runners share.
type team struct {
	database string
	nats     *natsserver.Server
}

// teamed makes a trial that has new runners each time, on a new database and a new NATS server.
func (b *bench) teamed(runners int, project files, measure workload) trial {
	return func(ctx context.Context) (s sample, err error) {
		t := &team{}
		if t.database, err = b.database(ctx); err != nil {
			return s, err
		}
		streams, err := b.write(nil)
		if err != nil {
			return s, err
		}
		defer os.RemoveAll(streams)
		if t.nats, err = startNATS(streams); err != nil {
			return s, err
		}
		defer t.nats.Shutdown()
		var last *runner
		for range runners {
			dir, failure := b.write(project)
			if failure != nil {
				return s, failure
			}
			r, failure := b.serveIn(ctx, dir, t)
			if failure != nil {
				return s, failure
			}
			defer func() { err = errors.Join(err, r.stop()) }()
			last = r
		}
		return measure(ctx, last)
	}
}

func startNATS(dir string) (*natsserver.Server, error) {
	server, err := natsserver.NewServer(&natsserver.Options{
		Host: "127.0.0.1", Port: natsserver.RANDOM_PORT, JetStream: true, StoreDir: dir, SyncAlways: true, NoSigs: true,
	})
	if err != nil {
		return nil, err
	}
	if server.Start(); !server.ReadyForConnections(stallLimit) {
		return nil, errors.New("the NATS server did not start")
	}
	return server, nil
}

// database returns the URL of an empty schema, on a server that all rows share.
func (b *bench) database(ctx context.Context) (url string, err error) {
	if b.postgres == nil {
		if b.postgres, err = storetest.StartSyncingServer(); err != nil {
			return "", err
		}
	}
	conn, err := pgx.Connect(ctx, b.postgres.URL)
	if err != nil {
		return "", err
	}
	defer conn.Close(ctx)
	b.addVersion("PostgreSQL " + conn.PgConn().ParameterStatus("server_version"))
	name := "bench_" + strings.ToLower(rand.Text())
	// With a checkpoint, no trial pays for the writes of the one before.
	_, err = conn.Exec(ctx, "CREATE SCHEMA "+name+"; CHECKPOINT")
	return b.postgres.URL + "&search_path=" + name, err
}
