package lsp

import (
	"slices"
	"sort"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"go.lsp.dev/protocol"
	"golang.org/x/text/unicode/norm"

	"ravi/compiler/syntax"
)

// encoding is the unit that the editor counts columns in.
type encoding protocol.PositionEncodingKind

const (
	utf8Units  = encoding(protocol.PositionEncodingKindUTF8)
	utf16Units = encoding(protocol.PositionEncodingKindUTF16)
	utf32Units = encoding(protocol.PositionEncodingKindUTF32)
)

func (e encoding) width(c rune, size int) uint32 {
	switch e {
	case utf8Units:
		return uint32(size)
	case utf16Units:
		return uint32(utf16.RuneLen(c))
	}
	return 1
}

// span is some bytes of clean text.
type span struct{ start, end int }

// holds counts both ends in, since a cursor stands between characters.
func (s span) holds(offset int) bool { return s.start <= offset && offset <= s.end }

const bom = "\ufeff"

// text ties a file as the editor has it to the file as the compiler reads it,
// which has no BOM, no CRLF and no separate accents. Offsets are into clean.
type text struct {
	raw, clean string
	// rawLines and cleanLines have the offset after each LF, and so pair up.
	rawLines, cleanLines []int
	// editorLines has the starts of the lines of raw, which a lone CR ends too.
	editorLines []int
}

func newText(raw string) *text {
	t := &text{raw: raw, clean: string(syntax.Clean([]byte(raw))), rawLines: []int{0}, cleanLines: []int{0}, editorLines: []int{0}}
	if strings.HasPrefix(raw, bom) {
		t.rawLines[0] = len(bom)
	}
	for i := range len(raw) {
		if raw[i] == '\n' {
			t.rawLines = append(t.rawLines, i+1)
		}
		if raw[i] == '\n' || raw[i] == '\r' && !strings.HasPrefix(raw[i+1:], "\n") {
			t.editorLines = append(t.editorLines, i+1)
		}
	}
	for i := range len(t.clean) {
		if t.clean[i] == '\n' {
			t.cleanLines = append(t.cleanLines, i+1)
		}
	}
	return t
}

func (t *text) slice(s span) string { return t.clean[s.start:s.end] }

func lineAt(starts []int, offset int) int { return max(0, sort.SearchInts(starts, offset+1)-1) }

// lineOf returns a line without its end.
func lineOf(whole string, starts []int, line int) string {
	if line+1 == len(starts) {
		return whole[starts[line]:]
	}
	return strings.TrimSuffix(strings.TrimSuffix(whole[starts[line]:starts[line+1]], "\n"), "\r")
}

// line returns the line that holds an offset, without its end.
func (t *text) line(offset int) span {
	line := lineAt(t.cleanLines, offset)
	return span{t.cleanLines[line], t.cleanLines[line] + len(lineOf(t.clean, t.cleanLines, line))}
}

// indent returns the blanks that start the line of an offset.
func (t *text) indent(offset int) string {
	line := t.slice(t.line(offset))
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}

// advance walks a raw line and its composed form in step, until it has passed
// so many bytes of either.
func advance(line string, rawBytes, cleanBytes int) (raw, clean int) {
	if norm.NFC.IsNormalString(line) {
		raw = min(len(line), rawBytes, cleanBytes)
		return raw, raw
	}
	for raw < min(len(line), rawBytes) && clean < cleanBytes {
		size := norm.NFC.NextBoundaryInString(line[raw:], true)
		clean += len(norm.NFC.String(line[raw : raw+size]))
		raw += size
	}
	return raw, clean
}

func (t *text) position(offset int, e encoding) protocol.Position {
	offset = min(max(0, offset), len(t.clean))
	line := lineAt(t.cleanLines, offset)
	column, _ := advance(lineOf(t.raw, t.rawLines, line), len(t.raw), offset-t.cleanLines[line])
	raw := t.rawLines[line] + column
	line = lineAt(t.editorLines, raw)
	position := protocol.Position{Line: uint32(line)}
	for rest := t.raw[t.editorLines[line]:raw]; rest != ""; {
		c, size := utf8.DecodeRuneInString(rest)
		position.Character += e.width(c, size)
		rest = rest[size:]
	}
	return position
}

func (t *text) rangeOf(s span, e encoding) protocol.Range {
	return protocol.Range{Start: t.position(s.start, e), End: t.position(s.end, e)}
}

// offset takes a position past the end of its line, or of the text, as that end.
func (t *text) offset(position protocol.Position, e encoding) int {
	if int(position.Line) >= len(t.editorLines) {
		return len(t.clean)
	}
	raw := t.editorLines[position.Line]
	rest := lineOf(t.raw, t.editorLines, int(position.Line))
	for column := uint32(0); column < position.Character && rest != ""; {
		c, size := utf8.DecodeRuneInString(rest)
		column += e.width(c, size)
		raw, rest = raw+size, rest[size:]
	}
	line := lineAt(t.rawLines, raw)
	_, column := advance(lineOf(t.raw, t.rawLines, line), max(0, raw-t.rawLines[line]), len(t.clean))
	return min(t.cleanLines[line]+column, len(t.clean))
}

// edits replaces the lines that differ between two texts, of which the first has
// this one's lines. New ones end as the file's do: line ends are the editor's business.
func (t *text) edits(from, to string, e encoding) []protocol.TextEdit {
	before, after := strings.SplitAfter(from, "\n"), strings.SplitAfter(to, "\n")
	starts, hasCRLF := append(slices.Clone(t.cleanLines), len(t.clean)), strings.Contains(t.raw, "\r\n")
	var edits []protocol.TextEdit
	replace := func(lines int, with string) {
		if strings.Join(before[:lines], "") != with {
			if hasCRLF {
				with = strings.ReplaceAll(with, "\n", "\r\n")
			}
			edits = append(edits, protocol.TextEdit{Range: t.rangeOf(span{starts[0], starts[lines]}, e), NewText: with})
		}
		before, starts = before[lines:], starts[lines:]
	}
	for len(before) > 0 && len(after) > 0 && before[len(before)-1] == after[len(after)-1] {
		before, after = before[:len(before)-1], after[:len(after)-1]
	}
	for len(before) > 0 && len(after) > 0 && (len(before) == len(after) || before[0] == after[0]) {
		replace(1, after[0])
		after = after[1:]
	}
	replace(len(before), strings.Join(after, ""))
	return edits
}

// uncomposed is the clean text with its accents as they were typed.
func (t *text) uncomposed() string {
	return strings.ReplaceAll(strings.TrimPrefix(t.raw, bom), "\r\n", "\n")
}
