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

	"github.com/jackc/pgx/v5/pgxpool"
	_ "github.com/ncruces/go-sqlite3/driver" // the driver that ravi uses
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/riverdriver/riversqlite"
	"github.com/riverqueue/river/rivermigrate"
	"github.com/riverqueue/river/rivertype"
	_ "modernc.org/sqlite" // the driver of River's own examples
)

const (
	modernc   = "sqlite"
	ncruces   = "sqlite3"
	pgxDriver = "pgx"
)

type riverSetting struct {
	driver  string
	workers int
	poll    time.Duration
}

func (s riverSetting) String() string {
	driver := map[string]string{modernc: "modernc", ncruces: "ncruces", pgxDriver: "pgx"}[s.driver]
	return fmt.Sprintf("the %s driver, %d workers, polling each %s", driver, s.workers, s.poll)
}

type riverJob struct{ N int }

func (riverJob) Kind() string { return "empty" }

// riverQueue is a client of either database.
type riverQueue interface {
	Insert(context.Context, river.JobArgs, *river.InsertOpts) (*rivertype.JobInsertResult, error)
	InsertManyFast(context.Context, []river.InsertManyParams) (int, error)
}

// riverLoad is some jobs to put through a new queue.
type riverLoad struct {
	count int
	work  func(int)
	// measure inserts them. Its second argument waits until all have completed.
	measure func(riverQueue, func() error) (sample, error)
}

func (b *bench) riverOnSQLite(ctx context.Context, setting riverSetting, load riverLoad) (s sample, err error) {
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
	db.SetMaxOpenConns(1) // as the driver's documentation advises
	if s, err = runRiver(ctx, riversqlite.New(db), setting, load); err != nil {
		return s, err
	}
	return s, checkRiver(ctx, db, load.count)
}

func (b *bench) riverOnPostgres(ctx context.Context, setting riverSetting, load riverLoad) (s sample, err error) {
	url, err := b.database(ctx)
	if err != nil {
		return s, err
	}
	pool, err := pgxpool.New(ctx, url)
	if err != nil {
		return s, err
	}
	defer pool.Close()
	if s, err = runRiver(ctx, riverpgxv5.New(pool), setting, load); err != nil {
		return s, err
	}
	var completed int
	err = pool.QueryRow(ctx, `SELECT count(*) FROM river_job WHERE state = 'completed'`).Scan(&completed)
	return s, errors.Join(err, expect("completed jobs", completed, load.count))
}

func runRiver[Tx any](ctx context.Context, driver riverdriver.Driver[Tx], setting riverSetting, load riverLoad) (s sample, err error) {
	client, err := newRiver(ctx, driver, setting, load.work)
	if err != nil {
		return s, err
	}
	completed, unsubscribe := client.SubscribeConfig(&river.SubscribeConfig{ChanSize: load.count, Kinds: []river.EventKind{river.EventKindJobCompleted}})
	defer unsubscribe()
	if err := client.Start(ctx); err != nil {
		return s, err
	}
	s, err = load.measure(client, func() (err error) {
		for i := 0; i < load.count && err == nil; i++ {
			_, err = receive(ctx, completed)
		}
		return err
	})
	return s, errors.Join(err, client.Stop(ctx))
}

func newRiver[Tx any](ctx context.Context, driver riverdriver.Driver[Tx], setting riverSetting, work func(int)) (*river.Client[Tx], error) {
	quiet := slog.New(slog.DiscardHandler)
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

// riverThroughput is measured on PostgreSQL for the driver pgx, and else on SQLite.
func (b *bench) riverThroughput(n int, drivers ...string) trial {
	var settings []riverSetting
	for _, driver := range drivers {
		settings = append(settings, riverSetting{driver, 500, time.Millisecond}, riverSetting{driver, 2000, 20 * time.Millisecond},
			riverSetting{driver, river.QueueNumWorkersMax, 20 * time.Millisecond}, riverSetting{driver, river.QueueNumWorkersMax, 100 * time.Millisecond})
	}
	return tuned(settings, func(ctx context.Context, setting riverSetting) (sample, error) {
		load := riverLoad{n, func(int) {}, func(queue riverQueue, awaitAll func() error) (sample, error) {
			start := time.Now()
			for first := 0; first < n; first += batchSize {
				jobs := make([]river.InsertManyParams, min(batchSize, n-first))
				for i := range jobs {
					jobs[i].Args = riverJob{first + i}
				}
				if _, err := queue.InsertManyFast(ctx, jobs); err != nil {
					return sample{}, err
				}
			}
			err := awaitAll()
			return sample{took: time.Since(start), count: n}, err
		}}
		if setting.driver == pgxDriver {
			return b.riverOnPostgres(ctx, setting, load)
		}
		return b.riverOnSQLite(ctx, setting, load)
	})
}

func (b *bench) riverLatency(n int) trial {
	settings := []riverSetting{{modernc, 100, time.Millisecond}, {ncruces, 100, time.Millisecond}}
	return tuned(settings, func(ctx context.Context, setting riverSetting) (sample, error) {
		watch := newStopwatch(n)
		return b.riverOnSQLite(ctx, setting, riverLoad{n, watch.started, func(queue riverQueue, awaitAll func() error) (sample, error) {
			s, err := watch.p99(ctx, func(i int) error {
				_, err := queue.Insert(ctx, riverJob{i}, nil)
				return err
			})
			if err != nil {
				return s, err
			}
			return s, awaitAll()
		}})
	})
}
