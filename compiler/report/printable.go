package report

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// commandPrefixes start a command anywhere in a line of a CI log.
var commandPrefixes = strings.NewReplacer("##[", `##\[`, "##vso[", `##vso\[`)

// commandLine is a line that GitHub reads as a command, however it is indented.
var commandLine = regexp.MustCompile(`^((?:\pZ|\x1b\[[0-9;]*m)*)::`)

// Printable spells out whatever would move a terminal's cursor, end the line,
// reorder it or go unseen. A tab becomes spaces.
func Printable(text string) string {
	if !strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' }) {
		return commandPrefixes.Replace(text)
	}
	var out strings.Builder
	joinable := false
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		shown := false
		switch {
		case r == '\t':
			out.WriteString("    ")
		case r == '\n':
			out.WriteString(`\n`)
		case r == '\r':
			out.WriteString(`\r`)
		case r == utf8.RuneError && size == 1:
			fmt.Fprintf(&out, `\x%02x`, text[0])
		case !unseen(r), joinable && joins(r):
			out.WriteRune(r)
			shown = true
		case r > 0xffff:
			fmt.Fprintf(&out, `\U%08x`, r)
		default:
			fmt.Fprintf(&out, `\u%04x`, r)
		}
		joinable = shown && r > unicode.MaxASCII && !unicode.IsSpace(r)
		text = text[size:]
	}
	return commandPrefixes.Replace(out.String())
}

func unseen(r rune) bool {
	return unicode.In(r, unicode.Cc, unicode.Cf, unicode.Zl, unicode.Zp, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
}

// joins reports whether r is one of the unseen characters that emoji and some
// scripts are spelt with.
func joins(r rune) bool { return r == '\u200c' || r == '\u200d' || r == '\ufe0f' }

// lines is output that a CI log may show.
type lines struct{ strings.Builder }

// line adds one line, in which users' text has been through Printable.
func (l *lines) line(parts ...string) {
	text := commandPrefixes.Replace(strings.Join(parts, ""))
	if strings.Contains(text, "::") {
		text = commandLine.ReplaceAllString(text, `$1\::`)
	}
	l.WriteString(strings.TrimRight(text, " "))
	l.WriteByte('\n')
}

// head returns text, cut after about most bytes.
func head(text string, most int) string {
	if len(text) <= most {
		return text
	}
	return text[:runeStart(text, most)] + "…"
}

// tail returns text from about its last most bytes on.
func tail(text string, most int) string {
	if len(text) <= most {
		return text
	}
	return "…" + text[runeStart(text, len(text)-most):]
}

// runeStart moves an offset back to the start of the character that it is in.
func runeStart(text string, at int) int {
	for at > 0 && at < len(text) && !utf8.RuneStart(text[at]) {
		at--
	}
	return at
}

// PrintableLines is Printable for text that keeps its line breaks.
func PrintableLines(text string) string {
	shown := strings.Split(text, "\n")
	for i, line := range shown {
		shown[i] = Printable(line)
	}
	return strings.Join(shown, "\n")
}
