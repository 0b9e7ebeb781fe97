// Package suggest finds the names that someone may have meant.
package suggest

import (
	"cmp"
	"slices"
	"strings"

	"github.com/agext/levenshtein"
)

const most = 3

// Nearest returns up to three of the names that are close to given, the
// closest first.
func Nearest(given string, names []string) []string {
	type candidate struct {
		name     string
		distance int
	}
	given = strings.ToLower(given)
	allowed := max(2, len(given)/3)
	var near []candidate
	for _, name := range names {
		lower := strings.ToLower(name)
		distance := levenshtein.Distance(given, lower, nil)
		isPart := min(len(given), len(lower)) > 2 && (strings.Contains(lower, given) || strings.Contains(given, lower))
		if isPart || distance <= allowed && distance < max(len(given), len(lower)) {
			near = append(near, candidate{name, distance})
		}
	}
	slices.SortFunc(near, func(a, b candidate) int {
		return cmp.Or(cmp.Compare(a.distance, b.distance), cmp.Compare(a.name, b.name))
	})
	var nearest []string
	for _, c := range near[:min(most, len(near))] {
		nearest = append(nearest, c.name)
	}
	return nearest
}

// DidYouMean returns a question that names the nearest name, or "".
func DidYouMean(given string, names []string) string {
	if nearest := Nearest(given, names); len(nearest) > 0 {
		return `Did you mean "` + nearest[0] + `"?`
	}
	return ""
}
