package schedule

import (
	"iter"
	"time"
)

// Cron returns the ticks of a cron schedule in a zone; nil is UTC. A wall-clock
// time that a zone change skips fires once, at the change, and one that it
// repeats fires the first time. A schedule for every hour follows real time.
func Cron(spec string, zone *time.Location) (Schedule, error) {
	c, err := parseCalendar(spec)
	if err != nil {
		return nil, err
	}
	return &cronSchedule{c, orUTC(zone)}, nil
}

type cronSchedule struct {
	*calendar
	zone *time.Location
}

// ticks yields the ticks at the instants in [from, to). In its batches, midnight
// is the instant from which their times of day count.
func (s *cronSchedule) ticks(from, to int64) iter.Seq[batch] {
	return func(yield func(batch) bool) {
		for p := range periods(s.zone, from) {
			if p.start >= to {
				return
			}
			first := max(from, p.start)
			if !s.everyHour() {
				if p.start >= from && s.namesAny(p.unseen, p.start+p.offset) {
					if !yield(batch{midnight: p.start - s.timeOfDay(0), end: 1}) {
						return
					}
					first++
				}
				first = max(first, p.unseen-p.offset)
			}
			for b := range s.batches(first+p.offset, min(to, p.end)+p.offset) {
				if b.midnight -= p.offset; !yield(b) {
					return
				}
			}
		}
	}
}

func (s *cronSchedule) instant(b batch, rank int) time.Time {
	return time.Unix(b.midnight+s.timeOfDay(rank), 0).In(s.zone)
}

func (s *cronSchedule) Next(after time.Time) (time.Time, bool) {
	for b := range s.ticks(after.Unix()+1, horizon) {
		return s.instant(b, b.first), true
	}
	return time.Time{}, false
}

func (s *cronSchedule) Between(after, until time.Time, keep int) (count int64, last []time.Time) {
	var recent []batch
	kept := 0
	for b := range s.ticks(after.Unix()+1, until.Unix()+1) {
		count += int64(b.size())
		recent, kept = append(recent, b), kept+b.size()
		for len(recent) > 0 && kept > keep {
			dropped := min(recent[0].size(), kept-keep)
			kept -= dropped
			if recent[0].first += dropped; recent[0].size() == 0 {
				recent = recent[1:]
			}
		}
	}
	for _, b := range recent {
		for rank := b.first; rank < b.end; rank++ {
			last = append(last, s.instant(b, rank))
		}
	}
	return count, last
}
