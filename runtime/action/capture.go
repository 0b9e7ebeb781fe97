package action

import (
	"bytes"
	"fmt"
	"sync"

	"ravi/runtime/action/internal/mask"
)

// logEnd is how much of each end of a stream a log keeps.
const logEnd = 64 << 10

// capture keeps a bounded part of a stream. It masks only what is read from it,
// with some bytes to spare around each cut, so a flood costs just a copy.
type capture struct {
	masker mask.Masker
	// keep says that the whole stream is wanted, if it is within MaxOutput.
	keep bool

	mu         sync.Mutex
	size       int64
	head, tail []byte
}

func (c *capture) Write(p []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.size += int64(len(p))
	window := logEnd + c.masker.Reach()
	if c.tail == nil && (c.size <= int64(2*window) || c.keep && c.size <= MaxOutput) {
		c.head = append(c.head, p...)
		return len(p), nil
	}
	if c.tail == nil {
		c.head = append(c.head, p...)
		c.head, c.tail = bytes.Clone(c.head[:window]), bytes.Clone(c.head[len(c.head)-window:])
		return len(p), nil
	}
	if c.tail = append(c.tail, p...); len(c.tail) > 8*window {
		c.tail = append(c.tail[:0], c.tail[len(c.tail)-window:]...)
	}
	return len(p), nil
}

// log returns the stream's two ends, masked. While the stream is growing, what
// may be the beginning of a secret is held back.
func (c *capture) log(growing bool) []byte {
	c.mu.Lock()
	defer c.mu.Unlock()
	tail := c.tail
	if tail == nil {
		tail = c.head
	}
	window := logEnd + c.masker.Reach()
	if c.size > 2*logEnd {
		tail = tail[max(0, len(tail)-window):]
	}
	end := len(tail)
	if growing {
		end = c.masker.Settled(tail)
	}
	if c.size <= 2*logEnd {
		return c.masker.Part(tail, 0, end)
	}
	log := c.masker.Part(c.head[:min(window, len(c.head))], 0, logEnd)
	log = fmt.Appendf(log, "\n[%d bytes left out]\n", c.size-2*logEnd)
	start := len(tail) - logEnd
	return append(log, c.masker.Part(tail, start, max(start, end))...)
}

// output returns the whole stream, masked, once it has ended.
func (c *capture) output(code int) Output {
	switch {
	case !c.keep:
		return Output{Code: code}
	case c.size > MaxOutput:
		return Output{Code: code, TooLarge: true}
	}
	return Output{Code: code, Text: c.masker.Document(c.head, func(text []byte) bool { return readJSON(cleanText(text)).Exists() })}
}
