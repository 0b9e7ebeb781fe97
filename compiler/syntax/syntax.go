// Package syntax turns the bytes of a file into an HCL tree, within limits.
package syntax

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"golang.org/x/text/unicode/norm"

	"ravi/compiler/source"
)

// MaxFileSize is the most bytes that a source file may have.
const MaxFileSize = 4 << 20

// Clean returns text as it is parsed: no BOM, LF line ends, and composed
// accents, as HCL has them in its own strings.
func Clean(raw []byte) []byte {
	return norm.NFC.Bytes(bytes.ReplaceAll(Decode(raw), []byte("\r\n"), []byte("\n")))
}

// Decode returns text as an editor shows it: in UTF-8, with no BOM.
func Decode(raw []byte) []byte {
	// These decoders replace what they cannot read, and never fail.
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), raw)
	return text
}

// File parses clean text. The body is nil where there are findings.
func File(name string, text []byte) (*hclsyntax.Body, []source.Finding) {
	if refusal := checkLimits(name, text, hclsyntax.LexConfig); refusal != nil {
		return nil, refusal
	}
	file, diagnostics := hclsyntax.ParseConfig(text, name, hcl.InitialPos)
	if diagnostics.HasErrors() {
		return nil, firstCause(diagnostics, text)
	}
	return file.Body.(*hclsyntax.Body), nil
}

// Expression parses one expression. It is nil where there are findings.
func Expression(name string, text []byte) (hclsyntax.Expression, []source.Finding) {
	return parseExpression(name, text, hclsyntax.LexExpression, hclsyntax.ParseExpression)
}

// Template parses the text of a template. It is nil where there are findings.
func Template(name string, text []byte) (hclsyntax.Expression, []source.Finding) {
	return parseExpression(name, text, hclsyntax.LexTemplate, hclsyntax.ParseTemplate)
}

type (
	lexer  func([]byte, string, hcl.Pos) (hclsyntax.Tokens, hcl.Diagnostics)
	parser func([]byte, string, hcl.Pos) (hclsyntax.Expression, hcl.Diagnostics)
)

func parseExpression(name string, text []byte, lex lexer, parse parser) (hclsyntax.Expression, []source.Finding) {
	if refusal := checkLimits(name, text, lex); refusal != nil {
		return nil, refusal
	}
	e, diagnostics := parse(text, name, hcl.InitialPos)
	if diagnostics.HasErrors() {
		return nil, firstCause(diagnostics, text)
	}
	return e, nil
}

// Start returns the place of a problem with a whole file.
func Start(name string) hcl.Range {
	return hcl.Range{Filename: name, Start: hcl.InitialPos, End: hcl.InitialPos}
}

// Explain splits one of HCL's diagnostics into a cause and advice.
func Explain(d *hcl.Diagnostic) (message, fix string) {
	return strings.ToLower(d.Summary[:1]) + d.Summary[1:], d.Detail
}

// firstCause keeps the earliest diagnostic alone: after a syntax error the
// parser is guessing, and what else it says is mostly an echo.
func firstCause(diagnostics hcl.Diagnostics, text []byte) []source.Finding {
	first := diagnostics[0]
	for _, d := range diagnostics {
		if d.Subject != nil && first.Subject != nil && d.Subject.Start.Line < first.Subject.Start.Line {
			first = d
		}
	}
	var at hcl.Range
	if first.Subject != nil {
		at = *first.Subject
	}
	message, fix := Explain(first)
	if first.Summary == "Invalid character" {
		// It is often one that an editor does not show.
		message += fmt.Sprintf(" %+q", at.SliceBytes(text))
	}
	if strings.Contains(first.Summary, "interpolation") || strings.Contains(first.Summary, "template") {
		fix += " To keep ${ or %{ as text, write $${ or %%{."
	}
	return []source.Finding{source.Error(at, message, fix)}
}

func checkLimits(name string, text []byte, lex lexer) []source.Finding {
	if len(text) > MaxFileSize {
		return []source.Finding{source.Error(Start(name), fmt.Sprintf("the file is over the limit of %d MiB", MaxFileSize>>20), "Split it into several files.")}
	}
	if !couldOverflow(text) {
		return nil
	}
	// The parser reports what the lexer has to say.
	tokens, _ := lex(text, name, hcl.InitialPos)
	if at, found := tooDeep(tokens); found {
		return []source.Finding{source.Error(at, TooDeep, TooDeepFix)}
	}
	return nil
}
