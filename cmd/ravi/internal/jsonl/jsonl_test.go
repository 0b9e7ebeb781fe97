package jsonl

import (
	"fmt"
	"strings"
	"testing"
)

func TestValuesAndTheirLines(t *testing.T) {
	text := func(size int) string { return `"` + strings.Repeat("x", size-2) + `"` }
	for input, want := range map[string]string{
		"\r\n{\"a\": 1}\r\n\r\n2\n":      "2:8 4:1 <nil>",
		"{\n \"a\": 1\n}\n[]":            "1:11 4:2 <nil>",
		"1\n{\"a\":\n{\"a\": 2}\n":       "1:1 line 2: the value that starts here is not JSON",
		"1\n\nnope\n":                    "1:1 line 3: the value that starts here is not JSON",
		"1 2":                            "1:1 line 1: a second value",
		"\"caf\xe9\"":                    "line 1: the text is not UTF-8",
		"1\n" + text(1<<20) + "\n2":      "1:1 2:1048576 3:1 <nil>",
		"1\n" + text(1<<20+1):            "1:1 line 2: the value is over the limit",
		`"` + strings.Repeat("x", 9<<20): "line 1: the value is over the limit",
	} {
		var got strings.Builder
		err := Each(strings.NewReader(input), 1, func(line int, value []byte) error {
			fmt.Fprintf(&got, "%d:%d ", line, len(value))
			return nil
		})
		if fmt.Fprint(&got, err); !strings.HasPrefix(got.String(), want) {
			t.Errorf("%.40q gives %s, want %s", input, &got, want)
		}
	}
}
