// Package jsonl reads JSON Lines, in which a value may also spread over several lines.
package jsonl

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"unicode/utf8"

	"ravi/schema/fault"
)

var (
	errTooLong = errors.New("too long")
	newline    = []byte{'\n'}
)

// window holds what the decoder has read and not yet returned as a value.
type window struct {
	source io.Reader
	most   int
	held   bytes.Buffer
	// line is that of the first byte held.
	line int
}

func (w *window) Read(p []byte) (int, error) {
	if len(bytes.TrimSpace(w.held.Bytes())) > w.most {
		return 0, errTooLong
	}
	n, err := w.source.Read(p)
	w.held.Write(p[:n])
	return n, err
}

// start returns the line on which the next value starts.
func (w *window) start() int {
	held := w.held.Bytes()
	return w.line + bytes.Count(held[:len(held)-len(bytes.TrimLeft(held, " \t\r\n"))], newline)
}

// Each calls take with each value as it was written, and the line that it starts
// on. It stops at the first error. A value may have up to mostMiB.
func Each(source io.Reader, mostMiB int, take func(line int, value []byte) error) error {
	w := &window{source: source, most: mostMiB << 20, line: 1}
	decoder := json.NewDecoder(w)
	for taken := int64(0); ; taken = decoder.InputOffset() {
		var value json.RawMessage
		err := decoder.Decode(&value)
		line := w.start()
		_, isSyntax := errors.AsType[*json.SyntaxError](err)
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case errors.Is(err, errTooLong) || len(value) > w.most:
			return fault.New(fault.LimitExceeded, "line %d: the value is over the limit of %d MiB", line, mostMiB)
		case isSyntax || errors.Is(err, io.ErrUnexpectedEOF):
			return fault.New(fault.InvalidInput, "line %d: the value that starts here is not JSON: %v", line, err)
		case err != nil:
			return err
		case !utf8.Valid(value):
			return fault.New(fault.InvalidInput, "line %d: the text is not UTF-8", line).Try("Save the file as UTF-8.")
		case taken > 0 && line == w.line:
			return fault.New(fault.InvalidInput, "line %d: a second value follows the first; give each a line of its own", line)
		}
		w.line += bytes.Count(w.held.Next(int(decoder.InputOffset()-taken)), newline)
		if err := take(line, value); err != nil {
			return err
		}
	}
}
