// Package schedule turns a job's schedule, every or at into instants.
package schedule

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"ravi/schema"
)

// Schedule is a series of ticks.
type Schedule interface {
	// Next returns the first tick strictly after an instant.
	Next(after time.Time) (time.Time, bool)
	// Between counts the ticks in (after, until], and returns the last keep of
	// them, oldest first. It does not visit the others.
	Between(after, until time.Time, keep int) (count int64, last []time.Time)
}

// Of returns a job's schedule, with ticks in the job's zone. `every` counts from
// anchor, which is not itself a tick.
func Of(job *schema.Job, anchor time.Time) (Schedule, error) {
	zone, err := Zone(job.Timezone)
	switch {
	case err != nil:
		return nil, err
	case job.Schedule != "":
		return Cron(job.Schedule, zone)
	case job.Every > 0:
		return interval{anchor.Round(0).In(zone), job.Every.Std()}, nil
	case !job.At.IsZero():
		return once{job.At.In(zone)}, nil
	}
	return nil, errors.New("the job has none of schedule, every and at")
}

// Upcoming returns the next n ticks, or as many as there are.
func Upcoming(s Schedule, after time.Time, n int) []time.Time {
	var ticks []time.Time
	for range n {
		tick, found := s.Next(after)
		if !found {
			break
		}
		ticks, after = append(ticks, tick), tick
	}
	return ticks
}

type interval struct {
	anchor time.Time
	every  time.Duration
}

// reached counts the ticks up to t, and returns the last of them, or the anchor.
func (i interval) reached(t time.Time) (count int64, last time.Time) {
	// It takes more than one turn only past the 292 years that a Duration holds.
	for last = i.anchor; t.Sub(last) >= i.every; {
		ticks := t.Sub(last) / i.every
		count, last = count+min(int64(ticks), math.MaxInt64-count), last.Add(ticks*i.every)
	}
	return count, last
}

func (i interval) Next(after time.Time) (time.Time, bool) {
	_, last := i.reached(after)
	return last.Add(i.every), true
}

func (i interval) Between(after, until time.Time, keep int) (int64, []time.Time) {
	_, i.anchor = i.reached(after)
	count, tick := i.reached(until)
	last := make([]time.Time, min(count, int64(max(keep, 0))))
	for n := range slices.Backward(last) {
		last[n], tick = tick, tick.Add(-i.every)
	}
	return count, last
}

type once struct{ at time.Time }

func (o once) Next(after time.Time) (time.Time, bool) {
	if !o.at.After(after) {
		return time.Time{}, false
	}
	return o.at, true
}

func (o once) Between(after, until time.Time, keep int) (int64, []time.Time) {
	switch {
	case !o.at.After(after) || o.at.After(until):
		return 0, nil
	case keep <= 0:
		return 1, nil
	}
	return 1, []time.Time{o.at}
}

// ParseAt reads the time of an `at`, and returns it in UTC. Without an offset it
// is a wall-clock time in zone, which a zone change moves as it does a tick.
func ParseAt(text string, zone *time.Location) (time.Time, error) {
	spelled := strings.Replace(strings.ToUpper(strings.TrimSpace(text)), " ", "T", 1)
	for _, layout := range []string{"2006-01-02T15:04:05", "2006-01-02T15:04"} {
		if at, err := time.Parse(layout+"Z07:00", spelled); err == nil {
			return at.UTC(), nil
		}
		if wall, err := time.Parse(layout, spelled); err == nil {
			return time.Unix(firstInstant(wall.Unix(), orUTC(zone)), int64(wall.Nanosecond())).UTC(), nil
		}
	}
	return time.Time{}, fmt.Errorf(`%q is not a time: write it as "2027-03-01T09:00", or with an offset as "2027-03-01T09:00:00-03:00"`, text)
}
