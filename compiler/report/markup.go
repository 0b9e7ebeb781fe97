package report

import (
	"regexp"
	"strings"
)

var (
	// token is a word, or a piece of HCL: it goes on through quotes, brackets and operators.
	token = regexp.MustCompile("(?:`[^`]+`" + `|"(?:[^"\\]|\\.)*"|\w\((?:[^()]|\([^()]*\))*\)|\[[^\]]*\]|\{[^}]*\}| (?:[=!<>]=|[=<>]|&&|\|\|) |\S)+`)
	// harmless is a word or a figure that neither Markdown nor GitHub acts on.
	harmless = regexp.MustCompile(`^(?:\pL[\pL\pM]*(?:['’/_-]\pL[\pL\pM]*)*|(?:UTC)?[+-]?\d\d:\d\d(?::\d\d)?|\d+(?:[.,]\d+)*\pL{0,3})$`)
)

// code returns text as a code span, where nothing is markup, a link or a mention.
func code(text string) string {
	text = Printable(text)
	if strings.TrimSpace(text) == "" || strings.ContainsAny(text[:1]+text[len(text)-1:], "` ") {
		text = " " + text + " "
	}
	fence := fenceFor(text, 1)
	return fence + text + fence
}

// fenceFor returns a run of backticks that is longer than any in text.
func fenceFor(text string, least int) string {
	longest, run := 0, 0
	for i := range len(text) {
		if run++; text[i] != '`' {
			run = 0
		}
		longest = max(longest, run)
	}
	return strings.Repeat("`", max(least, longest+1))
}

// prose returns sentences as one line of Markdown. Plain words stay as they
// are, and all else goes into code spans: escapes would not stop a mention.
func prose(text string) string {
	var out, pending []string
	opening := ""
	flush := func(closing string) {
		if pending != nil {
			out = append(out, opening+code(strings.Join(pending, " "))+closing)
		}
		pending = nil
	}
	for i, word := range token.FindAllString(text, -1) {
		start, core, end := unpunctuate(word)
		name, isTicked := unticked(core)
		// At the start of a line, "1." would begin a list.
		isPlain := harmless.MatchString(core) && Printable(core) == core && (i > 0 || end == "" || core[0] > '9')
		if isPlain || isTicked || start != "" {
			flush("")
		}
		if isPlain {
			out = append(out, word)
			continue
		}
		if pending == nil {
			opening = start
		}
		if pending = append(pending, name); isTicked || end != "" {
			flush(end)
		}
	}
	flush("")
	return strings.Join(out, " ")
}

// unpunctuate splits off the punctuation that a sentence puts around a word.
func unpunctuate(word string) (start, core, end string) {
	core = strings.TrimPrefix(word, "(")
	start = word[:len(word)-len(core)]
	closing := ".,;:?)"
	if strings.Contains(core, "(") {
		closing = ".,;:?"
	}
	if trimmed := strings.TrimRight(core, closing); trimmed != "" {
		return start, trimmed, core[len(trimmed):]
	}
	return "", word, ""
}

func unticked(word string) (string, bool) {
	if len(word) > 2 && word[0] == '`' && strings.IndexByte(word[1:], '`') == len(word)-2 {
		return word[1 : len(word)-1], true
	}
	return word, false
}

// fenced adds lines, already made printable, as a code block.
func (l *lines) fenced(indent, language string, content []string) {
	fence := fenceFor(strings.Join(content, "\n"), 3)
	l.line(indent, fence, language)
	for _, line := range content {
		l.line(indent, line)
	}
	l.line(indent, fence)
}
