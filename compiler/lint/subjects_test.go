package lint

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"ravi/schema/subject"
)

func TestSubjectIndexFindsWhatOverlaps(t *testing.T) {
	pattern := rapid.Custom(func(t *rapid.T) string {
		tokens := rapid.SliceOfN(rapid.SampledFrom([]string{"a", "b", "*"}), 0, 3).Draw(t, "tokens")
		return strings.Join(append(tokens, rapid.SampledFrom([]string{"a", "b", "*", ">"}).Draw(t, "last")), ".")
	})
	rapid.Check(t, func(t *rapid.T) {
		filed, wanted := rapid.SliceOf(pattern).Draw(t, "filed"), pattern.Draw(t, "wanted")
		var index subjectIndex[string]
		for _, p := range filed {
			index.add(p, p)
		}
		got, want := index.overlapping(wanted), slices.DeleteFunc(filed, func(p string) bool { return !subject.Overlap(p, wanted) })
		slices.Sort(got)
		slices.Sort(want)
		if !slices.Equal(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}
