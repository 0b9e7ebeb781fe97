package main

import (
	"context"
	"fmt"
	"strings"
)

// shape is a kind of input that can be had at any size.
type shape struct {
	name string
	// what says what the size counts.
	what  string
	size  int
	trial func(size int) trial
}

// mostGrowth is how much more ten times the input may cost.
const mostGrowth = 12

func (b *bench) shapeRows() (rows []row) {
	for _, s := range []shape{
		{"range-filters", "triggers with no equality test", 1000, b.rangeFilters},
		{"wildcards", "triggers with a wildcard topic each", 1000, b.wildcards},
		{"payloads", "events of 100 KB", 2000, b.largePayloads},
		{"deep-queue", "runs queued for one job", 100_000, b.backlog},
		{"deep-queue-drain", "shell runs of one job, one at a time", 10_000, b.draining("")},
		{"groups", "groups of one shell run", 10_000, b.draining("group = data.n")},
		{"sweep", "rows swept", 100_000, b.sweeping},
		{"huge-file", "jobs planned from one file", 8000, func(n int) trial { return b.plan(n, 1) }},
		{"tiny-files", "files of one job planned", 5000, func(n int) trial { return b.plan(n, n) }},
	} {
		n := b.size(s.size)
		rows = append(rows, row{name: wide + "/" + s.name, work: fmt.Sprintf("%d %s", n, s.what), beside: fmt.Sprint(n / 10), rounds: 1,
			time: within(mostGrowth), memory: within(mostGrowth), ours: inTotal(s.trial(n)), theirs: inTotal(s.trial(n / 10))})
	}
	return rows
}

// inTotal gives the whole time of a trial that gives a rate.
func inTotal(t trial) trial {
	return func(ctx context.Context) (sample, error) {
		s, err := t(ctx)
		s.count = 0
		return s, err
	}
}

func (b *bench) rangeFilters(triggers int) trial {
	return b.served(filterProject(byRange, triggers), withPeak(filterEvents(b.size(10_000))))
}

func (b *bench) wildcards(triggers int) trial {
	const each = 10
	e := events{each * triggers, func(i int) (string, string) {
		return fmt.Sprintf("bench.t%d.e%d", i%triggers, i), numberPayload(i)
	}}
	listeners := func() files { return project(repeat(trigger("t%[1]d", "bench.t%[1]d.*", insertStep), 0, triggers)) }
	return b.served(listeners, withPeak(func(ctx context.Context, r *runner) (sample, error) {
		s, err := r.runEach(ctx, anyJob, inBatches(batchSize), e)
		if err != nil {
			return s, err
		}
		return s, r.expectRows(ctx, e.count)
	}))
}

func (b *bench) largePayloads(n int) trial {
	text := strings.Repeat("0123456789", 10_000)
	e := events{n, func(i int) (string, string) { return saveTopic, fmt.Sprintf(`{"text":%q,"n":"%d"}`, text, i) }}
	return b.served(func() files { return project(saveTrigger()) }, withPeak(saving(inBatches(10), e)))
}

// draining sends events far faster than their shell steps can run.
func (b *bench) draining(attribute string) func(int) trial {
	return func(n int) trial { return b.served(shellProject(attribute), withPeak(shellEvents(n))) }
}

func (b *bench) sweeping(rows int) trial {
	const sweep = `sweep "all" {
  covers = [trigger.save]
  every  = "24h"
  base   = base.items
  where  = row.state == "new"
  update "mark" {
    set = { state = "swept" }
  }
}
`
	return b.served(func() files { return project(saveTrigger(), sweep) }, withPeak(func(ctx context.Context, r *runner) (sample, error) {
		if _, err := saving(inBatches(largestBatch), numbered(saveTopic, rows))(ctx, r); err != nil {
			return sample{}, err
		}
		return r.timeRuns(ctx, "work.all", rows, func() error {
			_, err := output(command(ctx, r.Dir, r.Path, "cron", "run", "work.all", "--execute"))
			return err
		})
	}))
}
