package action

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"ravi/runtime/action/internal/mask"
)

func TestOutputLimit(t *testing.T) {
	t.Parallel()
	for size, kept := range map[int]int{MaxOutput: MaxOutput, MaxOutput + 1: 0} {
		c := &capture{keep: true}
		_, _ = c.Write(make([]byte, size))
		output := c.output(0)
		equal(t, len(output.Text), kept)
		equal(t, output.TooLarge, kept == 0)
	}
}

func TestLogLimit(t *testing.T) {
	t.Parallel()
	head, tail := strings.Repeat("h", logEnd), strings.Repeat("t", logEnd)
	for middle, want := range map[string]string{"": "", "m": "\n[1 bytes left out]\n"} {
		c := &capture{}
		_, _ = c.Write([]byte(head + middle + tail))
		equal(t, string(c.log(false)), head+want+tail)
	}
}

func TestNoPieceOfASecretSurvivesACut(t *testing.T) {
	t.Parallel()
	const secret = "QWXZQWXZJKQV"
	masker := mask.Masker{}.With("a", secret)
	rapid.Check(t, func(t *rapid.T) {
		size := 2*logEnd + rapid.SampledFrom([]int{0, 1, 13, 200, 9 * logEnd}).Draw(t, "extra")
		stream := bytes.Repeat([]byte("."), size)
		cut := rapid.SampledFrom([]int{logEnd, size - logEnd}).Draw(t, "cut")
		copy(stream[cut-rapid.IntRange(0, len(secret)).Draw(t, "before"):], secret)
		c := &capture{masker: masker, keep: rapid.Bool().Draw(t, "keep")}
		for chunk := range slices.Chunk(stream, rapid.IntRange(1000, 3*logEnd).Draw(t, "chunk")) {
			_, _ = c.Write(chunk)
		}
		log := c.log(false)
		if bytes.ContainsAny(slices.Concat(log, c.log(true), c.output(0).Text), secret) {
			t.Fatalf("leaked: %s", bytes.ReplaceAll(log, []byte("."), nil))
		}
		if size > 2*logEnd && !bytes.Contains(log, fmt.Appendf(nil, "[%d bytes left out]", size-2*logEnd)) || len(log) < 2*logEnd-len(secret) {
			t.Fatalf("a log of %d bytes", len(log))
		}
	})
}
