package cli

import (
	"time"

	"ravi/runtime/api"
	"ravi/schema"
	"ravi/schema/expr"
)

// durationFlag reads a duration as routine files do: "90s", "1h30m", "7d".
type durationFlag struct{ *schema.Duration }

func (f durationFlag) Set(text string) error { return f.UnmarshalText([]byte(text)) }

func (f durationFlag) Type() string { return "duration" }

func (f durationFlag) String() string {
	if f.Duration == nil || *f.Duration == 0 {
		return ""
	}
	return f.Duration.String()
}

// momentFlag reads a time, or a duration that counts back from now.
type momentFlag struct{ *time.Time }

func (f momentFlag) Type() string { return "time" }

func (f momentFlag) String() string { return clock(*f.Time) }

func (f momentFlag) Set(text string) error {
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04Z07:00", "2006-01-02T15:04:05", "2006-01-02T15:04", time.DateTime, "2006-01-02 15:04", time.DateOnly} {
		if at, err := time.ParseInLocation(layout, text, time.Local); err == nil {
			*f.Time = at
			return nil
		}
	}
	ago, err := expr.ParseDuration(text)
	if err != nil {
		return usage("write how long ago, as 90m or 7d, or a time, as 2027-03-01 or 2027-03-01T09:00:00-03:00")
	}
	*f.Time = api.WallClock().Add(-ago)
	return nil
}
