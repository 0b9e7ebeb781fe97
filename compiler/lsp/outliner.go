package lsp

import (
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"ravi/compiler/language"
	"ravi/compiler/syntax"
)

type token struct {
	kind hclsyntax.TokenType
	span
}

// closer returns the token that ends what a token opens, if it opens anything.
func closer(kind hclsyntax.TokenType) (hclsyntax.TokenType, bool) {
	switch kind {
	case hclsyntax.TokenOBrace:
		return hclsyntax.TokenCBrace, true
	case hclsyntax.TokenOBrack:
		return hclsyntax.TokenCBrack, true
	case hclsyntax.TokenOParen:
		return hclsyntax.TokenCParen, true
	case hclsyntax.TokenOQuote:
		return hclsyntax.TokenCQuote, true
	case hclsyntax.TokenOHeredoc:
		return hclsyntax.TokenCHeredoc, true
	case hclsyntax.TokenTemplateInterp, hclsyntax.TokenTemplateControl:
		return hclsyntax.TokenTemplateSeqEnd, true
	}
	return kind, false
}

// nesting has the tokens that are open, the innermost last.
type nesting []token

func (n nesting) innermost() token {
	if len(n) == 0 {
		return token{}
	}
	return n[len(n)-1]
}

func (n nesting) isClosedBy(t token) bool {
	wanted, _ := closer(n.innermost().kind)
	return len(n) > 0 && t.kind == wanted
}

func (n nesting) after(t token) nesting {
	if n.isClosedBy(t) {
		return n[:len(n)-1]
	}
	if _, opens := closer(t.kind); opens {
		return append(n, t)
	}
	return n
}

// lex returns the tokens from an offset on. A comment that ends its line is
// followed by a newline token, like any other line.
func lex(text string, from int) []token {
	// What is wrong with the text is the compiler's to say.
	lexed, _ := hclsyntax.LexConfig([]byte(text[from:]), "", hcl.InitialPos)
	tokens := make([]token, 0, len(lexed))
	for _, l := range lexed {
		t := token{l.Type, span{from + l.Range.Start.Byte, from + l.Range.End.Byte}}
		if t.kind == hclsyntax.TokenComment && text[t.end-1] == '\n' {
			tokens = append(tokens, token{t.kind, span{t.start, t.end - 1}})
			t = token{hclsyntax.TokenNewline, span{t.end - 1, t.end}}
		}
		tokens = append(tokens, t)
	}
	return tokens
}

// outliner finds blocks and attributes in text that may not parse. HCL's own
// parser drops the block around a mistake, which is the one being typed.
type outliner struct {
	file *file
	// tokens has those not yet read. The last, which is never taken, is the end.
	tokens []token
	// unbalanced says that something was left open. Indentation then says where it ends.
	unbalanced bool
	restarts   int
}

func readOutline(f *file) *block {
	top := &block{file: f, spec: language.File(), body: span{0, len(f.clean)}}
	if f.isTest() {
		top.spec = language.TestFile()
	}
	if len(f.clean) > syntax.MaxFileSize {
		return top
	}
	o := &outliner{file: f, tokens: lex(f.clean, 0)}
	var open nesting
	for _, t := range o.tokens {
		open = open.after(t)
		o.unbalanced = o.unbalanced || t.kind == hclsyntax.TokenQuotedNewline
	}
	o.unbalanced = o.unbalanced || len(open) > 0
	o.read(top)
	return top
}

func (o *outliner) peek() token { return o.tokens[0] }

func (o *outliner) done() bool { return len(o.tokens) == 1 }

func (o *outliner) take() token {
	t := o.tokens[0]
	if !o.done() {
		o.tokens = o.tokens[1:]
	}
	return t
}

func (o *outliner) depth(offset int) int { return len(o.file.indent(offset)) }

func (o *outliner) startsLine(t token) bool {
	return t.start-o.file.line(t.start).start == o.depth(t.start)
}

