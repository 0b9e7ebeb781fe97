// Package mask hides secrets in text, also where they were escaped or encoded.
package mask

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"encoding/hex"
	"net/url"
	"slices"
	"strings"
)

// Telling is the least length at which a match is unlikely to be chance.
const Telling = 6

// Masker hides a set of secrets. The zero Masker hides none.
type Masker struct {
	forms    []form
	openings *openings
	longest  int
}

// form is one way in which a secret may be written.
type form struct {
	text  []byte
	label string
}

// span is where a secret stands in a text.
type span struct {
	start, end int
	label      string
}

// Label is what stands in place of a secret.
func Label(name string) string { return "[secret " + name + "]" }

// With returns a Masker that hides one more secret.
func (m Masker) With(name, value string) Masker {
	m.forms, m.openings = slices.Clip(m.forms), m.openings.clone()
	for _, text := range formsOf(value) {
		m.forms = append(m.forms, form{[]byte(text), Label(name)})
		m.openings.add([]byte(text))
		m.longest = max(m.longest, len(text))
	}
	return m
}

func formsOf(value string) []string {
	digits := hex.EncodeToString([]byte(value))
	forms := []string{strings.TrimSpace(value), strings.ReplaceAll(value, " ", "+"), digits, strings.ToUpper(digits)}
	for _, encoding := range []*base64.Encoding{base64.StdEncoding, base64.URLEncoding} {
		forms = append(forms, encoding.EncodeToString([]byte(value)))
		// Inside longer data, only the letters that hold no bit of a neighbour are fixed.
		for lead := range 3 {
			encoded := encoding.EncodeToString(append(make([]byte, lead), value...))
			if from, to := (8*lead+5)/6, 8*(lead+len(value))/6; from < to {
				forms = append(forms, encoded[from:to])
			}
		}
	}
	forms = slices.DeleteFunc(append(forms, partsOfURL(value)...), func(f string) bool { return len(f) < Telling })
	if value != "" {
		forms = append(forms, value)
	}
	slices.Sort(forms)
	return slices.Compact(forms)
}

// partsOfURL returns what a server may echo of a secret that is a whole URL.
func partsOfURL(value string) []string {
	const tellingPath = 16
	u, err := url.Parse(value)
	if err != nil || u.Host == "" {
		return nil
	}
	password, _ := u.User.Password()
	parts := []string{password, u.RawQuery}
	if password != "" {
		parts = append(parts, base64.StdEncoding.EncodeToString([]byte(u.User.Username()+":"+password)))
	}
	if len(u.Path) >= tellingPath {
		parts = append(parts, u.Path)
	}
	return parts
}

// Reach is how many bytes on each side of a cut Part needs to see.
func (m Masker) Reach() int {
	// The longest form is hex, at two letters a byte; an escape takes up to seven.
	return 4 * m.longest
}

// String returns text with the secrets hidden.
func (m Masker) String(text string) string { return string(m.Part([]byte(text), 0, len(text))) }

// Part returns a copy of text[from:to] with the secrets hidden, also those that
// lie only partly inside.
func (m Masker) Part(text []byte, from, to int) []byte {
	return replace(nil, text, m.find(text, false), from, to)
}

func replace(out, text []byte, spans []span, from, to int) []byte {
	for _, s := range spans {
		if s.end > from && s.start < to {
			out = append(append(out, text[from:max(from, s.start)]...), s.label...)
			from = min(s.end, to)
		}
	}
	return append(out, text[from:to]...)
}

// Settled returns how much of a text that is still growing can be shown without
// giving away the beginning of a secret.
func (m Masker) Settled(text []byte) int {
	from := max(0, len(text)-m.Reach())
	line := from + bytes.LastIndexAny(text[from:], "\r\n") + 1
	spans := m.find(text[from:line], true)
	if last := len(spans) - 1; last >= 0 && len(bytes.Trim(text[from+spans[last].end:line], "\r\n")) == 0 {
		return from + spans[last].start
	}
	return line
}

// find returns the places of secrets, in order and apart. With open, text may
// end in the middle of one.
func (m Masker) find(text []byte, open bool) []span {
	if len(m.forms) == 0 || len(text) == 0 {
		return nil
	}
	plain := func(text []byte) []span { return m.search(text, open) }
	// JSON inside JSON is escaped twice.
	escaped := func(text []byte) []span { return append(plain(text), beneath(text, `\`, unescapeJSON, plain)...) }
	return merge(slices.Concat(
		plain(text),
		beneath(text, `\`, unescapeJSON, escaped),
		beneath(text, "%", unescapePercent, plain),
		beneath(text, "\r\n", unwrap, plain),
	))
}

// search takes one pass, however many secrets there are.
func (m Masker) search(text []byte, open bool) []span {
	var spans []span
	for at := range text {
		rest := text[at:]
		if !m.openings.mayStart(rest) {
			continue
		}
		for _, f := range m.forms {
			if !bytes.HasPrefix(rest, f.text) && (!open || len(rest) < Telling || !bytes.HasPrefix(f.text, rest)) {
				continue
			}
			end := min(at+len(f.text), len(text))
			switch last := len(spans) - 1; {
			case last < 0 || spans[last].end <= at:
				spans = append(spans, span{at, end, f.label})
			case spans[last].start == at && spans[last].end < end:
				spans[last] = span{at, end, f.label}
			default:
				spans[last].end = max(spans[last].end, end)
			}
		}
	}
	return spans
}

func merge(spans []span) []span {
	slices.SortStableFunc(spans, func(a, b span) int { return cmp.Or(cmp.Compare(a.start, b.start), cmp.Compare(b.end, a.end)) })
	merged := spans[:0]
	for _, s := range spans {
		if last := len(merged) - 1; last >= 0 && s.start < merged[last].end {
			merged[last].end = max(merged[last].end, s.end)
		} else {
			merged = append(merged, s)
		}
	}
	return merged
}
