package schedule

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/robfig/cron/v3"
)

const (
	// starBit is how the cron library marks a field that is * or ?.
	starBit set = 1 << 63
	// calendarCycle is 28 years, after which dates fall on the same weekdays.
	calendarCycle = (28*365 + 7) * secondsPerDay
)

// field is one of the six columns of a schedule.
type field struct {
	name, takes string
	option      cron.ParseOption
	bits        func(*cron.SpecSchedule) uint64
}

// The positions of the fields.
const (
	secondField = iota
	minuteField
	hourField
	dayField
	monthField
	weekdayField
)

var fields = [...]field{
	{"second", "0-59", cron.Second, func(s *cron.SpecSchedule) uint64 { return s.Second }},
	{"minute", "0-59", cron.Minute, func(s *cron.SpecSchedule) uint64 { return s.Minute }},
	{"hour", "0-23", cron.Hour, func(s *cron.SpecSchedule) uint64 { return s.Hour }},
	{"day of the month", "1-31 or L", cron.Dom, func(s *cron.SpecSchedule) uint64 { return s.Dom }},
	{"month", "1-12 or JAN-DEC", cron.Month, func(s *cron.SpecSchedule) uint64 { return s.Month }},
	{"day of the week", "0-7, SUN-SAT, 5L or 5#2", cron.Dow, func(s *cron.SpecSchedule) uint64 { return s.Dow }},
}

var shorthands = map[string]string{
	"@yearly": "0 0 1 1 *", "@annually": "0 0 1 1 *", "@monthly": "0 0 1 * *", "@weekly": "0 0 * * 0",
	"@daily": "0 0 * * *", "@midnight": "0 0 * * *", "@hourly": "0 * * * *",
}

// splitSpec returns the six fields of a schedule, in lower case.
func splitSpec(spec string) ([]string, error) {
	text := strings.ToLower(strings.TrimSpace(spec))
	if long, found := shorthands[text]; found {
		text = long
	}
	switch columns := strings.Fields(text); {
	case strings.HasPrefix(text, "tz=") || strings.HasPrefix(text, "cron_tz="):
		return nil, errors.New(`a schedule cannot name its zone: set timezone = "America/Sao_Paulo" beside it`)
	case strings.HasPrefix(text, "@every"):
		return nil, errors.New(`@every is not a schedule: write every = "15m" in its place`)
	case text == "@reboot":
		return nil, errors.New(`@reboot is not a schedule, since jobs outlast the runner: use every = "1h" to repeat, or at to run once`)
	case strings.HasPrefix(text, "@"):
		return nil, fmt.Errorf("unknown schedule %q: use @hourly, @daily, @weekly, @monthly or @yearly", spec)
	case len(columns) == len(fields):
		return columns, nil
	case len(columns) == len(fields)-1:
		return append([]string{"0"}, columns...), nil
	default:
		return nil, fmt.Errorf("a schedule has five fields (minute, hour, day, month, weekday), or six with seconds first; %q has %d", spec, len(columns))
	}
}

func parseCalendar(spec string) (*calendar, error) {
	columns, err := splitSpec(spec)
	if err != nil {
		return nil, err
	}
	c := &calendar{}
	for position, column := range columns {
		for item := range strings.SplitSeq(column, ",") {
			if !c.add(position, item) {
				f := fields[position]
				return nil, fmt.Errorf("%q is not valid as the %s in %q: it takes %s, as a list (1,3), a rising range (1-5) or a step (*/2)", item, f.name, spec, f.takes)
			}
		}
	}
	if !c.namesAny(0, calendarCycle) {
		return nil, fmt.Errorf("the schedule %q never fires: none of its months has such a day", spec)
	}
	return c, nil
}

// add takes in one item of a field's list, and reports whether it is valid.
func (c *calendar) add(position int, item string) bool {
	switch {
	case position == weekdayField:
		return c.addWeekdays(item)
	case position == dayField && item == "l":
		c.lastDay = true
		return true
	}
	values := fields[position].parse(item)
	*[...]*set{&c.seconds, &c.minutes, &c.hours, &c.days, &c.months}[position] |= values &^ starBit
	c.anyDay = c.anyDay || position == dayField && values&starBit != 0
	return values != 0
}

func (c *calendar) addWeekdays(item string) bool {
	days, nth, hasNth := strings.Cut(item, "#")
	week := everyWeek
	if strings.HasSuffix(item, "l") && (!hasNth || nth == "l") {
		days, week = strings.TrimSuffix(days, "l"), lastWeek
	} else if hasNth {
		if week, _ = strconv.Atoi(nth); week < 1 || week >= lastWeek {
			return false
		}
	}
	values := parseWeekdays(days)
	c.weekdays[week] |= values &^ starBit
	c.anyWeekday = c.anyWeekday || week == everyWeek && values&starBit != 0
	return values != 0
}

// parseWeekdays adds Sunday as 7, which the cron library lacks.
func parseWeekdays(item string) set {
	const sunday = 7
	span, step, hasStep := strings.Cut(item, "/")
	low, high, _ := strings.Cut(span, "-")
	numeric := "7-7"
	if span != "7" && span != numeric {
		if high != "7" && (high != "sun" || low == "sun") {
			return fields[weekdayField].parse(item)
		}
		first := fields[weekdayField].parse(low)
		if first.size() != 1 {
			return 0
		}
		numeric = fmt.Sprintf("%d-%d", first.nth(0), sunday)
	}
	if hasStep {
		numeric += "/" + step
	}
	// The hour field reads the same ranges, and has room for the 7.
	values := fields[hourField].parse(numeric)
	return values&^(1<<sunday) | values>>sunday
}

// parse returns the values of one item, or none when it is not valid.
func (f field) parse(item string) set {
	// The library reads *-5 as *.
	if strings.Contains(item, "*-") || strings.Contains(item, "?-") {
		return 0
	}
	parsed, err := cron.NewParser(f.option).Parse(item)
	if err != nil {
		return 0
	}
	return set(f.bits(parsed.(*cron.SpecSchedule)))
}
