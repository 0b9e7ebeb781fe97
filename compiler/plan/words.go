package plan

import (
	"fmt"
	"strings"
	"time"
)

const dayLayout = "Mon 2 Jan 2006"

// Count gives a number with its noun: "1 job", "2 jobs".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// series joins "a, b and c".
func series(parts []string) string {
	if len(parts) < 2 {
		return strings.Join(parts, "")
	}
	return strings.Join(parts[:len(parts)-1], ", ") + " and " + parts[len(parts)-1]
}

// names is a series of names between backticks.
func names(all []string) string { return series(ticked(all)) }

// someNames is names, with those past the third only counted.
func someNames(all []string) string {
	const shown = 3
	if len(all) <= shown+1 {
		return names(all)
	}
	return series(append(ticked(all[:shown]), fmt.Sprint(len(all)-shown, " more")))
}

func ticked(all []string) []string {
	parts := make([]string, len(all))
	for i, name := range all {
		parts[i] = "`" + name + "`"
	}
	return parts
}

// byWhom gives " by X on <day>", or as much of it as is known.
func byWhom(who string, when time.Time) string {
	var text string
	if who != "" {
		text = " by `" + who + "`"
	}
	if !when.IsZero() {
		text += " on " + when.UTC().Format(dayLayout)
	}
	return text
}
