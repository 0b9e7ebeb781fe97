package syntax

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// The limit on nesting, and what is said past it.
const (
	MaxDepth   = 100
	TooDeep    = "nesting is over the limit of 100 levels"
	TooDeepFix = "Make it flatter."
)

// couldOverflow reports whether text has enough of the characters that make
// the parser recurse to endanger the stack. Most files do not, and are spared a
// second lexing: their depth is checked on the tree.
func couldOverflow(text []byte) bool {
	const harmless = 10_000
	count := 0
	for _, c := range text {
		switch c {
		case '(', '[', '{', '!', '-', '?':
			count++
		}
	}
	return count > harmless
}

// tooDeep finds the token at which nesting is surely past the limit.
func tooDeep(tokens hclsyntax.Tokens) (hcl.Range, bool) {
	// Blocks and templates add levels here that the limit on expressions does not count.
	const mostBrackets, mostChained = 2 * MaxDepth, 50 * MaxDepth
	var outer []int // chained, as it stood at each open bracket
	chained, directives := 0, 0
	previous := hclsyntax.TokenNil
	for _, token := range tokens {
		switch token.Type {
		case hclsyntax.TokenNewline, hclsyntax.TokenComment:
			continue
		case hclsyntax.TokenOBrace, hclsyntax.TokenOBrack, hclsyntax.TokenOParen, hclsyntax.TokenTemplateInterp, hclsyntax.TokenTemplateControl:
			outer = append(outer, chained)
		case hclsyntax.TokenCBrace, hclsyntax.TokenCBrack, hclsyntax.TokenCParen, hclsyntax.TokenTemplateSeqEnd:
			if last := len(outer) - 1; last >= 0 {
				chained, outer = outer[last], outer[:last]
			}
			if previous == hclsyntax.TokenStar {
				chained++
			}
		case hclsyntax.TokenComma, hclsyntax.TokenEqual:
			chained = 0
			if len(outer) > 0 {
				chained = outer[len(outer)-1]
			}
		case hclsyntax.TokenQuestion:
			chained++
		case hclsyntax.TokenBang, hclsyntax.TokenMinus:
			if previous == hclsyntax.TokenBang || previous == hclsyntax.TokenMinus {
				chained++
			}
		case hclsyntax.TokenIdent:
			if previous == hclsyntax.TokenTemplateControl {
				directives = max(0, directives+directiveDepth(string(token.Bytes)))
			}
		}
		if len(outer) > mostBrackets || directives > MaxDepth || chained > mostChained {
			return token.Range, true
		}
		previous = token.Type
	}
	return hcl.Range{}, false
}

func directiveDepth(keyword string) int {
	switch keyword {
	case "if", "for":
		return 1
	case "endif", "endfor":
		return -1
	}
	return 0
}
