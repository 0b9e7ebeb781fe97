package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"time"
)

func (b *bench) scaleRows() []row {
	many, few, schedules := b.size(1_000_000), b.size(10_000), b.size(10_000)
	window := time.Duration(b.size(2000)) * 10 * time.Millisecond
	long, short := b.stock(10, 1000, 1_000_000), b.stock(10, 1000, 10_000)
	full, sparse := b.stock(10, 100_000, 100_000), b.stock(10, 1000, 100_000)
	history := func(name string, on func(stock) trial) row {
		return row{name: name, work: long.String(), beside: short.String(), rounds: 21, time: within(2), ours: on(long), theirs: on(short)}
	}
	return []row{
		{name: "backlog", work: fmt.Sprintf("%d events waiting", many), beside: fmt.Sprint(few), rounds: 1, memory: within(2),
			ours: b.backlog(many), theirs: b.backlog(few)},
		{name: "backlog-held", work: fmt.Sprintf("a runner started on %d waiting events", many), beside: fmt.Sprint(few), rounds: 1, memory: within(2),
			ours: b.heldBacklog(many), theirs: b.heldBacklog(few)},
		{name: "idle", work: fmt.Sprintf("CPU time with %d schedules", schedules), beside: "the time that passed", rounds: 1, time: within(0.01),
			ours: b.idling(schedules, window), theirs: func(context.Context) (sample, error) { return sample{took: window}, nil }},
		{name: "reaction", work: fmt.Sprintf("finding a row among %d", full.rows), beside: fmt.Sprintf("among %d", sparse.rows), rounds: 5, time: within(2),
			ours: b.reacting(full), theirs: b.reacting(sparse)},
		history("status", b.invoking(invocation{"status", saveJob})),
		history("runs-list", b.invoking(invocation{"runs list", saveJob})),
		history("web-page", b.requesting(request{path: "/", want: saveJob})),
	}
}

// cooling is a project whose events queue up behind its one job's cooldown.
func cooling() files { return project(saveTrigger(`cooldown = "24h"`)) }

func queueing(n int) workload {
	return func(ctx context.Context, r *runner) (sample, error) {
		start := time.Now()
		// The first one runs, and starts the cooldown.
		if err := inBatches(largestBatch)(ctx, r, numbered(saveTopic, n+1)); err != nil {
			return sample{}, err
		}
		err := r.awaitRuns(ctx, saveJob, "queued", n)
		return sample{took: time.Since(start), count: n}, err
	}
}

// backlog includes the burst that makes the queue.
func (b *bench) backlog(n int) trial { return b.served(cooling, withPeak(queueing(n))) }

// heldBacklog leaves that out: another runner takes over the queue, and adds one event to it.
func (b *bench) heldBacklog(n int) trial {
	return b.served(cooling, withPeak(func(ctx context.Context, r *runner) (sample, error) {
		if _, err := queueing(n)(ctx, r); err != nil {
			return sample{}, err
		}
		if err := r.restart(ctx); err != nil {
			return sample{}, err
		}
		if err := plainly(ctx, r, numbered(saveTopic, 1)); err != nil {
			return sample{}, err
		}
		return sample{}, r.awaitRuns(ctx, saveJob, "queued", n+1)
	}))
}

func (b *bench) idling(schedules int, window time.Duration) trial {
	crons := func() files { return project(repeat(yearlyCron, 0, schedules)) }
	return b.served(crons, func(ctx context.Context, r *runner) (sample, error) {
		// What is left of starting up is not idling.
		if err := pause(ctx, window/10); err != nil {
			return sample{}, err
		}
		before, errBefore := r.cpuTime()
		errPause := pause(ctx, window)
		after, errAfter := r.cpuTime()
		status, errStatus := r.list(ctx, "status")
		if err := errors.Join(errBefore, errPause, errAfter, errStatus); err != nil {
			return sample{}, err
		}
		scheduled := slices.DeleteFunc(status.Items, func(job item) bool { return job.NextTickAt.IsZero() })
		return sample{took: after - before}, expect("jobs with a next tick", len(scheduled), schedules)
	})
}

// reacting measures events that each change one row, from all over the base.
func (b *bench) reacting(s stock) trial {
	const stride = 7919 // a prime, so that no row comes twice before all have come
	return func(ctx context.Context) (sample, error) {
		r, err := b.store(ctx, s)
		if err != nil {
			return sample{}, err
		}
		mark := rand.Text()
		return r.runEach(ctx, reactJob, inBatches(batchSize), events{b.size(10_000), func(i int) (string, string) {
			return reactTopic, fmt.Sprintf(`{"n":"%d","state":"%s%d"}`, i*stride%s.rows, mark, i)
		}})
	}
}
