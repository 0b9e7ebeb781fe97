package mask

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"unicode/utf16"

	"pgregory.net/rapid"
)

func quoted(s string) string {
	encoded, _ := json.Marshal(s)
	return string(encoded[1 : len(encoded)-1])
}

func secretValues() *rapid.Generator[string] {
	return rapid.StringMatching(`Z[a-z0-9 +/=%&<"\\\n~é👍]{5,70}Q`)
}

func TestEncodedSecretsAreMasked(t *testing.T) {
	toBase64 := func(s string) string { return base64.StdEncoding.EncodeToString([]byte(s)) }
	encodings := map[string]func(string) string{
		"plain":        func(s string) string { return s },
		"JSON":         quoted,
		"JSON twice":   func(s string) string { return quoted(quoted(s)) },
		"JSON slashes": func(s string) string { return strings.ReplaceAll(quoted(s), "/", `\/`) },
		"JSON units": func(s string) (out string) {
			for _, unit := range utf16.Encode([]rune(s)) {
				out += fmt.Sprintf(`\u%04X`, unit)
			}
			return out
		},
		"query":           url.QueryEscape,
		"path":            url.PathEscape,
		"base64":          toBase64,
		"base64 in query": func(s string) string { return url.QueryEscape(toBase64(s)) },
		"base64 wrapped":  func(s string) string { return regexp.MustCompile(`(.{20})(.)`).ReplaceAllString(toBase64(s), "$1\n$2") },
		"hex":             func(s string) string { return hex.EncodeToString([]byte(s)) },
		"HEX":             func(s string) string { return fmt.Sprintf("%X", s) },
	}
	rapid.Check(t, func(t *rapid.T) {
		secret := secretValues().Draw(t, "secret")
		m := Masker{}.With("S", secret)
		for name, encode := range encodings {
			if got := m.String("100% \\ (" + encode(secret) + ")\n"); got != "100% \\ ([secret S])\n" {
				t.Fatalf("%s: got %q", name, got)
			}
		}
	})
}

func TestSecretInsideBase64IsMaskedAtAnyAlignment(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		secret := secretValues().Draw(t, "secret")
		before, after := strings.Repeat("u", rapid.IntRange(0, 8).Draw(t, "before")), strings.Repeat("v", rapid.IntRange(0, 3).Draw(t, "after"))
		encoding := rapid.SampledFrom([]*base64.Encoding{base64.StdEncoding, base64.RawURLEncoding}).Draw(t, "encoding")
		got := Masker{}.With("S", secret).String(encoding.EncodeToString([]byte(before + secret + after)))
		left, right, found := strings.Cut(got, Label("S"))
		if !found || 6*len(left) >= 8*len(before)+6 || 6*len(strings.TrimRight(right, "=")) >= 8*len(after)+12 {
			t.Fatalf("got %q", got)
		}
	})
}

func TestOverlappingSecretsLeaveNothing(t *testing.T) {
	m := Masker{}.With("A", "abcdef").With("B", "defghi").With("C", "xyxyxy").With("D", "abcdef-long")
	if got, want := m.String("<abcdefghi> <xyxyxyxy> <abcdef-long> <abcdefabcdef>"), "<[secret A]> <[secret C]> <[secret D]> <[secret A][secret A]>"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestMaskedJSONStaysValid(t *testing.T) {
	const document = `{"name": "line\nnext \"q\" \u00e9\ud83d\udc4d\\", "n": -12345.5e3, "list": [true, null, {"k": ""}]}`
	rapid.Check(t, func(t *rapid.T) {
		from := rapid.IntRange(0, len(document)-1).Draw(t, "from")
		secret := document[from:rapid.IntRange(from+1, len(document)).Draw(t, "to")]
		got := Masker{}.With("S", secret).Document([]byte(document), json.Valid)
		if !json.Valid(got) || len(secret) >= 2*Telling && strings.Contains(string(got), secret) {
			t.Fatalf("got %s", got)
		}
	})
}

func TestGrowingTextNeverShowsTheStartOfASecret(t *testing.T) {
	const secret = "-----BEGIN KEY-----\nZZZZZZZZ\nQQQQQQQQ\n-----END KEY-----"
	m := Masker{}.With("S", secret)
	for _, written := range []string{secret, url.QueryEscape(secret), quoted(secret)} {
		for n := range len(written) + 1 {
			text := []byte("hello\n" + written[:n])
			if got := string(m.Part(text, 0, m.Settled(text))); got != "hello\n" {
				t.Errorf("%q shows as %q", text, got)
			}
		}
	}
}

func BenchmarkDocument(b *testing.B) {
	line := `{"id":"4f9c2a7be01d","url":"https://example.com/a%20b","text":"Said \"hello\" to Zoe\nand left"}` + "\n"
	text := []byte(strings.Repeat(line, 1<<20/len(line)))
	for _, count := range []int{1, 50} {
		var m Masker
		for i := range count {
			m = m.With("S", fmt.Sprintf("%x", sha256.Sum256([]byte{byte(i)}))[:40])
		}
		b.Run(fmt.Sprint(count, " secrets"), func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				m.Document(text, json.Valid)
			}
		})
	}
}
