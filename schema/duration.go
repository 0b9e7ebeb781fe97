package schema

import (
	"time"

	"ravi/schema/expr"
)

// Duration is a length of time. Zero means that none is set.
type Duration time.Duration

// ParseDuration reads "90s", "1h30m", "7d" or a bare number of seconds.
func ParseDuration(text string) (Duration, error) {
	d, err := expr.ParseDuration(text)
	return Duration(d), err
}

// Std returns the duration as the standard library's type.
func (d Duration) Std() time.Duration { return time.Duration(d) }

// String returns the shortest form that ParseDuration reads back.
func (d Duration) String() string { return expr.FormatDuration(d.Std()) }

// MarshalText writes the duration as String does.
func (d Duration) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

// UnmarshalText reads the duration as ParseDuration does.
func (d *Duration) UnmarshalText(text []byte) (err error) {
	*d, err = ParseDuration(string(text))
	return err
}
