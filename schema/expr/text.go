package expr

import (
	"iter"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/apparentlymart/go-textseg/v15/textseg"
	"golang.org/x/text/unicode/norm"
)

// briefUnits is how much of a value a message quotes.
const briefUnits = 80

// Canonical returns the form (NFC) in which native text tests compare text.
func Canonical(text string) string {
	if isASCII(text) {
		return text
	}
	if !utf8.ValidString(text) {
		text = string([]rune(text))
	}
	return norm.NFC.String(text)
}

func isASCII(text string) bool {
	for i := range len(text) {
		if text[i] >= utf8.RuneSelf {
			return false
		}
	}
	return true
}

// spelledAsIn returns part in the Unicode form in which text holds it, so that
// it can be cut out while the rest of the text stays as it is.
func spelledAsIn(text, part string, holds func(text, part string) bool) string {
	if holds(text, part) {
		return part
	}
	if decomposed := norm.NFD.String(part); holds(text, decomposed) {
		return decomposed
	}
	return Canonical(part)
}

// characters yields the offset of each character as a reader counts them: a
// letter with its accents, or an emoji with its skin tone, is one.
func characters(text string) iter.Seq[int] {
	return func(yield func(int) bool) {
		data := []byte(text)
		for offset := 0; offset < len(data) && yield(offset); {
			size, _, _ := textseg.ScanGraphemeClusters(data[offset:], true) // at the end of input it has no error
			offset += max(size, 1)
		}
	}
}

func countCharacters(text string) (count int64) {
	for range characters(text) {
		count++
	}
	return count
}

// cutCharacters splits text after n characters.
func cutCharacters(text string, n int64) (before, after string) {
	for offset := range characters(text) {
		if n <= 0 {
			return text[:offset], text[offset:]
		}
		n--
	}
	return text, ""
}

// clip cuts text past a number of UTF-16 units, which is how the Ravi daemon
// counts, and marks the cut.
func clip(text string, units int) string {
	for offset, r := range text {
		if units -= utf16.RuneLen(r); units < 0 {
			return text[:offset] + "..."
		}
	}
	return text
}

// Slug returns a name as the Ravi daemon spells it in a session's name: lower
// case, a dash for each run outside a-z and 0-9, and at most that many bytes.
func Slug(text string, most int) string {
	words := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < '0' || r > '9')
	})
	slug := strings.Join(words, "-")
	return slug[:min(len(slug), most)]
}
