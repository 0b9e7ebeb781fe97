// Package phrase puts counts and lists into English, for messages.
package phrase

import (
	"fmt"
	"strings"
)

// Count gives a number with its noun: "1 job", "2 jobs".
func Count[N int | int64](n N, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// And joins "a, b and c".
func And(parts []string) string { return series(parts, " and ") }

// Or joins "a, b or c".
func Or(parts []string) string { return series(parts, " or ") }

func series(parts []string, conjunction string) string {
	last := len(parts) - 1
	if last < 1 {
		return strings.Join(parts, "")
	}
	return strings.Join(parts[:last], ", ") + conjunction + parts[last]
}
