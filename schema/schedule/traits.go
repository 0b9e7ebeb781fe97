package schedule

import (
	"slices"
	"strconv"
	"strings"
)

// NeedsZone reports whether a cron schedule names hours or days, so that its
// ticks depend on the zone. One that is not valid needs none.
func NeedsZone(spec string) bool {
	c, err := parseCalendar(spec)
	if err != nil {
		return false
	}
	allDates, allWeekdays := c.days.size() == 31, c.weekdays[everyWeek].size() == 7
	everyDay := allDates && allWeekdays || !c.anyDay && !c.anyWeekday && (allDates || allWeekdays)
	return !c.everyHour() || !everyDay || c.months.size() < 12
}

// UnevenStep is a step, as in */45, that does not divide its field.
type UnevenStep struct {
	// Text is the field as written, in lower case.
	Text string
	Step int
	// Unit is what Step and Gaps count: "seconds", "minutes", "hours", "days" or "months".
	Unit string
	// Gaps are the distances between ticks that really occur, the longest first.
	Gaps []int
}

// Uneven returns the first step of a cron schedule whose ticks are not all that
// step apart. A step over a range, as in 9-17/3, is taken to be meant.
func Uneven(spec string) (UnevenStep, bool) {
	columns, _ := splitSpec(spec) // a schedule that is not valid has no steps
	for position, column := range columns {
		start, stepText, _ := strings.Cut(column, "/")
		step, err := strconv.Atoi(stepText)
		if err != nil || strings.ContainsAny(start, "-,") {
			continue
		}
		if gaps := fields[position].gaps(column); len(gaps) > 0 && !slices.Equal(gaps, []int{step}) {
			return UnevenStep{column, step, fields[position].unit, gaps}, true
		}
	}
	return UnevenStep{}, false
}

func (f field) gaps(item string) []int {
	var gaps []int
	lowest := f.parse("*").nth(0)
	for _, cycle := range f.cycles {
		values := f.parse(item) & (1<<(lowest+cycle) - 1)
		for i := range values.size() {
			next := values.nth((i + 1) % values.size())
			gaps = append(gaps, (next-values.nth(i)+cycle-1)%cycle+1)
		}
	}
	slices.Sort(gaps)
	slices.Reverse(gaps)
	return slices.Compact(gaps)
}
