// Package subject checks and compares NATS subjects and their patterns.
package subject

import (
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// maxLength keeps a subject well inside the server's 4 KiB control line: a
// longer line costs the client its connection.
const maxLength = 1024

// CheckPattern says why p is not a subject, with * and > allowed as tokens.
func CheckPattern(p string) error { return check(p, true) }

// CheckSubject says why nothing can be published on s.
func CheckSubject(s string) error { return check(s, false) }

// IsSession reports whether s belongs to the sessions of the Ravi daemon, which take prompts there.
func IsSession(s string) bool { return strings.HasPrefix(s, "ravi.session.") }

// CheckEvent says why s is not a subject that events may be sent on.
func CheckEvent(s string) error {
	if IsSession(s) || strings.HasPrefix(s, "$") || strings.HasPrefix(s, "_INBOX.") {
		return fmt.Errorf("topic %q is not for events: it belongs to NATS or to the daemon's sessions", s)
	}
	return CheckSubject(s)
}

// CheckToken says why text is not one plain token of a subject.
func CheckToken(text string) error {
	switch {
	case text == "":
		return errors.New("it is empty")
	case len(text) > maxLength:
		return fmt.Errorf("it is longer than %d bytes", maxLength)
	case !utf8.ValidString(text):
		return errors.New("it is not UTF-8")
	}
	for _, r := range text {
		if r == '.' || r == '*' || r == '>' || unicode.IsSpace(r) || unicode.IsControl(r) {
			return fmt.Errorf("it holds %q", r)
		}
	}
	return nil
}

func check(s string, wildcards bool) error {
	if s == "" {
		return errors.New("the topic is empty")
	}
	if len(s) > maxLength {
		return fmt.Errorf("the topic is longer than %d bytes", maxLength)
	}
	tokens := strings.Split(s, ".")
	for i, token := range tokens {
		switch {
		case token == "":
			return fmt.Errorf("topic %q has an empty token: each dot stands between two names", s)
		case strings.ContainsAny(token, "*>") && !wildcards:
			return fmt.Errorf("topic %q has a wildcard: an event needs one exact subject", s)
		case token == ">" && i < len(tokens)-1:
			return fmt.Errorf("topic %q has > before its end: use * for one token", s)
		case token == "*" || token == ">":
		case strings.ContainsAny(token, "*>"):
			return fmt.Errorf("topic %q has a wildcard inside %q: * and > stand for whole tokens", s, token)
		default:
			if err := CheckToken(token); err != nil {
				return fmt.Errorf("topic %q is not a subject: %w", s, err)
			}
		}
	}
	return nil
}

// Match reports whether an event on subject is heard on pattern.
func Match(pattern, subject string) bool { return Covers(pattern, subject) }

// Covers reports whether outer matches every subject that inner does.
func Covers(outer, inner string) bool {
	for {
		o, outerRest, outerMore := strings.Cut(outer, ".")
		i, innerRest, innerMore := strings.Cut(inner, ".")
		switch {
		case o == ">":
			return true
		case o != i && (o != "*" || i == ">"):
			return false
		case !outerMore || !innerMore:
			return outerMore == innerMore
		}
		outer, inner = outerRest, innerRest
	}
}

// Overlap reports whether some subject matches both patterns.
func Overlap(a, b string) bool {
	for {
		x, aRest, aMore := strings.Cut(a, ".")
		y, bRest, bMore := strings.Cut(b, ".")
		switch {
		case x == ">" || y == ">":
			return true
		case x != y && x != "*" && y != "*":
			return false
		case !aMore || !bMore:
			return aMore == bMore
		}
		a, b = aRest, bRest
	}
}
