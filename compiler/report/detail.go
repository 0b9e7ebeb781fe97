package report

import (
	"regexp"
	"slices"
	"strings"

	"ravi/compiler/plan"
)

// diffLine is one line of a change's detail. Its text is not yet made printable.
type diffLine struct {
	// sign is '+', '-', ' ', or '@' for the start of a hunk.
	sign byte
	text string
	// from and to bound the part that differs from the line's counterpart.
	from, to int
}

// fieldLines shows the attributes that a change sets, alters and removes.
func fieldLines(c *plan.Change) []diffLine {
	// Of what is deleted, these are enough to tell what will no longer happen.
	gist := []string{"description", "topic", "schedule", "every", "at", "covers", "base", "steps"}
	var all []diffLine
	for _, field := range c.Fields {
		if field.IsFile() || c.Action == plan.Delete && !slices.Contains(gist, field.Path) {
			continue
		}
		if block := blockLines(field); block != nil {
			all = append(all, block...)
			continue
		}
		old := diffLine{sign: '-', text: field.Path + " = " + field.Before}
		current := diffLine{sign: '+', text: field.Path + " = " + field.After}
		switch {
		case field.Before == "":
			all = append(all, current)
		case field.After == "":
			all = append(all, old)
		default:
			markDifference(&old, &current)
			all = append(all, old, current)
		}
	}
	return all
}

// markDifference leaves out of the marked part the words with which both lines
// start and end.
func markDifference(a, b *diffLine) {
	const breaks = ` ,"[](){}/`
	start, end, shortest := 0, 0, min(len(a.text), len(b.text))
	for start < shortest && a.text[start] == b.text[start] {
		start++
	}
	start = strings.LastIndexAny(a.text[:start], breaks) + 1
	for end < shortest-start && a.text[len(a.text)-1-end] == b.text[len(b.text)-1-end] {
		end++
	}
	if at := strings.IndexAny(a.text[len(a.text)-end:], breaks); at >= 0 {
		end -= at
	} else {
		end = 0
	}
	a.from, a.to = start, len(a.text)-end
	b.from, b.to = start, len(b.text)-end
}

var (
	// escapeOrExpression finds, in a quoted template, the escapes that lie outside ${...}.
	escapeOrExpression = regexp.MustCompile(`\\.|\$\$\{|\$\{(?:"(?:[^"\\]|\\.)*"|[^}"])*\}`)
	unescapeText       = strings.NewReplacer(`\\`, `\`, `\"`, `"`, `\n`, "\n", `\t`, "\t")
)

// heredoc returns the text of a quoted value, and whether it is one.
func heredoc(value string) (string, bool) {
	if len(value) < 2 || value[0] != '"' || value[len(value)-1] != '"' {
		return "", value == ""
	}
	text := escapeOrExpression.ReplaceAllStringFunc(value[1:len(value)-1], func(found string) string {
		if found[0] == '$' {
			return found
		}
		return unescapeText.Replace(found)
	})
	return strings.TrimSuffix(text, "\n") + "\n", true
}

// blockLines shows text of several lines, such as a prompt, line by line. It is
// nil for any other value.
func blockLines(field plan.Field) []diffLine {
	if !strings.Contains(field.Before, `\n`) && !strings.Contains(field.After, `\n`) {
		return nil
	}
	before, wasText := heredoc(field.Before)
	after, isText := heredoc(field.After)
	if !wasText || !isText || before == after || max(strings.Count(before, "\n"), strings.Count(after, "\n")) < 2 {
		return nil
	}
	sign := byte(' ')
	switch {
	case field.Before == "":
		sign = '+'
	case field.After == "":
		sign = '-'
	}
	block := []diffLine{{sign: sign, text: field.Path + " = <<-EOT"}}
	for i, line := range hunkLines(plan.Hunks(before, after)) {
		switch {
		case line.sign != '@':
			block = append(block, diffLine{sign: line.sign, text: "  " + line.text})
		case i > 0 || sign == ' ' && !strings.HasPrefix(line.text, "@ -1,") && !strings.HasPrefix(line.text, "@ -1 "):
			block = append(block, diffLine{sign: ' ', text: "  …"})
		}
	}
	return append(block, diffLine{sign: sign, text: "EOT"})
}

// hunkLines splits a unified diff.
func hunkLines(diff string) []diffLine {
	var all []diffLine
	for line := range strings.Lines(diff) {
		all = append(all, diffLine{sign: line[0], text: strings.TrimSuffix(line[1:], "\n")})
	}
	return all
}

// lead returns what starts the line.
func (l diffLine) lead() string {
	if l.sign == '@' {
		return "@"
	}
	return string(l.sign) + " "
}

// cut returns the text in about most bytes, keeping the start of the line and
// the start of what differs.
func (l diffLine) cut(most int) string {
	if len(l.text) <= most || l.from < most/2 {
		return head(l.text, most)
	}
	return head(l.text, most/4) + " " + tail(l.text[:l.from], most/4) + head(l.text[l.from:], most/2)
}
