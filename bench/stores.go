package main

import (
	"context"
	"errors"
	"fmt"
)

const (
	reactTopic = "bench.react"
	reactJob   = "work.react"
	// reactBody finds the row that an event names.
	reactBody = `base = base.items
where = row.n == data.n
update "mark" {
  set = { state = data.state }
}`
	yearlyCron = `cron "yearly%d" {
  schedule = "0 0 1 1 *"
  publish "tell" {
    topic = "bench.year"
  }
}
`
)

// stock says how much a store holds.
type stock struct{ jobs, rows, runs int }

func (s stock) String() string {
	return fmt.Sprintf("%d jobs, %d rows, %d runs", s.jobs, s.rows, s.runs)
}

func (b *bench) stock(jobs, rows, runs int) stock {
	return stock{b.size(jobs), b.size(rows), b.size(runs)}
}

// store returns the runner of a store that rows share. The first to ask fills it, by real runs.
func (b *bench) store(ctx context.Context, s stock) (*runner, error) {
	if r := b.stores[s]; r != nil {
		return r, nil
	}
	own := []string{saveTrigger(), trigger("react", reactTopic, reactBody), fmt.Sprintf(yearlyCron, 0)}
	all := typicalProject(s.jobs-len(own), reviewFiles)
	all["work.hcl"] = project(own...)["work.hcl"]
	r, err := b.serve(ctx, all)
	if err != nil {
		return nil, err
	}
	fill := events{s.runs, func(i int) (string, string) { return saveTopic, numberPayload(i % s.rows) }}
	if _, err = r.runEach(ctx, saveJob, inBatches(largestBatch), fill); err == nil {
		err = r.expectRows(ctx, s.rows)
	}
	if err != nil {
		return nil, errors.Join(err, r.stop())
	}
	b.stores[s] = r
	return r, nil
}
