package lint

import (
	"strings"
	"unicode/utf8"

	"github.com/hashicorp/hcl/v2"

	"ravi/schema"
	"ravi/schema/expr"
)

// place is where a finding points.
type place struct {
	address string
	hcl.Range
}

func (c *checker) header(address string) place {
	return place{address, c.sources.Header(address)}
}

func (c *checker) attribute(address, name string) place {
	return place{address, c.sources.Attribute(address, name)}
}

// node returns the place of an expression. One inside a daemon filter or
// template has none of its own, so a reference is looked for in the text.
func (c *checker) node(j *schema.Job, n node) place {
	address := stepAddress(j, n.step)
	at := place{address, c.sources.Node(address, n.attribute, n.Expr)}
	if n.Op == expr.OpRef {
		return c.narrow(at, pathOf(n.Expr))
	}
	return at
}

// narrow returns the part of a place where a text is first written, or the
// whole place where it is not.
func (c *checker) narrow(at place, text string) place {
	if offset := strings.Index(c.sources.Text(at.Range), text); offset >= 0 && text != "" {
		return c.part(at, offset, len(text))
	}
	return at
}

// part returns some bytes of a place.
func (c *checker) part(at place, offset, length int) place {
	text := c.sources.Text(at.Range)
	at.Start = advance(at.Start, text[:offset])
	at.End = advance(at.Start, text[offset:offset+length])
	return at
}

func advance(pos hcl.Pos, over string) hcl.Pos {
	pos.Byte += len(over)
	if last := strings.LastIndexByte(over, '\n'); last >= 0 {
		pos.Line, pos.Column, over = pos.Line+strings.Count(over, "\n"), 1, over[last+1:]
	}
	pos.Column += utf8.RuneCountInString(over)
	return pos
}

// stepAddress returns the address of a step or, for nil, of the job.
func stepAddress(j *schema.Job, step *schema.Step) string {
	if step == nil {
		return j.Address
	}
	return j.Address + "." + step.Label
}

// pathOf spells a reference with dots.
func pathOf(ref *expr.Expr) string {
	if len(ref.Path) == 0 {
		return ref.Name
	}
	return ref.Name + "." + strings.Join(ref.Path, ".")
}
