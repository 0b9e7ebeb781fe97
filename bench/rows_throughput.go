package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
)

func (b *bench) throughputRows() []row {
	n, shells, filtered, triggers := b.size(20_000), b.size(4000), b.size(100_000), b.size(1000)
	durable := func(send feed) trial {
		return b.served(func() files { return project(saveTrigger()) }, saving(send, numbered(saveTopic, n)))
	}
	const batched, riverName = "runs of one insert, events in atomic batches of 100", "River, empty jobs in batches of 100"
	river := b.riverThroughput(n, modernc, ncruces)
	return []row{
		{name: "filter", work: fmt.Sprintf("events past %d triggers", triggers), beside: "past 1", rounds: 3, time: within(3),
			ours: b.filtering(byEquality, triggers, filtered), theirs: b.filtering(byEquality, 1, filtered)},
		{name: "durable-river", work: batched, beside: riverName, rounds: 3, time: faster(3),
			ours: durable(inBatches(batchSize)), theirs: river},
		{name: "durable-plain", work: "the same runs, plain publishes with a sync each", beside: riverName, rounds: 3, time: faster(0),
			ours: durable(plainly), theirs: river},
		{name: "durable-emit", work: "the same runs, one ravi emit of all", beside: riverName, rounds: 3, time: faster(0),
			ours: durable(byEmit), theirs: river},
		{name: "durable-temporal", work: batched, beside: "Temporal, one-activity workflows", rounds: 3, time: faster(150),
			ours: durable(inBatches(batchSize)), theirs: b.temporalThroughput(b.size(500))},
		{name: "shell", work: "shell runs, 8 at once", beside: "sh -c true from Go", rounds: 3, time: faster(0.7),
			ours: b.served(shellProject(fmt.Sprint("concurrency = ", shellsAtOnce)), shellEvents(shells)), theirs: bareShells(shells)},
		{name: "shell-floor", work: "no ravi, only a trigger's three files and two pipes", beside: "sh -c true from Go", rounds: 3, time: faster(0),
			ours: b.equippedShells(shells), theirs: bareShells(shells)},
	}
}

// The triggers of the filter rows. Each is a template that takes its number, and matches only that.
const (
	filterTopic = "bench.filter"
	byEquality  = `data.n == "%[1]d"`
	byRange     = `data.size >= %[1]d && data.size < %[1]d.5`
)

// filtering measures events that no trigger wants, up to a last one that the first trigger does.
func (b *bench) filtering(filter string, triggers, n int) trial {
	return b.served(filterProject(filter, triggers), filterEvents(n))
}

func filterProject(filter string, triggers int) func() files {
	return func() files {
		return project(repeat(trigger("t%[1]d", filterTopic, "filter = "+filter, insertStep), 0, triggers))
	}
}

func filterEvents(n int) workload {
	const job = "work.t0"
	e := events{n, func(i int) (string, string) {
		return filterTopic, fmt.Sprintf(`{"n":"%[1]d","size":%[1]d}`, i+1-n)
	}}
	return func(ctx context.Context, r *runner) (sample, error) {
		s, err := r.timeRuns(ctx, job, 1, func() error { return inBatches(largestBatch)(ctx, r, e) })
		if err != nil {
			return s, err
		}
		s.count = n
		status, err := r.list(ctx, "status")
		if err != nil {
			return s, err
		}
		i := slices.IndexFunc(status.Items, func(entry item) bool { return entry.Address == job })
		if i < 0 {
			return s, fmt.Errorf("status does not list %s", job)
		}
		return s, expect("filtered events", status.Items[i].Counters.Filtered, n-1)
	}
}

const (
	shellTopic   = "bench.shell"
	shellsAtOnce = 8
)

func shellProject(attribute string) func() files {
	return func() files {
		return project(trigger("shell", shellTopic, attribute, `shell "run" { command = "true" }`))
	}
}

func shellEvents(n int) workload {
	return func(ctx context.Context, r *runner) (sample, error) {
		return r.runEach(ctx, "work.shell", inBatches(batchSize), numbered(shellTopic, n))
	}
}

func bareShells(n int) trial {
	return func(ctx context.Context) (sample, error) {
		sh, err := exec.LookPath("sh")
		if err != nil {
			return sample{}, err
		}
		return timeEach(n, shellsAtOnce, func(int) error { return exec.CommandContext(ctx, sh, "-c", "true").Run() })
	}
}

// equippedShells is bareShells with what any runner owes a trigger's step: input files, and pipes for its output.
func (b *bench) equippedShells(n int) trial {
	return func(ctx context.Context) (sample, error) {
		return timeEach(n, shellsAtOnce, func(i int) (err error) {
			for _, name := range []string{"data", "event", "events"} {
				path := filepath.Join(b.dir, fmt.Sprint(name, i))
				err = errors.Join(err, os.WriteFile(path, []byte(numberPayload(i)), 0o600))
				defer os.Remove(path)
			}
			_, failure := exec.CommandContext(ctx, "/bin/sh", "-c", "true").Output()
			return errors.Join(err, failure)
		})
	}
}
