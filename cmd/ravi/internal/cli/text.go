package cli

import (
	"cmp"
	"fmt"
	"strconv"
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

// abridged keeps a cell from stretching its table.
func abridged(text string) string {
	const most = 80
	if short := fmt.Sprintf("%.*s", most, text); len(short) < len(text) {
		return short + "…"
	}
	return text
}

func nonZero[N ~int | ~int64](n N) string {
	if n == 0 {
		return ""
	}
	return strconv.FormatInt(int64(n), 10)
}

func orDash(cell string) string { return cmp.Or(cell, "-") }
