package plan

import (
	"cmp"
	"fmt"
	"math"
	"strings"
	"time"

	"ravi/compiler/source"
	"ravi/schema"
	"ravi/schema/schedule"
)

// pastRule is the rule of the finding for a new `at` that has passed.
const pastRule = "past-time"

const (
	ticksShown = 3
	day        = 24 * time.Hour
	// year is whole weeks, so that a weekly rate comes out even.
	year = 52 * 7 * day
)

// timing is how a schedule will fire. Many jobs share one.
type timing struct {
	ticks schedule.Schedule
	next  []time.Time
	// when lists next in words, and clocks says what the zone's changes do to it.
	when   string
	clocks []string
}

type timingKey struct {
	schedule, zone string
	every          schema.Duration
	at             int64
}

func zoneName(job *schema.Job) string { return cmp.Or(job.Timezone, "UTC") }

func (d *differ) noteSchedule(c *Change, old, job *schema.Job) {
	if job.Kind == schema.Trigger {
		return
	}
	if c.touches("at") && !job.At.IsZero() && !job.At.After(d.Now) {
		d.refusePast(job)
		return
	}
	rezoned := c.Action == Update && zoneName(old) != zoneName(job)
	// An interval or an instant that stays keeps its ticks, in whatever zone.
	if job.Disabled || !c.touches("schedule", "every", "at", "enabled") && (!rezoned || job.Schedule == "") {
		return
	}
	now := d.timingOf(job)
	if c.Next = now.next; len(now.next) == 0 {
		return
	}
	switch {
	case job.Every > 0:
		c.note(NoteSchedule, Info, "Next runs, if applied now: %s (%s).", now.when, zoneName(job))
	case job.Schedule == "":
		c.note(NoteSchedule, Info, "Runs once: %s (%s).", now.when, zoneName(job))
	default:
		c.note(NoteSchedule, Info, "Next runs: %s (%s).", now.when, zoneName(job))
	}
	for _, text := range now.clocks {
		c.note(NoteZone, Info, "%s", text)
	}
	if c.Action == Update && old.Kind != schema.Trigger {
		d.noteContrast(c, old, job)
	}
}

func (d *differ) refusePast(job *schema.Job) {
	at := job.At
	if zone, err := schedule.Zone(job.Timezone); err == nil {
		at = at.In(zone)
	}
	d.findings = append(d.findings, source.Finding{
		Rule: pastRule, Level: schema.LevelError, Address: job.Address, Range: d.Sources.Attribute(job.Address, "at"),
		Message: fmt.Sprintf("%s (%s) has passed, so the job would never run.", listTicks([]time.Time{at}, false), zoneName(job)),
		Fix:     "Give a time in the future, or remove the job.",
	})
}

// noteContrast sets a changed schedule against the one that it replaces.
func (d *differ) noteContrast(c *Change, old, job *schema.Job) {
	was, now := d.timingOf(old), d.timingOf(job)
	if len(was.next) == 0 {
		return
	}
	if old.Schedule != "" && job.Schedule != "" && zoneName(old) != zoneName(job) {
		c.note(NoteZone, Caution, "The time zone changes from %s to %s: the next run %s.", zoneName(old), zoneName(job), shifted(now.next[0].Sub(was.next[0])))
	}
	if !old.At.IsZero() || !job.At.IsZero() || !c.touches("schedule", "every") {
		return
	}
	before, _ := was.ticks.Between(d.Now, d.Now.Add(year), 0)
	after, _ := now.ticks.Between(d.Now, d.Now.Add(year), 0)
	if rate(before) != rate(after) {
		const muchMore = 10
		risk := Info
		if after >= muchMore*before {
			risk = Caution
		}
		c.note(NoteSchedule, risk, "Runs %s instead of %s.", rate(after), rate(before))
	}
}

func shifted(by time.Duration) string {
	switch {
	case by < 0:
		return "comes " + schema.Duration(-by).String() + " earlier"
	case by > 0:
		return "comes " + schema.Duration(by).String() + " later"
	}
	return "stays where it was"
}