func (o *outliner) read(current *block) {
	for !o.done() {
		t := o.take()
		if o.unbalanced && (t.kind == hclsyntax.TokenIdent || t.kind == hclsyntax.TokenCBrace) && o.startsLine(t) {
			current = o.leaveOutdented(current, t)
		}
		switch {
		case t.kind == hclsyntax.TokenCBrace && current.parent != nil:
			current.body.end, current = t.start, current.parent
		case t.kind == hclsyntax.TokenOQuote:
			o.quoted(t)
		case t.kind != hclsyntax.TokenIdent:
		case o.peek().kind == hclsyntax.TokenEqual:
			current.attributes = append(current.attributes, o.attribute(t))
		default:
			current = o.block(current, t)
		}
	}
}

// leaveOutdented ends the blocks that a line, by its indentation, is not in.
func (o *outliner) leaveOutdented(current *block, first token) *block {
	depth := o.depth(first.start)
	if first.kind == hclsyntax.TokenCBrace {
		depth++
	}
	for current.parent != nil && depth <= o.depth(current.kindAt.start) {
		current.body.end, current = first.start-1, current.parent
	}
	return current
}

// block reads a header, and returns the block that the next token is in.
func (o *outliner) block(parent *block, kind token) *block {
	b := &block{file: o.file, parent: parent, kind: o.file.slice(kind.span), kindAt: kind.span, labelAt: kind.span}
	if parent.spec != nil {
		b.spec = parent.spec.Block(b.kind)
	}
	for o.peek().kind == hclsyntax.TokenIdent || o.peek().kind == hclsyntax.TokenOQuote {
		label := o.take()
		if label.kind == hclsyntax.TokenOQuote {
			label.span = o.quoted(label)
			label.end = min(label.end, o.file.line(label.start).end)
		}
		if b.labelAt == b.kindAt {
			b.label, b.labelAt = o.file.slice(label.span), label.span
		}
	}
	if o.peek().kind != hclsyntax.TokenOBrace {
		// With a label it is worth keeping, as a block that no offset is in.
		if b.body = (span{-1, -1}); b.labelAt != b.kindAt {
			parent.blocks = append(parent.blocks, b)
		}
		return parent
	}
	b.body = span{o.take().end, len(o.file.clean)}
	parent.blocks = append(parent.blocks, b)
	return b
}

// quoted reads up to the closing quote or the end of the line, and returns the text before it.
func (o *outliner) quoted(quote token) span {
	for !o.done() {
		switch t := o.take(); t.kind {
		case hclsyntax.TokenCQuote:
			return span{quote.end, t.start}
		case hclsyntax.TokenQuotedNewline, hclsyntax.TokenNewline:
			o.restart(t.start)
			return span{quote.end, t.start}
		}
	}
	return span{quote.end, len(o.file.clean)}
}

// restart lexes again from the end of a line whose quote was left open, since
// the lexer has taken all that follows for text.
func (o *outliner) restart(offset int) {
	const most = 10
	if o.restarts++; o.restarts <= most {
		o.tokens = lex(o.file.clean, offset)
	}
}

func (o *outliner) attribute(name token) *attribute {
	a := &attribute{name: o.file.slice(name.span), nameAt: name.span, valueAt: span{start: o.take().end}}
	var open nesting
	value, count := o.tokens, 0
	for ; !o.done() && !o.endsValue(name, open); count++ {
		open = open.after(o.take())
	}
	a.value, a.valueAt.end = value[:count], o.peek().start
	for _, t := range open {
		if t.kind == hclsyntax.TokenOQuote {
			o.restart(a.valueAt.end)
			break
		}
	}
	return a
}

// endsValue reports whether the next token is past the value of an attribute.
func (o *outliner) endsValue(name token, open nesting) bool {
	switch next := o.peek(); {
	case next.kind == hclsyntax.TokenQuotedNewline:
		return true
	case len(open) == 0:
		return next.kind == hclsyntax.TokenNewline || next.kind == hclsyntax.TokenCBrace ||
			next.kind == hclsyntax.TokenComment && !strings.HasPrefix(o.file.slice(next.span), "/*")
	case next.kind != hclsyntax.TokenNewline || !o.unbalanced:
		return false
	case open[0].kind == hclsyntax.TokenOQuote:
		return true
	}
	// What is open goes on only in a line that is indented further, or that closes it.
	first := o.tokens[1]
	depth, own := o.depth(first.start), o.depth(name.start)
	return first.kind != hclsyntax.TokenNewline && open[0].kind != hclsyntax.TokenOHeredoc &&
		(depth < own || depth == own && !open.isClosedBy(first))
}
