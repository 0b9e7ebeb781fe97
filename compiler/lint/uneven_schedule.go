package lint

import (
	"fmt"
	"strconv"
	"strings"

	"ravi/schema"
)

func unevenSchedule() Rule {
	return Rule{
		ID:      "uneven-schedule",
		Level:   schema.LevelWarning,
		Summary: "A step in a schedule does not divide its field.",
		Reason: "A cron step starts again with each hour, day or month: `*/45` fires at :00 and :45, which leaves gaps of 45 and 15 minutes. " +
			"`every` keeps one distance.",
		Bad: `routine "cache" {
  cron "warm" {
    schedule = "*/45 * * * *"

    http "get" { url = "https://example.com/" }
  }
}`,
		Good: `routine "cache" {
  cron "warm" {
    every = "45m"

    http "get" { url = "https://example.com/" }
  }
}`,
		checkJob: checkEvenSchedule,
	}
}

// cronField is one field of a schedule.
type cronField struct {
	text string
	// unit is what it counts, and suffix spells that in a duration.
	unit, suffix string
	// size is 0 for the day of the month, which has several.
	first, size int
}

// cronFields returns a schedule's six fields, from the seconds on, or none for a name such as @daily.
func cronFields(schedule string) []cronField {
	texts := strings.Fields(schedule)
	if len(texts) == 5 {
		texts = append([]string{"0"}, texts...)
	}
	if len(texts) != 6 {
		return nil
	}
	return []cronField{
		{texts[0], "seconds", "s", 0, 60}, {texts[1], "minutes", "m", 0, 60}, {texts[2], "hours", "h", 0, 24},
		{texts[3], "days", "d", 1, 0}, {texts[4], "months", "", 1, 12}, {texts[5], "days", "d", 0, 7},
	}
}

// stride returns the step of a field that steps through its whole range, or 0.
func (f cronField) stride() int {
	span, after, _ := strings.Cut(f.text, "/")
	step, err := strconv.Atoi(after)
	if err != nil {
		return 0
	}
	if start, err := strconv.Atoi(span); span == "*" || err == nil && start-f.first < step || span == fmt.Sprintf("%d-%d", f.first, f.first+f.size-1) {
		return step
	}
	return 0
}

func checkEvenSchedule(c *checker, j *job) {
	if !strings.Contains(j.Schedule, "/") {
		return
	}
	for _, field := range cronFields(j.Schedule) {
		step := field.stride()
		if step <= 1 || field.size > 0 && field.size%step == 0 {
			continue
		}
		effect := fmt.Sprintf("leaves gaps of %d and %d %s", step, field.size%step, field.unit)
		if field.size == 0 {
			effect = fmt.Sprintf("starts again each month, so its gaps are not all %d days", step)
		} else if step > field.size {
			effect = fmt.Sprintf("fires every %d %s, not every %d", field.size, field.unit, step)
		}
		fix := "List the values that you mean."
		if field.suffix != "" {
			fix = fmt.Sprintf(`Use every = "%d%s", or list the values that you mean.`, step, field.suffix)
		}
		c.report(j.Job, c.narrow(c.attribute(j.Address, "schedule"), field.text), fmt.Sprintf("%s %s.", field.text, effect), fix)
	}
}
