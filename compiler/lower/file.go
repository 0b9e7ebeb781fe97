package lower

import (
	"fmt"
	"unicode/utf8"

	"github.com/hashicorp/hcl/v2"
	ctyyaml "github.com/zclconf/go-cty-yaml"
	"github.com/zclconf/go-cty/cty"

	"ravi/compiler/syntax"
)

func (l *Lowerer) file(name operand, at hcl.Range) Term {
	path, isText := AsText(name.Value)
	if !isText {
		return l.wrongType(name, "a path")
	}
	content, err := l.Scope.ReadFile(at.Filename, path)
	switch {
	case err != nil:
		return l.failure(name.at, err.Error(), "A path is relative to the file that names it.")
	case !utf8.Valid(content):
		return l.failure(name.at, fmt.Sprintf("%q is not UTF-8 text", path), "Save it as UTF-8, or ship it with files.")
	}
	return l.result(cty.StringVal(string(content)), at)
}

func (l *Lowerer) yaml(document operand, at hcl.Range) Term {
	text, isText := AsText(document.Value)
	if !isText {
		return l.wrongType(document, "text")
	}
	// The library's own function walks the result, which aliases can make endless.
	value, err := ctyyaml.Standard.Unmarshal([]byte(text), cty.DynamicPseudoType)
	if err != nil {
		return l.failure(document.at, "yamldecode: "+err.Error(), "")
	}
	return l.result(value, at)
}

func (l *Lowerer) templateFile(name, variables operand, at hcl.Range) Term {
	if l.inTemplateFile {
		return l.mistake(at, "a template file cannot call templatefile", "")
	}
	if !IsObject(variables.Value) {
		return l.wrongType(variables, "an object")
	}
	content := l.file(name, at)
	if content.Bad() {
		return content
	}
	inner := &Lowerer{Library: l.Library, Scope: templateScope{l.Scope, text(name.Value), at},
		depth: l.depth, lenient: l.lenient, work: l.work, turns: l.turns, inTemplateFile: true}
	template, findings := syntax.Template(at.Filename, []byte(content.Value.AsString()))
	if template == nil {
		l.mistakes++
		return inner.mistake(findings[0].Range, findings[0].Message, findings[0].Fix)
	}
	for key, value := range variables.Value.Elements() {
		inner.bindings = append(inner.bindings, binding{name: key.AsString(), value: value})
	}
	t := inner.lower(template)
	l.work, l.stopped, l.mistakes = inner.work, inner.stopped, l.mistakes+inner.mistakes
	return t
}

// templateScope reports the problems of a template file at the call that reads it.
type templateScope struct {
	Scope
	name string
	call hcl.Range
}

func (s templateScope) Report(at hcl.Range, problem Problem) {
	if problem.Message != "" {
		problem.Message = fmt.Sprintf("%s, line %d: %s", s.name, at.Start.Line, problem.Message)
	}
	s.Scope.Report(s.call, problem)
}
