package expr

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
)

const day = 24 * time.Hour

// ParseDuration reads "90s", "1h30m", "7d" or a bare number of seconds. A day
// is 24 hours. A negative duration is refused.
func ParseDuration(text string) (time.Duration, error) {
	d, err := parseSignedDuration(text)
	if d < 0 {
		return 0, fmt.Errorf("the duration %s is negative", Text(text).Brief())
	}
	return d, err
}

func parseSignedDuration(text string) (time.Duration, error) {
	unsigned, negative := cutSign(strings.TrimSpace(text))
	d, ok := readDuration(unsigned)
	if !ok {
		return 0, fmt.Errorf(`%s is not a duration: write it as "90s", "1h30m" or "7d", up to 290 years`, Text(text).Brief())
	}
	if negative {
		d = -d
	}
	return d, nil
}

// readDuration adds days and bare seconds to what the standard library reads.
func readDuration(text string) (time.Duration, bool) {
	if strings.ContainsAny(text, "+-") {
		return 0, false
	}
	if isPlainNumber(text) {
		text += "s"
	}
	days, rest, hasDays := strings.Cut(text, "d")
	if !hasDays {
		days, rest = "0", text
	} else if rest == "" {
		rest = "0s"
	}
	asHours, daysErr := time.ParseDuration(days + "h")
	d, err := time.ParseDuration(rest)
	if !isPlainNumber(days) || daysErr != nil || err != nil || asHours > (math.MaxInt64-d)/24 {
		return 0, false
	}
	return asHours*24 + d, true
}

func isPlainNumber(text string) bool { return isDigits(strings.Replace(text, ".", "", 1)) }

// FormatDuration writes d in the largest units that fit: "1h30m", "7d".
func FormatDuration(d time.Duration) string {
	if d == 0 {
		return "0s"
	}
	var out strings.Builder
	if d < 0 {
		out.WriteByte('-')
		d = d.Abs()
	}
	for i, unit := range [...]time.Duration{day, time.Hour, time.Minute} {
		if d >= unit {
			out.WriteString(strconv.FormatInt(int64(d/unit), 10))
			out.WriteByte("dhm"[i])
			d %= unit
		}
	}
	if d > 0 {
		out.WriteString(d.String())
	}
	return out.String()
}
