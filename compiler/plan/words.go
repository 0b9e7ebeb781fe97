package plan

import (
	"fmt"
	"time"

	"ravi/internal/phrase"
)

const dayLayout = "Mon 2 Jan 2006"

// names is a series of names between backticks.
func names(all []string) string { return phrase.And(ticked(all)) }

// someNames is names, with those past the third only counted.
func someNames(all []string) string {
	const shown = 3
	if len(all) <= shown+1 {
		return names(all)
	}
	return phrase.And(append(ticked(all[:shown]), fmt.Sprint(len(all)-shown, " more")))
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
