package main

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"time"

	_ "github.com/ncruces/go-sqlite3/driver" // the driver that ravi uses
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riversqlite"
	"github.com/riverqueue/river/rivermigrate"
	_ "modernc.org/sqlite" // the driver of River's own examples
)

const (
	modernc = "sqlite"
	ncruces = "sqlite3"
)

type riverSetting struct {
	driver  string
	workers int
	poll    time.Duration
}

func (s riverSetting) String() string {
	driver := map[string]string{modernc: "modernc", ncruces: "ncruces"}[s.driver]
	return fmt.Sprintf("the %s driver, %d workers, polling each %s", driver, s.workers, s.poll)
}

type riverJob struct{ N int }

func (riverJob) Kind() string { return "empty" }

type riverClient = river.Client[*sql.Tx]

// withRiver has measure put n jobs through a new queue, and checks that all completed.
// Its second argument waits for that.
func (b *bench) withRiver(ctx context.Context, setting riverSetting, n int, work func(int), measure func(*riverClient, func() error) (sample, error)) (s sample, err error) {
	dir, err := b.write(nil)
	if err != nil {
		return s, err
	}
	defer os.RemoveAll(dir)
	db, err := sql.Open(setting.driver, "file:"+filepath.Join(dir, "river.db")+
		"?_txlock=immediate&_pragma=journal_mode(wal)&_pragma=synchronous(full)&_pragma=cache_size(-16000)&_pragma=temp_store(memory)&_pragma=wal_autocheckpoint(4000)")
	if err != nil {
		return s, err
	}
	defer db.Close()
	client, err := newRiver(ctx, db, setting, work)
	if err != nil {
		return s, err
	}
	completed, unsubscribe := client.SubscribeConfig(&river.SubscribeConfig{ChanSize: n, Kinds: []river.EventKind{river.EventKindJobCompleted}})
	defer unsubscribe()
	if err := client.Start(ctx); err != nil {
		return s, err
	}
	s, err = measure(client, func() (err error) {
		for i := 0; i < n && err == nil; i++ {
			_, err = receive(ctx, completed)
		}
		return err
	})
	if err := errors.Join(err, client.Stop(ctx)); err != nil {
		return s, err
	}
	return s, checkRiver(ctx, db, n)
}

func newRiver(ctx context.Context, db *sql.DB, setting riverSetting, work func(int)) (*riverClient, error) {
	db.SetMaxOpenConns(1) // as the driver's documentation advises
	driver, quiet := riversqlite.New(db), slog.New(slog.DiscardHandler)
	migrator, err := rivermigrate.New(driver, &rivermigrate.Config{Logger: quiet})
	if err != nil {
		return nil, err
	}
	if _, err := migrator.Migrate(ctx, rivermigrate.DirectionUp, nil); err != nil {
		return nil, err
	}
	workers := river.NewWorkers()
	river.AddWorker(workers, river.WorkFunc(func(_ context.Context, job *river.Job[riverJob]) error {
		work(job.Args.N)
		return nil
	}))
	return river.NewClient(driver, &river.Config{
		Workers: workers, Logger: quiet, FetchCooldown: setting.poll, FetchPollInterval: setting.poll,
		Queues: map[string]river.QueueConfig{river.QueueDefault: {MaxWorkers: setting.workers}},
	})
}

func checkRiver(ctx context.Context, db *sql.DB, n int) error {
	const full = 2
	var completed, synchronous int
	err := db.QueryRowContext(ctx, `SELECT (SELECT count(*) FROM river_job WHERE state = 'completed'), synchronous FROM pragma_synchronous`).Scan(&completed, &synchronous)
	return errors.Join(err, expect("completed jobs", completed, n), expect("the synchronous pragma", synchronous, full))
}

func (b *bench) riverThroughput(n int) trial {
	var settings []riverSetting
	for _, driver := range []string{modernc, ncruces} {
		settings = append(settings, riverSetting{driver, 500, time.Millisecond}, riverSetting{driver, 2000, 20 * time.Millisecond},
			riverSetting{driver, river.QueueNumWorkersMax, 20 * time.Millisecond}, riverSetting{driver, river.QueueNumWorkersMax, 100 * time.Millisecond})
	}
	return tuned(settings, func(ctx context.Context, setting riverSetting) (sample, error) {
		return b.withRiver(ctx, setting, n, func(int) {}, func(client *riverClient, awaitAll func() error) (sample, error) {
			start := time.Now()
			for first := 0; first < n; first += batchSize {
				jobs := make([]river.InsertManyParams, min(batchSize, n-first))
				for i := range jobs {
					jobs[i].Args = riverJob{first + i}
				}
				if _, err := client.InsertManyFast(ctx, jobs); err != nil {
					return sample{}, err
				}
			}
			err := awaitAll()
			return sample{took: time.Since(start), count: n}, err
		})
	})
}

func (b *bench) riverLatency(n int) trial {
	settings := []riverSetting{{modernc, 100, time.Millisecond}, {ncruces, 100, time.Millisecond}}
	return tuned(settings, func(ctx context.Context, setting riverSetting) (sample, error) {
		watch := newStopwatch(n)
		return b.withRiver(ctx, setting, n, watch.started, func(client *riverClient, awaitAll func() error) (sample, error) {
			s, err := watch.p99(ctx, func(i int) error {
				_, err := client.Insert(ctx, riverJob{i}, nil)
				return err
			})
			if err != nil {
				return s, err
			}
			return s, awaitAll()
		})
	})
}
