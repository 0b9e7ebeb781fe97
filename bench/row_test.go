package main

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"
)

func replay(seconds ...time.Duration) trial {
	return func(context.Context) (sample, error) {
		s := sample{took: seconds[0] * time.Second}
		seconds = seconds[1:]
		return s, nil
	}
}

func TestTableJudgesMediansAndNamesFailures(t *testing.T) {
	broken := func(context.Context) (sample, error) { return sample{}, errors.New("not installed") }
	var results []result
	for _, r := range []row{
		{name: "quick", rounds: 3, time: faster(4), ours: replay(2, 90, 1), theirs: replay(8, 1, 9)},
		{name: "slow", rounds: 1, time: within(2), ours: replay(3), theirs: replay(1)},
		{name: "absent", beside: "peer", rounds: 1, time: faster(2), ours: replay(1), theirs: broken},
	} {
		results = append(results, new(bench).measure(t.Context(), r))
	}
	var table strings.Builder
	if err := writeTable(&table, results); err == nil || err.Error() != "could not measure absent: peer: not installed" {
		t.Errorf("the error is %v", err)
	}
	words := strings.Join(strings.Fields(table.String()), " ")
	for _, want := range []string{"quick 2.00 s 8.00 s 4× speed ≥ 4× met", "slow 3.00 s 1.00 s 3× cost ≤ 2× MISSED", "absent not measured"} {
		if !strings.Contains(words, want) {
			t.Errorf("no %q in:\n%s", want, &table)
		}
	}
}

func TestAPeerGetsItsFastestSetting(t *testing.T) {
	s, err := tuned([]time.Duration{3, 1, 2}, func(_ context.Context, d time.Duration) (sample, error) { return sample{took: d}, nil })(t.Context())
	if err != nil || s.took != 1 || s.setting != "1ns" {
		t.Errorf("got %+v, %v", s, err)
	}
}

func TestWideRowsRunOnlyWhenAskedFor(t *testing.T) {
	for pattern, want := range map[string]bool{"": false, "wide": true, "status": false, "wide/status": true} {
		rows, err := pick(new(bench).rows(), pattern)
		if got := slices.ContainsFunc(rows, row.isWide); err != nil || got != want {
			t.Errorf("%q picks wide rows: %t, %v", pattern, got, err)
		}
	}
}
