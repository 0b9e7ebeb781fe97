package suggest

import (
	"slices"
	"testing"
)

func TestNearest(t *testing.T) {
	names := []string{"status", "state", "stats", "start", "senderId", "targetMessageId", "id", "url"}
	for given, want := range map[string][]string{
		"sttaus": {"stats", "status"}, "stat": {"start", "state", "stats"}, "SENDERID": {"senderId"},
		"messageId": {"targetMessageId"}, "xy": nil, "": nil, "completely": nil,
	} {
		if got := Nearest(given, names); !slices.Equal(got, want) {
			t.Errorf("Nearest(%q) = %q, want %q", given, got, want)
		}
	}
}

func TestDidYouMean(t *testing.T) {
	for given, want := range map[string]string{"aproved": `Did you mean "approved"?`, "done": ""} {
		if got := DidYouMean(given, []string{"approved", "new", "x"}); got != want {
			t.Errorf("DidYouMean(%q) = %q, want %q", given, got, want)
		}
	}
}
