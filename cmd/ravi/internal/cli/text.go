package cli

import (
	"strings"
	"time"

	"ravi/compiler/report"
)

// printableLine puts users' text on one line, and keeps it from driving the terminal.
func printableLine(text string) string {
	return report.Printable(strings.NewReplacer("\r\n", " ", "\n", " ", "\t", " ").Replace(text))
}

// clock prints a time to the second, and nothing for the zero time.
func clock(at time.Time) string {
	if at.IsZero() {
		return ""
	}
	return at.Format(time.RFC3339)
}
