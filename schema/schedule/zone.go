package schedule

import (
	"fmt"
	"iter"
	"math"
	"sync"
	"time"
	_ "time/tzdata" // zones must work on a machine that has none installed
)

const (
	secondsPerDay = 24 * 60 * 60
	// widestShift is more than any zone change has moved a clock, and any offset.
	widestShift = 2 * secondsPerDay
	// horizon is the year 10000, where schedules end.
	horizon = 253402300800
)

// zones saves reading a zone's data again. It holds only real zones, so it stays small.
var zones sync.Map

// Zone returns the zone of an IANA name; "" is UTC. The machine's own zone is
// refused, since a plan must mean the same on every machine.
func Zone(name string) (*time.Location, error) {
	if name == "" {
		return time.UTC, nil
	}
	if zone, found := zones.Load(name); found {
		return zone.(*time.Location), nil
	}
	if name == "Local" || name == "localtime" {
		return nil, fmt.Errorf(`the time zone %q differs from machine to machine: name one, such as "America/Sao_Paulo"`, name)
	}
	zone, err := time.LoadLocation(name)
	// Names in lower case are files that only some machines keep beside their zones.
	if err != nil || name[0] < 'A' || name[0] > 'Z' {
		return nil, fmt.Errorf(`unknown time zone %q: use an IANA name, such as "America/Sao_Paulo" or "UTC"`, name)
	}
	zones.Store(name, zone)
	return zone, nil
}

func orUTC(zone *time.Location) *time.Location {
	if zone == nil {
		return time.UTC
	}
	return zone
}

// period is a stretch of real time with one offset. Instants are Unix seconds,
// and a wall time is an instant plus its offset.
type period struct {
	start, end, offset int64
	// unseen is the first wall time that no earlier period has shown. It is below
	// the period's first where the clock jumped ahead, and above where it went back.
	unseen int64
}

// periods yields the zone's periods, from one that starts well before from.
func periods(zone *time.Location, from int64) iter.Seq[period] {
	return func(yield func(period) bool) {
		p := period{end: from - widestShift, unseen: math.MinInt64}
		for p.end < horizon {
			t := time.Unix(p.end, 0).In(zone)
			_, offset := t.Zone()
			p.start, p.end, p.offset = p.end, periodEnd(t), int64(offset)
			if p.unseen == math.MinInt64 {
				p.unseen = p.start + p.offset
			}
			if !yield(p) {
				return
			}
			p.unseen = max(p.unseen, p.end+p.offset)
		}
	}
}

func periodEnd(t time.Time) int64 {
	_, end := t.ZoneBounds()
	switch {
	case end.IsZero():
		return horizon
	case !end.After(t):
		// On the last day of a leap year, ZoneBounds can end before it starts.
		return startOfDay(t.Unix()) + secondsPerDay
	}
	return min(end.Unix(), horizon)
}

func startOfDay(seconds int64) int64 {
	return seconds - (seconds%secondsPerDay+secondsPerDay)%secondsPerDay
}

// firstInstant returns when the zone's clock first shows wall, or jumps past it.
func firstInstant(wall int64, zone *time.Location) int64 {
	for p := range periods(zone, wall) {
		if wall < p.end+p.offset {
			return max(wall-p.offset, p.start)
		}
	}
	return horizon
}
