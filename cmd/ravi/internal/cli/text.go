package cli

import (
	"strings"
	"time"

	"ravi/compiler/report"
)

// printable keeps users' text from driving the terminal.
func printable(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = report.Printable(line)
	}
	return strings.Join(lines, "\n")
}

// printableLine is printable on one line.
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
