package main

import (
	"context"
	"fmt"
	"os"
)

const (
	// reviewFiles is how many files a typical project has.
	reviewFiles = 20
	isValid     = "No errors"
)

func (b *bench) reviewRows() []row {
	n := b.size(1000)
	jobs := fmt.Sprintf("%d jobs", n)
	version := func(ctx context.Context) (sample, error) {
		return b.timed(ctx, b.dir, "ravi", b.program("ravi"), "version")
	}
	parse := b.inProject(n, reviewFiles, func(ctx context.Context, dir string) (sample, error) {
		return b.timed(ctx, dir, fmt.Sprintf("parsed %d jobs", n), b.program("parse"))
	})
	return []row{
		{name: "plan", work: jobs + ", no change", beside: "tofu plan", rounds: 5, time: faster(8),
			ours: b.plan(n, reviewFiles), theirs: b.tofuPlan(n)},
		{name: "validate", work: jobs, beside: "only parsing them", rounds: 11, time: within(1.5),
			ours: b.validate(n, reviewFiles), theirs: parse},
		{name: "apply", work: jobs + ", all new", beside: "tofu apply", rounds: 3, time: faster(8),
			ours: b.inProject(n, reviewFiles, b.applying(n, reviewFiles)), theirs: b.tofuApply(n)},
		{name: "validate-small", work: "10 jobs", beside: "ravi version", rounds: 21, time: within(3),
			ours: b.validate(10, 1), theirs: version},
		{name: "plan-small", work: "10 jobs", beside: "ravi version", rounds: 21, time: within(3),
			ours: b.plan(10, 1), theirs: version},
		{name: "plan-large", work: fmt.Sprintf("%d jobs", 10*n), beside: jobs, rounds: 3, time: within(12), memory: within(12),
			ours: b.plan(10*n, reviewFiles), theirs: b.plan(n, reviewFiles)},
	}
}

// inProject makes a trial that has a new typical project each time.
func (b *bench) inProject(jobs, fileCount int, measure func(context.Context, string) (sample, error)) trial {
	return func(ctx context.Context) (sample, error) {
		dir, err := b.write(typicalProject(jobs, fileCount))
		if err != nil {
			return sample{}, err
		}
		defer os.RemoveAll(dir)
		return measure(ctx, dir)
	}
}

func planSummary(created int) string {
	return fmt.Sprintf(`"summary":{"create":%d,"update":0,"delete":0`, created)
}

func (b *bench) applying(jobs, fileCount int) func(context.Context, string) (sample, error) {
	// Each file has a routine, and the project has a notifier and a base.
	created := jobs + min(jobs, fileCount) + 2
	return func(ctx context.Context, dir string) (sample, error) {
		return b.timed(ctx, dir, planSummary(created), b.program("ravi"), "apply", "--json")
	}
}

func (b *bench) validate(jobs, fileCount int) trial {
	return b.inProject(jobs, fileCount, func(ctx context.Context, dir string) (sample, error) {
		return b.timed(ctx, dir, isValid, b.program("ravi"), "validate")
	})
}

func (b *bench) plan(jobs, fileCount int) trial {
	return b.inProject(jobs, fileCount, func(ctx context.Context, dir string) (sample, error) {
		if _, err := b.applying(jobs, fileCount)(ctx, dir); err != nil {
			return sample{}, err
		}
		return b.timed(ctx, dir, planSummary(0), b.program("ravi"), "plan", "--json")
	})
}
