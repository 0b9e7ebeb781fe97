package mask

import (
	"bytes"
	"encoding/hex"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// Programs differ in which characters they escape, and how. So the text is
// unescaped and searched, in place of guessing at each spelling of a secret.

// unescaper appends the meaning of the escape that text starts with, and says
// how many bytes it took.
type unescaper func(out, text []byte) ([]byte, int)

// beneath searches text with its escapes undone, and returns places in text.
// Each escape starts with one of the bytes of starts.
func beneath(text []byte, starts string, unescape unescaper, search func([]byte) []span) []span {
	if !bytes.ContainsAny(text, starts) {
		return nil
	}
	next := func(out []byte, at int) ([]byte, int) {
		if c := text[at]; c != starts[0] && c != starts[len(starts)-1] {
			return append(out, c), at + 1
		}
		out, n := unescape(out, text[at:])
		return out, at + n
	}
	plain := make([]byte, 0, len(text))
	for at := 0; at < len(text); {
		plain, at = next(plain, at)
	}
	spans := merge(search(plain))
	// A second pass finds where in text each span came from.
	plain = plain[:0]
	at, before := 0, 0
	reach := func(length int) {
		for len(plain) < length {
			before = at
			plain, at = next(plain, at)
		}
	}
	for i, s := range spans {
		reach(s.start + 1)
		spans[i].start = before
		reach(s.end)
		spans[i].end = at
	}
	return spans
}

func unescapeJSON(out, text []byte) ([]byte, int) {
	const letters, meanings = `"\/bfnrt`, "\"\\/\b\f\n\r\t"
	if r, ok := codeUnit(text); ok {
		if low, ok := codeUnit(text[6:]); ok && utf16.DecodeRune(r, low) != utf8.RuneError {
			return utf8.AppendRune(out, utf16.DecodeRune(r, low)), 12
		}
		return utf8.AppendRune(out, r), 6
	}
	if len(text) > 1 {
		if i := strings.IndexByte(letters, text[1]); i >= 0 {
			return append(out, meanings[i]), 2
		}
	}
	return append(out, text[0]), 1
}

// codeUnit reads \uXXXX.
func codeUnit(text []byte) (rune, bool) {
	if len(text) < 6 || text[0] != '\\' || text[1] != 'u' {
		return 0, false
	}
	var unit [2]byte
	_, err := hex.Decode(unit[:], text[2:6])
	return rune(unit[0])<<8 | rune(unit[1]), err == nil
}

func unescapePercent(out, text []byte) ([]byte, int) {
	if len(text) >= 3 {
		if decoded, err := hex.AppendDecode(out, text[1:3]); err == nil {
			return decoded, 3
		}
	}
	return append(out, text[0]), 1
}

// unwrap drops the line ends that base64 and hex tools put into long output.
func unwrap(out, _ []byte) ([]byte, int) { return out, 1 }
