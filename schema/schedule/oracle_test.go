package schedule

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"
)

// oracle is a schedule as plain lists, where an empty one is *.
type oracle struct{ minutes, hours, days, weekdays []int }

func (o oracle) spec() string {
	column := func(values []int) string {
		if len(values) == 0 {
			return "*"
		}
		var texts []string
		for _, value := range values {
			texts = append(texts, strconv.Itoa(value))
		}
		return strings.Join(texts, ",")
	}
	return fmt.Sprint(column(o.minutes), " ", column(o.hours), " ", column(o.days), " * ", column(o.weekdays))
}

func (o oracle) names(wall time.Time) bool {
	in := func(values []int, value int) bool { return len(values) == 0 || slices.Contains(values, value) }
	byDay, byWeekday := in(o.days, wall.Day()), in(o.weekdays, int(wall.Weekday()))
	onDate := byDay && byWeekday || len(o.days) > 0 && len(o.weekdays) > 0 && (byDay || byWeekday)
	return onDate && in(o.hours, wall.Hour()) && in(o.minutes, wall.Minute())
}

// ticks watches the zone's clock minute by minute, and fires whenever it passes a
// named time that it has not passed before.
func (o oracle) ticks(zone *time.Location, start, end time.Time) (ticks []time.Time) {
	wallOf := func(t time.Time) time.Time {
		_, offset := t.In(zone).Zone()
		return t.UTC().Add(time.Duration(offset) * time.Second)
	}
	passed := wallOf(start)
	for t := start; !t.After(end); t = t.Add(time.Minute) {
		fires := false
		for passed.Before(wallOf(t)) {
			passed = passed.Add(time.Minute)
			fires = fires || o.names(passed)
		}
		if len(o.hours) == 0 {
			fires = o.names(wallOf(t))
		}
		if fires {
			ticks = append(ticks, t)
		}
	}
	return ticks
}

var zoneChanges = []struct{ zone, at string }{
	{"America/New_York", "2027-03-14T07:00:00Z"}, {"America/New_York", "2027-11-07T06:00:00Z"},
	{"America/New_York", "2044-03-13T07:00:00Z"}, {"America/New_York", "2041-01-01T00:00:00Z"},
	{"America/Sao_Paulo", "2018-11-04T03:00:00Z"}, {"America/Sao_Paulo", "2019-02-17T02:00:00Z"},
	{"Australia/Lord_Howe", "2027-10-02T15:30:00Z"}, {"Australia/Lord_Howe", "2027-04-03T15:00:00Z"},
	{"Antarctica/Troll", "2027-10-31T01:00:00Z"}, {"Europe/Dublin", "2028-10-29T01:00:00Z"},
	{"Pacific/Apia", "2011-12-30T10:00:00Z"}, {"Pacific/Kwajalein", "1969-09-30T13:00:00Z"},
}

func TestCronAgreesWithAClockWatcher(t *testing.T) {
	for _, change := range zoneChanges {
		zone, err := Zone(change.zone)
		if err != nil {
			t.Fatal(err)
		}
		middle := at(t, change.at)
		t.Run(change.zone+" "+change.at, rapid.MakeCheck(func(t *rapid.T) {
			some := func(name string, most int, values ...int) []int {
				return rapid.SliceOfN(rapid.SampledFrom(values), 0, most).Draw(t, name)
			}
			o := oracle{
				some("minutes", 3, 0, 1, 15, 30, 59), some("hours", 4, 0, 1, 2, 3, 12, 23),
				some("days", 1, middle.Day(), 1, 31), some("weekdays", 2, 0, 1, 5, 6),
			}
			near := func(name string) time.Time {
				return middle.Add(time.Duration(rapid.IntRange(-1500, 1500).Draw(t, name))*time.Minute +
					time.Duration(rapid.IntRange(-1, 1).Draw(t, name+" nudge"))*time.Millisecond)
			}
			after, until, keep := near("after"), near("until"), rapid.IntRange(0, 70).Draw(t, "keep")
			want := slices.DeleteFunc(o.ticks(zone, middle.Add(-26*time.Hour), until), func(tick time.Time) bool { return !tick.After(after) })
			s, err := Cron(o.spec(), zone)
			if err != nil {
				t.Fatal(err)
			}
			count, last := s.Between(after, until, keep)
			if count != int64(len(want)) || !slices.EqualFunc(last, want[max(0, len(want)-keep):], time.Time.Equal) {
				t.Fatalf("%q: Between gives %d ticks, ending in %v; want %v", o.spec(), count, last, want)
			}
			got := Upcoming(s, after, len(want)+1)
			if !slices.EqualFunc(got[:len(want)], want, time.Time.Equal) || !got[len(want)].After(until) {
				t.Fatalf("%q: Next gives %v, want %v", o.spec(), got, want)
			}
		}))
	}
}

func FuzzCron(f *testing.F) {
	for i, c := range scheduleCases(f) {
		f.Add(c.Schedule, uint8(i), uint32(c.From.Unix()))
	}
	f.Fuzz(func(t *testing.T, spec string, place uint8, from uint32) {
		zone, _ := Zone(zoneChanges[int(place)%len(zoneChanges)].zone)
		s, err := Cron(spec, zone)
		if err != nil {
			return
		}
		after := time.Unix(int64(from), 0)
		ticks := Upcoming(s, after, 4)
		if len(ticks) != 4 || !ticks[0].After(after) || !slices.IsSortedFunc(ticks, time.Time.Compare) {
			t.Fatalf("after %v it fires at %v", after, ticks)
		}
		if count, last := s.Between(after, ticks[3], 3); count != 4 || !slices.EqualFunc(last, ticks[1:], time.Time.Equal) {
			t.Fatalf("Next gives %v, but Between counts %d, ending in %v", ticks, count, last)
		}
	})
}
