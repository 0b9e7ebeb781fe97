package lint

import (
	"slices"
	"strings"
	"time"

	"ravi/schema"
	"ravi/schema/schedule"
)

func missingTimezone() Rule {
	return Rule{
		ID:      "missing-timezone",
		Level:   schema.LevelWarning,
		Summary: "A schedule names hours or days, and no zone is set.",
		Reason:  "With no zone a schedule is read in UTC, whatever the machine's clock shows. Say which nine o'clock you mean, even if it is UTC's.",
		Bad: `project "shop" {
  owner    = "ops"
  on_error = "notify-session:ops"
}

routine "cache" {
  cron "warm" {
    schedule = "0 9 * * 1-5"

    http "get" { url = "https://example.com/" }
  }
}`,
		Good: `project "shop" {
  timezone = "America/Sao_Paulo"
  owner    = "ops"
  on_error = "notify-session:ops"
}

routine "cache" {
  cron "warm" {
    schedule = "0 9 * * 1-5"

    http "get" { url = "https://example.com/" }
  }
}`,
		checkJob: checkTimezone,
	}
}

func checkTimezone(c *checker, j *job) {
	if j.Timezone != "" {
		return
	}
	attribute := "schedule"
	if !j.At.IsZero() {
		attribute = "at"
	}
	at := c.attribute(j.Address, attribute)
	if (namesLocalTime(j.Schedule) || attribute == "at" && lacksOffset(c.sources.Text(at.Range))) && !c.written(j.Job, "timezone") {
		c.report(j.Job, at, "No zone is set, so this is read in UTC.",
			`Set timezone on the project or the job, such as "America/Sao_Paulo", or "UTC" if that is meant.`)
	}
}

func namesLocalTime(spec string) bool {
	if strings.HasPrefix(spec, "@") {
		return spec != "@hourly" && !strings.HasPrefix(spec, "@every")
	}
	const hours = 2
	fields := cronFields(spec)
	return fields != nil && slices.ContainsFunc(fields[hours:], func(f cronField) bool {
		return f.text != "*" && f.text != "?" && (f.unit != "hours" || !strings.HasPrefix(f.text, "*/"))
	})
}

// lacksOffset reports whether a quoted time means different instants in different zones.
func lacksOffset(written string) bool {
	text := strings.Trim(written, `"`)
	here, err := schedule.ParseAt(text, time.UTC)
	if err != nil {
		return false
	}
	there, err := schedule.ParseAt(text, time.FixedZone("", int(time.Hour.Seconds())))
	return err == nil && !here.Equal(there)
}
