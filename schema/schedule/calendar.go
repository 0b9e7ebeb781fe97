package schedule

import (
	"iter"
	"math/bits"
	"time"
)

// set holds small numbers, one bit each.
type set uint64

func (s set) has(n int) bool  { return s&(1<<n) != 0 }
func (s set) size() int       { return bits.OnesCount64(uint64(s)) }
func (s set) below(n int) int { return (s & (1<<n - 1)).size() }

// nth returns the member that has n smaller ones.
func (s set) nth(n int) int {
	for range n {
		s &= s - 1
	}
	return bits.TrailingZeros64(uint64(s))
}

// calendar is the wall-clock times that a cron schedule names.
type calendar struct {
	seconds, minutes, hours, months set
	days                            set
	lastDay                         bool
	// weekdays holds the days of the week that count in every week, in the first
	// to fifth of their month, and in the last.
	weekdays [lastWeek + 1]set
	// anyDay and anyWeekday say that the field is *, which leaves it to the other.
	anyDay, anyWeekday bool
}

const (
	everyWeek = 0
	lastWeek  = 6
)

func (c *calendar) hasDate(midnight int64) bool {
	date := time.Unix(midnight, 0).UTC()
	_, month, day := date.Date()
	if !c.months.has(int(month)) {
		return false
	}
	monthEndsIn := func(days int64) bool { return time.Unix(midnight+days*secondsPerDay, 0).UTC().Month() != month }
	weekday := int(date.Weekday())
	byDay := c.days.has(day) || c.lastDay && monthEndsIn(1)
	byWeekday := (c.weekdays[everyWeek] | c.weekdays[(day+6)/7]).has(weekday) ||
		c.weekdays[lastWeek].has(weekday) && monthEndsIn(7)
	if c.anyDay || c.anyWeekday {
		return byDay && byWeekday
	}
	return byDay || byWeekday
}

func (c *calendar) everyHour() bool { return c.hours.size() == 24 }

// rank counts the times of day that come before a second of the day.
func (c *calendar) rank(second int64) int {
	hour, minute := int(second/3600), int(second/60%60)
	rank := c.hours.below(hour) * c.minutes.size() * c.seconds.size()
	if c.hours.has(hour) {
		rank += c.minutes.below(minute) * c.seconds.size()
		if c.minutes.has(minute) {
			rank += c.seconds.below(int(second % 60))
		}
	}
	return rank
}

// timeOfDay is the inverse of rank.
func (c *calendar) timeOfDay(rank int) int64 {
	minutes := rank / c.seconds.size()
	return int64(c.hours.nth(minutes/c.minutes.size())*3600 +
		c.minutes.nth(minutes%c.minutes.size())*60 +
		c.seconds.nth(rank%c.seconds.size()))
}

// batch is the ticks of one day whose ranks are in [first, end). It is never empty.
type batch struct {
	midnight   int64
	first, end int
}

func (b batch) size() int { return b.end - b.first }

// batches yields, day by day, the wall times in [from, to) that c names.
func (c *calendar) batches(from, to int64) iter.Seq[batch] {
	return func(yield func(batch) bool) {
		for midnight := startOfDay(from); midnight < to && from < to; midnight += secondsPerDay {
			if !c.hasDate(midnight) {
				continue
			}
			b := batch{midnight, c.rank(max(from-midnight, 0)), c.rank(min(to-midnight, secondsPerDay))}
			if b.size() > 0 && !yield(b) {
				return
			}
		}
	}
}

// namesAny reports whether c names a wall time in [from, to).
func (c *calendar) namesAny(from, to int64) bool {
	for range c.batches(from, to) {
		return true
	}
	return false
}
