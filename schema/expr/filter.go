package expr

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// SyntaxError says where a daemon filter stops making sense.
type SyntaxError struct {
	// Offset counts bytes from the start of the filter.
	Offset  int
	Message string
}

func (e *SyntaxError) Error() string { return fmt.Sprintf("%s (at offset %d)", e.Message, e.Offset) }

// ParseFilter compiles a filter in the Ravi daemon's syntax. A blank one is nil.
func ParseFilter(text string) (*Expr, error) {
	if !utf8.ValidString(text) {
		return nil, &SyntaxError{Message: "the filter is not UTF-8"}
	}
	p := filterParser{text: text, rest: text}
	if p.skipSpace(); p.rest == "" {
		return nil, nil
	}
	e, err := p.junction(OpOr)
	if err == nil && p.rest != "" {
		return nil, p.expected("&&, || or the end of the filter")
	}
	return e, err
}

type filterParser struct {
	text, rest string
	depth      int
}

func (p *filterParser) skipSpace() { p.rest = strings.TrimLeftFunc(p.rest, unicode.IsSpace) }

func (p *filterParser) take(token string) (taken bool) {
	p.skipSpace()
	p.rest, taken = strings.CutPrefix(p.rest, token)
	return taken
}

// word returns the name that comes next, without taking it.
func (p *filterParser) word() string {
	end := 0
	for end < len(p.rest) && (isLetter(p.rest[end]) || p.rest[end] == '_' || end > 0 && isDigits(p.rest[end:end+1])) {
		end++
	}
	return p.rest[:end]
}

func (p *filterParser) fail(message string) error {
	return &SyntaxError{Offset: len(p.text) - len(p.rest), Message: message}
}

func (p *filterParser) expected(what string) error {
	for next := range strings.FieldsSeq(p.rest) {
		return p.fail("expected " + what + ", found " + Text(next).Brief())
	}
	return p.fail("expected " + what + ", but the filter ends")
}

// junction reads operands joined by op; && binds more tightly than ||.
func (p *filterParser) junction(op Op) (*Expr, error) {
	next := p.operand
	if op == OpOr {
		next = func() (*Expr, error) { return p.junction(OpAnd) }
	}
	var operands []*Expr
	for more := true; more; more = p.take(string(op)) {
		operand, err := next()
		if err != nil {
			return nil, err
		}
		operands = append(operands, operand)
	}
	if len(operands) == 1 {
		return operands[0], nil
	}
	return &Expr{Op: op, Args: operands}, nil
}

// operand reads a comparison, a negation or a group. "!(" is one level deep.
func (p *filterParser) operand() (e *Expr, err error) {
	negated := p.take("!")
	grouped := p.take("(")
	if !negated && !grouped {
		return p.comparison()
	}
	if p.depth++; p.depth > maxNesting {
		return nil, p.fail(fmt.Sprintf("the filter is nested more than %d deep", maxNesting))
	}
	if grouped {
		e, err = p.junction(OpOr)
	} else {
		e, err = p.operand()
	}
	p.depth--
	switch {
	case err != nil:
		return nil, err
	case grouped && !p.take(")"):
		return nil, p.expected("&&, || or )")
	case negated:
		return &Expr{Op: OpNot, Args: []*Expr{e}}, nil
	}
	return e, nil
}

func (p *filterParser) comparison() (*Expr, error) {
	ref, err := p.path()
	if err != nil {
		return nil, err
	}
	p.skipSpace()
	operator := p.word()
	if operator == "" {
		operator = p.rest[:min(2, len(p.rest))]
	}
	switch operator {
	case string(OpEqual), string(OpNotEqual), textStartsWith, textEndsWith, textIncludes:
		p.take(operator)
	default:
		return nil, p.expected("==, !=, startsWith, endsWith or includes")
	}
	text, err := p.quoted()
	if err != nil {
		return nil, err
	}
	return &Expr{Op: OpTextTest, Name: operator, Args: []*Expr{ref, TextLiteral(text)}}, nil
}

func (p *filterParser) path() (*Expr, error) {
	if !strings.HasPrefix(p.rest, "data.") {
		return nil, p.expected("a path such as data.name")
	}
	p.take("data")
	var path []string
	for strings.HasPrefix(p.rest, ".") {
		p.rest = p.rest[1:]
		segment := p.word()
		if segment == "" {
			return nil, p.expected("a field name that starts with a-z, A-Z or _")
		}
		path, p.rest = append(path, segment), p.rest[len(segment):]
	}
	return Ref("data", path...), nil
}

// quoted reads a value. A backslash only keeps the next character as it is.
func (p *filterParser) quoted() (string, error) {
	if p.skipSpace(); p.rest == "" || p.rest[0] != '"' && p.rest[0] != '\'' {
		return "", p.expected(`a value in quotes, as "42" or "true"`)
	}
	var text strings.Builder
	for i := 1; i < len(p.rest); i++ {
		if p.rest[i] == p.rest[0] {
			p.rest = p.rest[i+1:]
			return text.String(), nil
		}
		if p.rest[i] == '\\' && i+1 < len(p.rest) {
			i++
		}
		text.WriteByte(p.rest[i])
	}
	return "", p.fail("this quote is never closed")
}

// FilterText returns e in the Ravi daemon's filter syntax, if it came from there.
func (e *Expr) FilterText() (string, bool) { return e.filterText(`"`) }

func (e *Expr) filterText(quote string) (string, bool) {
	if e == nil {
		return "", false
	}
	switch e.Op {
	case OpTextTest:
		ref := e.Args[0]
		text := strings.ReplaceAll(e.Args[1].value().String(), `\`, `\\`)
		text = quote + strings.ReplaceAll(text, quote, `\`+quote) + quote
		return ref.Name + "." + strings.Join(ref.Path, ".") + " " + e.Name + " " + text, true
	case OpNot:
		if text, ok := e.Args[0].filterText(quote); ok {
			return "!(" + text + ")", true
		}
	case OpAnd, OpOr:
		var texts []string
		for _, arg := range e.Args {
			text, ok := arg.filterText(quote)
			if !ok {
				return "", false
			}
			if arg.Op == OpOr || arg.Op == e.Op {
				text = "(" + text + ")"
			}
			texts = append(texts, text)
		}
		return strings.Join(texts, " "+string(e.Op)+" "), true
	}
	return "", false
}
