package expr

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"unicode/utf8"

	"github.com/tidwall/gjson"
)

// maxNesting bounds JSON values and filters, which are read by recursion.
const maxNesting = 100

// Parse checks that raw is one JSON value, and keeps a copy of it.
func Parse(raw []byte) (Value, error) {
	raw = bytes.TrimPrefix(raw, []byte("\uFEFF"))
	if offset, found := tooDeep(raw); found {
		return Value{}, fmt.Errorf("JSON is nested more than %d deep at %s", maxNesting, place(raw, offset))
	}
	if gjson.ValidBytes(raw) {
		return Raw(string(raw)), nil
	}
	// Only the slower reader says what is wrong.
	if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(raw, new(json.RawMessage))); ok {
		return Value{}, fmt.Errorf("not JSON at %s: %w", place(raw, max(0, int(syntax.Offset)-1)), syntax)
	}
	return Value{}, errors.New("not JSON")
}

// tooDeep finds the bracket that opens one level too many.
func tooDeep(raw []byte) (offset int, found bool) {
	if bytes.Count(raw, []byte("["))+bytes.Count(raw, []byte("{")) <= maxNesting {
		return 0, false
	}
	depth, quoted := 0, false
	for i := 0; i < len(raw); i++ {
		switch c := raw[i]; {
		case c == '"':
			quoted = !quoted
		case c == '\\':
			i++
		case quoted:
		case c == '[' || c == '{':
			if depth++; depth > maxNesting {
				return i, true
			}
		case c == ']' || c == '}':
			depth--
		}
	}
	return 0, false
}

func place(raw []byte, offset int) string {
	before := raw[:offset]
	line := before[bytes.LastIndexByte(before, '\n')+1:]
	return fmt.Sprintf("line %d, column %d", bytes.Count(before, []byte("\n"))+1, utf8.RuneCount(line)+1)
}