// rate puts a year's ticks in the shortest period that holds one.
func rate(ticks int64) string {
	periods := []struct {
		name  string
		count int64
	}{{"day", 364}, {"week", 52}, {"month", 12}, {"year", 1}}
	for _, period := range periods {
		if ticks < period.count {
			continue
		}
		times := int64(math.Round(float64(ticks) / float64(period.count)))
		text := fmt.Sprintf("%d times a %s", times, period.name)
		if times == 1 {
			text = "once a " + period.name
		}
		// A change of the clocks adds or takes a few.
		if off := ticks - times*period.count; max(off, -off)*100 > ticks {
			text = "about " + text
		}
		return text
	}
	return "less than once a year"
}

func (d *differ) timingOf(job *schema.Job) timing {
	key := timingKey{job.Schedule, job.Timezone, job.Every, job.At.UnixNano()}
	t, known := d.timings[key]
	if known {
		return t
	}
	// The compiler has refused any schedule that does not parse.
	if ticks, err := schedule.Of(job, d.Now.Truncate(time.Second)); err == nil {
		t = timing{ticks: ticks, next: schedule.Upcoming(ticks, d.Now, ticksShown)}
		t.when = listTicks(t.next, job.Every.Std() >= time.Minute)
	}
	if job.Schedule != "" && len(t.next) > 0 {
		t.clocks = clockChanges(job.Schedule, d.Now.In(t.next[0].Location()))
	}
	d.timings[key] = t
	return t
}

// listTicks gives a date only where it changes, and an offset only where the
// ticks differ in it.
func listTicks(ticks []time.Time, toTheMinute bool) string {
	layout, offset := "15:04", ""
	for _, tick := range ticks {
		if tick.Second() != 0 && !toTheMinute {
			layout = "15:04:05"
		}
		if offsetOf(tick) != offsetOf(ticks[0]) {
			offset = " -07:00"
		}
	}
	parts := make([]string, len(ticks))
	for i, tick := range ticks {
		date := ""
		switch {
		case i == 0 || tick.Year() != ticks[i-1].Year():
			date = dayLayout + " "
		case tick.YearDay() != ticks[i-1].YearDay():
			date = "Mon 2 Jan "
		}
		parts[i] = tick.Format(date + layout + offset)
	}
	return strings.Join(parts, ", ")
}

func offsetOf(t time.Time) time.Duration {
	_, seconds := t.Zone()
	return time.Duration(seconds) * time.Second
}

// clockChanges describes the zone's next change of offset, and any other in the
// coming year that skips or repeats one of the schedule's times.
func clockChanges(spec string, now time.Time) []string {
	var notes []string
	for at := now; ; {
		_, change := at.ZoneBounds()
		if change.IsZero() || change.Sub(now) > year+day {
			return notes
		}
		// On the last day of a leap year, ZoneBounds can give an end that has passed.
		if !change.After(at) {
			at = at.Add(day)
			continue
		}
		shift := offsetOf(change) - offsetOf(at)
		steady := time.FixedZone("", int(offsetOf(at).Seconds()))
		wall, err := schedule.Cron(spec, steady)
		if err != nil || firesEveryHour(wall) {
			return nil
		}
		from := change.Add(min(shift, 0))
		tick, fires := wall.Next(from.Add(-time.Second))
		caught := fires && tick.Before(from.Add(shift.Abs()))
		text := fmt.Sprintf("On %s the zone goes from UTC%s to UTC%s", change.Format(dayLayout), at.Format("-07:00"), change.Format("-07:00"))
		switch clock := tick.In(steady).Format("15:04"); {
		case caught && shift > 0:
			notes = append(notes, fmt.Sprintf("%s and skips %s: that run starts at %s.", text, clock, change.Format("15:04")))
		case caught:
			notes = append(notes, fmt.Sprintf("%s and repeats %s: the job runs the first time only.", text, clock))
		case shift != 0 && change.Sub(now) < 31*day:
			notes = append(notes, text+"; the job keeps to the local clock.")
		}
		at = change
	}
}

// firesEveryHour reports whether a schedule follows real time, not the clock.
func firesEveryHour(wall schedule.Schedule) bool {
	first, _ := wall.Next(time.Unix(0, 0))
	midnight := time.Date(first.Year(), first.Month(), first.Day(), 0, 0, 0, 0, first.Location()).Add(-time.Second)
	for hour := time.Duration(0); hour < day; hour += time.Hour {
		if tick, _ := wall.Next(midnight.Add(hour)); tick.Sub(midnight) > hour+time.Hour {
			return false
		}
	}
	return true
}
