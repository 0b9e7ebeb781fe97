package lint

import (
	"fmt"
	"strings"

	"github.com/mitchellh/go-wordwrap"
)

// Preamble is the rest of the project for an example that has no project block.
const Preamble = `project "newsroom" {
  timezone = "America/Sao_Paulo"
  owner    = "ops"
  on_error = "notify-session:ops"
}

base "posts" {
  field "title" { type = "text" }
  field "msg_ids" { type = "list" }
  field "status" {
    type    = "select"
    options = ["new", "asked", "approved", "published"]
    default = "new"
  }
}`

// Explain returns the rule's help as plain text.
func (r Rule) Explain() string {
	const width = 80
	var text strings.Builder
	fmt.Fprintf(&text, "%s (%s)\n\n%s\n\n%s\n", r.ID, r.Level, wordwrap.WrapString(r.Summary, width), wordwrap.WrapString(r.Reason, width))
	for _, example := range [][2]string{{"Bad", r.Bad}, {"Good", r.Good}} {
		fmt.Fprintf(&text, "\n%s:\n\n", example[0])
		for line := range strings.SplitSeq(example[1], "\n") {
			text.WriteString(strings.TrimRight("    "+line, " ") + "\n")
		}
	}
	return text.String()
}
