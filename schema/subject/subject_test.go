package subject

import (
	"slices"
	"strings"
	"testing"

	"github.com/nats-io/nats-server/v2/server"
	"pgregory.net/rapid"
)

func TestChecks(t *testing.T) {
	for _, c := range []struct{ text, asPattern, asSubject string }{
		{"ravi._cli.agent:main.ação", "", ""},
		{"a.*.>", "", "wildcard"},
		{"", "empty", "empty"},
		{"a..b", "empty token", "empty token"},
		{"a.", "empty token", "empty token"},
		{"a.>.b", "before its end", "wildcard"},
		{"a.b*", "whole tokens", "wildcard"},
		{"a b", `holds ' '`, `holds ' '`},
		{"a\r\nb", `holds '\r'`, `holds '\r'`},
		{"a\xff", "UTF-8", "UTF-8"},
		{strings.Repeat("a.", 600) + "a", "longer", "longer"},
	} {
		check := func(err error, want string) {
			if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
				t.Errorf("%.20q: got %v, want %q", c.text, err, want)
			}
		}
		check(CheckPattern(c.text), c.asPattern)
		check(CheckSubject(c.text), c.asSubject)
	}
}

func TestPatternsAgreeWithTheServer(t *testing.T) {
	subjects := []string{"a", "b", "c"}
	for i := 0; strings.Count(subjects[i], ".") < 3; i++ {
		subjects = append(subjects, subjects[i]+".a", subjects[i]+".b", subjects[i]+".c")
	}
	pattern := rapid.StringMatching(`([ab*]\.){0,2}[ab*>]`)
	rapid.Check(t, func(t *rapid.T) {
		p, q := pattern.Draw(t, "p"), pattern.Draw(t, "q")
		for _, s := range subjects {
			if Match(p, s) != server.SubjectsCollide(p, s) {
				t.Fatalf("Match(%s, %s) = %v", p, s, Match(p, s))
			}
		}
		both := slices.ContainsFunc(subjects, func(s string) bool { return Match(p, s) && Match(q, s) })
		onlyQ := slices.ContainsFunc(subjects, func(s string) bool { return !Match(p, s) && Match(q, s) })
		if Overlap(p, q) != both || Covers(p, q) == onlyQ {
			t.Fatalf("%s and %s: Overlap %v, Covers %v", p, q, Overlap(p, q), Covers(p, q))
		}
	})
}
