package expr

import (
	"testing"
	"time"
)

func TestDurations(t *testing.T) {
	for text, want := range map[string]string{
		"90s": "1m30s", "1h30m": "1h30m", "7d": "7d", "45": "45s", "0": "0s", "36h": "1d12h", "1.5d": "1d12h",
		"1d30m": "1d30m", "500ms": "500ms", "0.25": "250ms", "5m\r\n": "5m", "61.5s": "1m1.5s",
	} {
		if d, err := ParseDuration(text); err != nil || FormatDuration(d) != want {
			t.Errorf("ParseDuration(%q) = %s, %v; want %s", text, FormatDuration(d), err, want)
		}
	}
	for _, text := range []string{"", "d", "-5m", "1d-1h", "1h1d", "1h30", "1d5", "1w", "5 m", "5M", "1e3", "110000d", "106751d24h"} {
		if d, err := ParseDuration(text); err == nil {
			t.Errorf("ParseDuration(%q) = %v, want an error", text, d)
		}
	}
}

func FuzzDuration(f *testing.F) {
	f.Add("1d2h3m4.5s", int64(1<<63-1))
	f.Add("90", int64(1))
	f.Fuzz(func(t *testing.T, text string, nanoseconds int64) {
		parsed, err := ParseDuration(text)
		if standard, stdErr := time.ParseDuration(text); stdErr == nil && standard > 0 && (err != nil || parsed != standard) {
			t.Fatalf("got %v, %v; the standard library reads %v", parsed, err, standard)
		}
		for _, d := range []time.Duration{parsed, time.Duration(nanoseconds).Abs()} {
			if again, err := ParseDuration(FormatDuration(d)); err != nil || again != d {
				t.Fatalf("%d prints as %s, which reads as %d, %v", d, FormatDuration(d), again, err)
			}
		}
	})
}
