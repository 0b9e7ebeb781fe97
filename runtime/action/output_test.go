package action

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"ravi/schema"
)

func TestOutputAsJSON(t *testing.T) {
	t.Parallel()
	nested := func(depth int) string { return strings.Repeat("[", depth) + strings.Repeat("]", depth) }
	for output, want := range map[string]string{
		"":                                 "null",
		" \n":                              "null",
		`{"id": 12345678901234567890}`:     `{"id":12345678901234567890}`,
		"{\"a\":1}\n\n{\n \"a\": 2\n}\n":   `[{"a":1},{"a":2}]`,
		"\uFEFF{\"a\":1}\r\n{\"a\":2}\r\n": `[{"a":1},{"a":2}]`,
		"[\"\xff\"]":                       "[\"\uFFFD\"]",
		"1\n2":                             "[1,2]",
		"1 2":                              "",
		"2027-03-01":                       "",
		"{\"a\":1}\n{\"a\":":               "",
		"hello":                            "",
		nested(100):                        nested(100),
		nested(101):                        "",
	} {
		equal(t, Output{Text: []byte(output)}.Value(schema.ShellStep).Get("json").String(), want)
	}
}

func TestOutputValue(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		kind   schema.StepKind
		output Output
		want   string
	}{
		{schema.ShellStep, Output{Text: []byte("\uFEFFa\r\nb\r\n"), Code: 2}, `{"stdout":"a\nb","exit_code":2}`},
		{schema.ShellStep, Output{TooLarge: true}, `{"exit_code":0}`},
		{schema.HTTPStep, Output{Text: []byte("[]\n"), Code: 201}, `{"body":"[]\n","json":[],"status":201}`},
		{schema.PromptStep, Output{Text: []byte(" @@SILENT@@\n")}, `{"reply":"","json":null,"silent":true}`},
		{schema.PromptStep, Output{Text: []byte("Done. @@SILENT@@\n")}, `{"reply":"Done.","silent":false}`},
		{schema.PromptStep, Output{}, `{"reply":"","json":null,"silent":false}`},
	} {
		equal(t, c.output.Value(c.kind).String(), c.want)
	}
}

func TestAnyOutputMakesValidJSON(t *testing.T) {
	t.Parallel()
	pieces := rapid.SampledFrom([]string{`"`, "\x00", "\xff", "\xc3", "\n", "\r", "[", "]", "1", ",", `\`, "é", "\uFEFF"})
	rapid.Check(t, func(t *rapid.T) {
		output := Output{Text: []byte(strings.Join(rapid.SliceOf(pieces).Draw(t, "pieces"), ""))}
		if raw := output.Value(schema.ShellStep).Raw(); !json.Valid([]byte(raw)) || !utf8.ValidString(raw) {
			t.Fatalf("got %q", raw)
		}
	})
}

func TestOnlyAReplyThatIsOneCodeBlockIsReadAsItsJSON(t *testing.T) {
	for text, want := range map[string]string{
		"```json\n{\"a\":1}\n```\n":        `{"a":1}`,
		"```\r\n[1]\r\n```":                `[1]`,
		"Here:\n```json\n1\n```":           ``,
		"```json\n1\n```\n```json\n2\n```": ``,
	} {
		equal(t, Output{Text: []byte(text)}.Value(schema.PromptStep).Get("json").Raw(), want)
		equal(t, Output{Text: []byte(text)}.Value(schema.ShellStep).Get("json").Raw(), "")
	}
}
