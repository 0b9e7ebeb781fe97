package report

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/rivo/uniseg"

	"ravi/compiler/lint"
)

// A longer line is cut to a window on the range, of these sizes in bytes.
const (
	widestWhole = 160
	widestSide  = 40
	widestRange = 80
)

// excerpt is the line in which a range starts, split around the range.
type excerpt struct {
	number              int
	before, text, after string
}

// quoter gives the source lines that are safe to show.
type quoter struct {
	files map[string][]byte
	// secret has the lines in which a lint found a secret.
	secret map[fileLine]bool
	mask   func(string) string
}

type fileLine struct {
	file string
	line int
}

func (r *Review) quoter() quoter {
	q := quoter{files: r.sources().Files, secret: map[fileLine]bool{}}
	var secrets []string
	for _, f := range r.Findings {
		if f.Rule != lint.SecretRule {
			continue
		}
		secrets = append(secrets, r.sources().Text(f.Range))
		for line := f.Range.Start.Line; line <= f.Range.End.Line; line++ {
			q.secret[fileLine{f.Range.Filename, line}] = true
		}
	}
	q.mask = lint.Mask(secrets)
	return q
}

// excerpt is false where the range's file is not at hand, or its line holds a secret.
func (q quoter) excerpt(at hcl.Range) (excerpt, bool) {
	file, found := q.files[at.Filename]
	if !found || at.Start.Line == 0 || at.Start.Byte > len(file) || q.secret[fileLine{at.Filename, at.Start.Line}] {
		return excerpt{}, false
	}
	before := lineUpTo(file, at.Start.Byte)
	rest, _, _ := bytes.Cut(file[at.Start.Byte:], []byte("\n"))
	length := min(max(at.End.Byte-at.Start.Byte, 0), len(rest))
	e := excerpt{at.Start.Line, string(bytes.TrimLeft(before, " \t")), string(rest[:length]), string(rest[length:])}
	if whole := e.line(); q.mask(whole) != whole {
		return excerpt{}, false
	}
	if len(e.before)+len(rest) > widestWhole {
		e.before, e.after = tail(e.before, widestSide), head(e.after, widestSide)
		if len(e.text) > widestRange {
			e.text, e.after = head(e.text, widestRange), ""
		}
	}
	e.before, e.text, e.after = Printable(e.before), Printable(e.text), Printable(e.after)
	return e, true
}

// lineUpTo returns what stands before an offset on its line.
func lineUpTo(file []byte, offset int) []byte {
	return file[bytes.LastIndexByte(file[:offset], '\n')+1 : offset]
}

// gutters returns what stands to the left of the line, and of its underline.
func (e excerpt) gutters() (numbered, blank string) {
	numbered = fmt.Sprint(e.number, " | ")
	return numbered, fmt.Sprintf("%*s", len(numbered), "| ")
}

func (e excerpt) line() string { return e.before + e.text + e.after }

func (e excerpt) underline() string {
	return strings.Repeat(" ", uniseg.StringWidth(e.before)) + strings.Repeat("^", max(1, uniseg.StringWidth(e.text)))
}
