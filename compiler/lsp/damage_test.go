package lsp

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"go.lsp.dev/protocol"
	"pgregory.net/rapid"
)

// TestDamagedText asks everything of examples that were cut up at random. It
// goes round the server, which would turn a panic into an error.
func TestDamagedText(t *testing.T) {
	paths, err := filepath.Glob("../../examples/*/*.hcl")
	if err != nil || len(paths) == 0 {
		t.Fatal("there are no examples: ", err)
	}
	scraps := []string{"", `"`, "{", "}", "[", "(", "${", "%{", "<<E\n", "\n", "\r", "\r\n", ".", "=", "#", "/*", "😀", "e\u0301", bom,
		"step.", "row.", "data.", "rows[0].", "\ntrigger \"t\" {", "\ncron {\nat = ", "\nfield \"f\"", "\nbase = ", "\nview = \""}
	rapid.Check(t, func(t *rapid.T) {
		path := rapid.SampledFrom(paths).Draw(t, "path")
		content, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		raw := string(content)
		for range rapid.IntRange(1, 4).Draw(t, "cuts") {
			start := rapid.IntRange(0, len(raw)).Draw(t, "start")
			end := min(len(raw), start+rapid.IntRange(0, 60).Draw(t, "length"))
			raw = raw[:start] + rapid.SampledFrom(scraps).Draw(t, "scrap") + raw[end:]
		}
		f := newFile(path, strings.ToValidUTF8(raw, "?"))
		v := &view{files: []*file{f}}
		for offset := rapid.IntRange(0, 20).Draw(t, "first"); offset <= len(f.clean); offset += 21 {
			c := f.cursorAt(f.offset(f.position(offset, utf16Units), utf16Units))
			if word := c.name(); !utf8.ValidString(word) || strings.Contains(word, "\n") {
				t.Fatalf("a completion at %d would replace %q", offset, word)
			}
			v.symbolsAt(c)
			if job := c.block.job(); job != nil {
				v.nextTicks(job, time.Unix(0, 0))
			}
		}
	})
}

// TestEdits applies edits as the protocol says to, in each encoding.
func TestEdits(t *testing.T) {
	texts := rapid.Map(rapid.SliceOf(rapid.SampledFrom([]string{"a", "b", "é", "e\u0301", "😀", "\n", "\n"})), func(parts []string) string { return strings.Join(parts, "") })
	rapid.Check(t, func(t *rapid.T) {
		before, after := texts.Draw(t, "before"), newText(texts.Draw(t, "after")).clean
		lead, end := rapid.SampledFrom([]string{"", bom}).Draw(t, "lead"), rapid.SampledFrom([]string{"\n", "\r\n"}).Draw(t, "end")
		e := rapid.SampledFrom([]encoding{utf8Units, utf16Units, utf32Units}).Draw(t, "encoding")
		text := newText(lead + strings.ReplaceAll(before, "\n", end))
		got, done := "", 0
		for _, edit := range text.edits(text.uncomposed(), after, e) {
			got += text.raw[done:byteAt(text.raw, edit.Range.Start, e)] + edit.NewText
			done = byteAt(text.raw, edit.Range.End, e)
		}
		got += text.raw[done:]
		if strings.ReplaceAll(got, "\r\n", "\n") != lead+after {
			t.Fatalf("got %q, want %q", got, lead+after)
		}
	})
}

func byteAt(raw string, position protocol.Position, e encoding) int {
	var at protocol.Position
	for i, c := range raw {
		switch {
		case at == position:
			return i
		case c == '\n':
			at = protocol.Position{Line: at.Line + 1}
		case e == utf8Units:
			at.Character += uint32(utf8.RuneLen(c))
		case e == utf16Units && c > 0xFFFF:
			at.Character += 2
		default:
			at.Character++
		}
	}
	return len(raw)
}
