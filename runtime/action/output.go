package action

import (
	"encoding/json"
	"errors"
	"io"
	"strings"

	"ravi/schema"
	"ravi/schema/expr"
)

// silentMark is how an agent says that there is nothing to say.
const silentMark = "@@SILENT@@"

// Value returns the output as later steps see it. Where it was too large, its
// text and json are absent.
func (o Output) Value(kind schema.StepKind) expr.Value {
	text := cleanText(o.Text)
	name, last := "body", member("status", expr.Int(int64(o.Code)))
	switch kind {
	case schema.ShellStep:
		text = strings.TrimSuffix(unixLines(text), "\n")
		name, last = "stdout", member("exit_code", expr.Int(int64(o.Code)))
	case schema.PromptStep:
		text = reply(text)
		name, last = "reply", member("silent", expr.Bool(o.Silent()))
	}
	if o.TooLarge {
		return expr.Object(last)
	}
	parsed := readJSON(text)
	if kind == schema.PromptStep && !parsed.Exists() {
		parsed = readJSON(unfenced(text))
	}
	return expr.Object(member(name, expr.Text(text)), member("json", parsed), last)
}

// unfenced returns the inside of a reply that is one Markdown code block, as agents like to write JSON.
func unfenced(reply string) string {
	opening, rest, _ := strings.Cut(reply, "\n")
	opening = strings.ToLower(strings.TrimSpace(opening))
	if inside, isClosed := strings.CutSuffix(rest, "\n```"); isClosed && (opening == "```" || opening == "```json") {
		return inside
	}
	return reply
}

// Silent reports whether a reply is nothing but @@SILENT@@.
func (o Output) Silent() bool {
	text := cleanText(o.Text)
	return strings.Contains(text, silentMark) && reply(text) == ""
}

func reply(text string) string {
	return strings.TrimSpace(strings.ReplaceAll(unixLines(text), silentMark, ""))
}

func cleanText(text []byte) string {
	return strings.ToValidUTF8(strings.TrimPrefix(string(text), byteOrderMark), "\uFFFD")
}

func unixLines(text string) string { return strings.ReplaceAll(text, "\r\n", "\n") }

// readJSON reads one JSON value, or several that each start a line as a list, or
// none as null. Any other text is absent.
func readJSON(text string) expr.Value {
	var values []expr.Value
	for decoder := json.NewDecoder(strings.NewReader(text)); ; {
		var raw json.RawMessage
		err := decoder.Decode(&raw)
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return expr.Value{}
		}
		value, err := expr.Parse(raw)
		rest := strings.TrimLeft(text[decoder.InputOffset():], " \t\r")
		if err != nil || rest != "" && rest[0] != '\n' {
			return expr.Value{}
		}
		values = append(values, value)
	}
	switch len(values) {
	case 0:
		return expr.Null()
	case 1:
		return values[0]
	}
	return expr.List(values...)
}
