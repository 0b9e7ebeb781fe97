package lsp

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// role is what may be written at a place.
type role int

const (
	inNothing role = iota
	// inStatement is where an attribute's name or a block's type goes.
	inStatement
	inLabel
	// inText is between quotes, and inKey before the = of an object's member.
	inText
	inKey
	inExpression
)

// cursor is a place in a file, with what surrounds it.
type cursor struct {
	role  role
	block *block
	// attribute is the one whose value the cursor is in.
	attribute *attribute
	// word is the name at the cursor or, between quotes, the text. It may be empty.
	word span
	// path has the names before the word, as in data.user. An index is a name too.
	path []string
	// key is the member of the attribute's object whose value the cursor is in.
	key string
	// function is the call that the cursor is right inside.
	function string
	// compared is the path that the word is compared with.
	compared []string
	// nested says that the cursor is deeper than the attribute's own list or object.
	nested bool
}

func (c *cursor) name() string { return c.block.file.slice(c.word) }

func isNameCharacter(c rune) bool {
	return unicode.IsLetter(c) || unicode.IsDigit(c) || unicode.IsMark(c) || c == '_' || c == '-'
}

func (f *file) wordAt(offset int) span {
	return span{len(strings.TrimRightFunc(f.clean[:offset], isNameCharacter)), len(f.clean) - len(strings.TrimLeftFunc(f.clean[offset:], isNameCharacter))}
}

// pattern compiles at its first use, so that ravi's other commands do not start slower.
func pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

const namePattern = `[\pL\pM\pN_-]+`

var (
	pathAtEnd   = pattern(namePattern + `(\.` + namePattern + `|\.\*|\[[^\]]*\]|\([^()]*\))*$`)
	pathSegment = pattern(`\([^()]*\)|\[[^\]]*\]|\*|` + namePattern)
	// daemonPath ends where the daemon's {{data.a.b}} has got to, and filterPath where a filter of its syntax has.
	daemonPath = pattern(`\{\{\s*data\.[\pL\pM\pN_.-]*$`)
	filterPath = pattern(`\bdata\.[\pL\pM\pN_.-]*$`)
	comparison = pattern(`\s*[=!]=\s*"?$`)
)

// pathEnding returns the names of the path that a text ends with. A call's
// arguments count as one, with their brackets.
func pathEnding(text string) []string {
	path := pathSegment().FindAllString(pathAtEnd().FindString(text), -1)
	for i := range path {
		path[i] = strings.Trim(path[i], `[]"`)
	}
	return path
}

// before returns what stands before an offset in its line, as far back as matters.
func (f *file) before(offset int) string {
	const most = 500
	return f.clean[max(f.line(offset).start, offset-most):offset]
}

func (f *file) cursorAt(offset int) *cursor {
	c := &cursor{block: f.outline(), word: f.wordAt(offset)}
	for {
		i := slices.IndexFunc(c.block.blocks, func(b *block) bool { return b.body.holds(offset) })
		if i < 0 {
			break
		}
		c.block = c.block.blocks[i]
	}
	for _, a := range c.block.attributes {
		if a.valueAt.holds(offset) {
			c.enterValue(a, offset)
			return c
		}
	}
	for _, b := range c.block.blocks {
		if b.labelAt != b.kindAt && b.labelAt.holds(offset) {
			return &cursor{role: inLabel, block: b, word: b.labelAt}
		}
	}
	// Anywhere else on a line is a comment, or the rest of a header.
	if lead := strings.TrimSpace(f.before(c.word.start)); lead == "" || strings.HasSuffix(lead, "{") && f.line(offset).holds(c.block.body.start) {
		c.role = inStatement
	}
	return c
}

func (c *cursor) enterValue(a *attribute, offset int) {
	f := c.block.file
	c.attribute, c.role = a, inExpression
	var open nesting
	var previous token
	for _, t := range a.value {
		if t.kind == hclsyntax.TokenComment && t.start < offset && offset <= t.end {
			c.role = inNothing
			return
		}
		if t.end > c.word.start {
			break
		}
		if t.kind == hclsyntax.TokenEqual && len(open) == 1 {
			c.key = f.slice(previous.span)
		}
		open, previous = open.after(t), t
	}
	inner := open.innermost()
	if inner.kind == hclsyntax.TokenOQuote || inner.kind == hclsyntax.TokenOHeredoc {
		open = open[:len(open)-1]
		c.enterText(inner, offset)
	} else if inner.kind == hclsyntax.TokenOBrace && slices.Contains([]hclsyntax.TokenType{hclsyntax.TokenOBrace, hclsyntax.TokenComma, hclsyntax.TokenNewline}, previous.kind) {
		c.role = inKey
	}
	c.nested = len(open) > 1 || len(open) == 1 && open[0] != a.value[0]
	if call := open.innermost(); call.kind == hclsyntax.TokenOParen {
		c.function = f.slice(f.wordAt(call.start))
	}
	lead := f.before(c.word.start)
	if parent, dotted := strings.CutSuffix(lead, "."); dotted && c.role == inExpression {
		if c.path = pathEnding(parent); c.path == nil {
			c.role = inNothing
		}
	} else if operator := comparison().FindString(lead); operator != "" {
		c.compared = pathEnding(strings.TrimSuffix(lead, operator))
	}
}

func (c *cursor) enterText(quote token, offset int) {
	f := c.block.file
	if lead := f.before(c.word.start); daemonPath().MatchString(lead) || c.attribute.name == "filter" && quote == c.attribute.value[0] && filterPath().MatchString(lead) {
		return
	}
	if quote.kind == hclsyntax.TokenOHeredoc || !f.line(offset).holds(quote.end) {
		c.role = inNothing
		return
	}
	rest, _, _ := strings.Cut(f.clean[offset:max(offset, f.line(offset).end)], `"`)
	c.role, c.word = inText, span{quote.end, offset + len(rest)}
}
