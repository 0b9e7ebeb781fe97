// Package sim plays a project's tests on the real engine, with a virtual clock,
// mocks for external steps, and a store that lives in memory.
package sim

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"ravi/schema/scenario"
)

// Options says how tests are played.
type Options struct {
	// Chaos plays each test that passes again, under each upset.
	Chaos bool
	// Executable and Environ are for steps that really run.
	Executable string
	Environ    []string
	// Progress, where set, hears of each play that ends, and of how many are known of.
	Progress func(done, total int)
}

// Report is what came of a project's tests. The same tests give the same report.
type Report struct {
	Passed int      `json:"passed"`
	Failed int      `json:"failed"`
	Tests  []Result `json:"tests"`
	// Unreached has the jobs that no test ran, and the steps of the others that none did.
	Unreached Unreached `json:"unreached"`
}

// Unreached lists addresses.
type Unreached struct {
	Jobs  []string `json:"jobs"`
	Steps []string `json:"steps"`
}

// Result is what came of one test.
type Result struct {
	Name string `json:"name"`
	scenario.Place
	Passed   bool      `json:"passed"`
	Failures []Failure `json:"failures,omitempty"`
	Chaos    *Chaos    `json:"chaos,omitempty"`

	reached map[string]bool
	real    recording
}

// Failure is an assertion that did not hold, or a block that could not be done.
type Failure struct {
	scenario.Place
	Message  string   `json:"message"`
	Timeline []Moment `json:"timeline"`
}

// Run plays tests. It fails only when ctx ends.
func Run(ctx context.Context, tests []scenario.Test, options Options) (Report, error) {
	report := Report{Tests: make([]Result, len(tests))}
	pool := &pool{progress: options.Progress}
	pool.each(len(tests), func(i int) { report.Tests[i] = runTest(ctx, &tests[i], options) })
	for i := range report.Tests {
		result := &report.Tests[i]
		if options.Chaos && result.Passed {
			result.Chaos = shake(ctx, &tests[i], result.real, pool)
			result.Passed = result.Chaos.Fault == nil
		}
		if result.Passed {
			report.Passed++
		} else {
			report.Failed++
		}
	}
	report.Unreached = unreached(tests, report.Tests)
	return report, context.Cause(ctx)
}

func runTest(ctx context.Context, test *scenario.Test, options Options) Result {
	box := &sandbox{options: options, bundle: test.Bundle, results: recording{}}
	result := Result{Name: test.Name, Place: test.Place, real: box.results}
	h, err := play(ctx, test, upset{}, box, func(p *player) { result.Failures = p.perform(test.Actions) })
	if err = errors.Join(err, box.close()); err != nil {
		result.Failures = append(result.Failures, Failure{cmp.Or(h.stoppedAt, test.Place), err.Error(), h.timeline()})
	}
	result.Passed, result.reached = len(result.Failures) == 0, h.reached
	return result
}

func unreached(tests []scenario.Test, results []Result) Unreached {
	jobs, steps := map[string]bool{}, map[string]bool{}
	reached := map[string]bool{}
	for _, result := range results {
		maps.Copy(reached, result.reached)
	}
	for _, test := range tests {
		for _, job := range test.Bundle.Manifest.Jobs {
			if !reached[job.Address] && !job.Disabled {
				jobs[job.Address] = true
			}
		}
		for address, step := range scenario.Steps(test.Bundle.Manifest) {
			owner := address[:len(address)-len(step.Label)-1]
			if !reached[address] && (reached[owner] || test.Bundle.Manifest.Job(owner) == nil) {
				steps[address] = true
			}
		}
	}
	sorted := func(set map[string]bool) []string { return append([]string{}, slices.Sorted(maps.Keys(set))...) }
	return Unreached{sorted(jobs), sorted(steps)}
}
