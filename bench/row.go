package main

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
)

// rowTimeout ends a row whose work never finishes.
const rowTimeout = 15 * time.Minute

// sample is one measurement of one side of a row.
type sample struct {
	took time.Duration
	// count is how many things were done, where the figure is a rate.
	count int
	// peak is the most resident memory, in bytes.
	peak int64
	// setting names the knobs that a peer did best with.
	setting string
}

// seconds returns the time that one thing took.
func (s sample) seconds() float64 { return s.took.Seconds() / float64(max(s.count, 1)) }

// trial does some work, checks that it was done, and says what it cost.
type trial func(context.Context) (sample, error)

// row is one comparison.
type row struct {
	name, work, beside string
	ours, theirs       trial
	rounds             int
	// time and memory each make a line of the table, where they are set.
	time, memory *target
}

// target is a bound on the ratio of two costs. With no factor, the ratio is only shown.
type target struct {
	factor float64
	// isSpeed says that theirs is divided by ours, and must reach the factor.
	isSpeed bool
}

func faster(factor float64) *target { return &target{factor, true} }
func within(factor float64) *target { return &target{factor, false} }

func (t target) judge(ours, theirs float64) (ratio float64, met bool) {
	if t.isSpeed {
		return theirs / ours, theirs/ours >= t.factor
	}
	return ours / theirs, ours/theirs <= t.factor
}

// result is a row's medians, or why there are none.
type result struct {
	row
	our, their sample
	err        error
}

// measure has the sides take turns, so that a noisy moment falls on both.
func (b *bench) measure(ctx context.Context, r row) result {
	ctx, cancel := context.WithTimeout(ctx, rowTimeout)
	defer cancel()
	if b.quick {
		r.rounds = 1
	}
	var samples [2][]sample
	for range r.rounds {
		for i, side := range []trial{r.ours, r.theirs} {
			s, err := side(ctx)
			if err != nil {
				return result{row: r, err: fmt.Errorf("%s: %w", []string{r.work, r.beside}[i], err)}
			}
			samples[i] = append(samples[i], s)
		}
	}
	return result{row: r, our: median(samples[0]), their: median(samples[1])}
}

// median takes the middle time and the middle peak, each on its own.
func median(samples []sample) sample {
	slices.SortFunc(samples, func(a, b sample) int { return cmp.Compare(a.peak, b.peak) })
	peak := samples[len(samples)/2].peak
	slices.SortFunc(samples, func(a, b sample) int { return cmp.Compare(a.seconds(), b.seconds()) })
	middle := samples[len(samples)/2]
	middle.peak = peak
	return middle
}

// tuned tries each of a peer's settings once, and from then on measures the fastest.
func tuned[S any](settings []S, try func(context.Context, S) (sample, error)) trial {
	var best *S
	return func(ctx context.Context) (sample, error) {
		if best == nil {
			fastest, err := fastestOf(ctx, settings, try)
			if err != nil {
				return sample{}, err
			}
			best = &fastest
		}
		s, err := try(ctx, *best)
		s.setting = fmt.Sprint(*best)
		return s, err
	}
}

func fastestOf[S any](ctx context.Context, settings []S, try func(context.Context, S) (sample, error)) (best S, err error) {
	var least float64
	for i, setting := range settings {
		s, err := try(ctx, setting)
		if err != nil {
			return best, fmt.Errorf("with %v: %w", setting, err)
		}
		if i == 0 || s.seconds() < least {
			best, least = setting, s.seconds()
		}
	}
	return best, nil
}

// expect fails when a count is not the one that the work should have left.
func expect(what string, got, want int) error {
	if got != want {
		return fmt.Errorf("%s: %d, not %d", what, got, want)
	}
	return nil
}

// receive waits for a value, or for the context to end.
func receive[T any](ctx context.Context, from <-chan T) (value T, err error) {
	select {
	case value = <-from:
		return value, nil
	case <-ctx.Done():
		return value, context.Cause(ctx)
	}
}

func pause(ctx context.Context, d time.Duration) error {
	_, err := receive(ctx, time.After(d))
	return err
}

// timeEach measures n calls, some at a time.
func timeEach(n, atOnce int, do func(int) error) (sample, error) {
	var group errgroup.Group
	group.SetLimit(atOnce)
	start := time.Now()
	for i := range n {
		group.Go(func() error { return do(i) })
	}
	err := group.Wait()
	return sample{took: time.Since(start), count: n}, err
}
