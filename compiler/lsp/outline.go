package lsp

import (
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"ravi/compiler"
	"ravi/compiler/language"
	"ravi/compiler/syntax"
)

// file is one version of a file. It never changes.
type file struct {
	*text
	// path is absolute.
	path string
	// version is the editor's, for a buffer.
	version int32
	// outline returns the block with no type that holds the top-level ones.
	outline func() *block
}

func newFile(path, raw string) *file {
	f := &file{text: newText(raw), path: path}
	f.outline = sync.OnceValue(func() *block { return readOutline(f) })
	return f
}

func (f *file) isTest() bool { return compiler.IsTestFile(filepath.Base(f.path)) }

func (f *file) isSource() bool {
	return f.isTest() || compiler.IsRoutineFile(filepath.Base(f.path))
}

// block is a block as it is written, however incomplete. The methods that look
// things up take a nil one as empty.
type block struct {
	file   *file
	parent *block
	// spec is nil for a block that the language does not have there.
	spec            *language.Block
	kind, label     string
	kindAt, labelAt span
	// body is what lies between the braces.
	body       span
	blocks     []*block
	attributes []*attribute
}

type attribute struct {
	name   string
	nameAt span
	// valueAt starts after the = and runs to where the value has to end.
	valueAt span
	value   []token
}

// place is a part of a file. The zero one is nowhere.
type place struct {
	file *file
	span
}

func (b *block) place() place { return place{b.file, b.labelAt} }

func (b *block) attribute(name string) *attribute {
	if b != nil {
		if i := slices.IndexFunc(b.attributes, func(a *attribute) bool { return a.name == name }); i >= 0 {
			return b.attributes[i]
		}
	}
	return nil
}

func (b *block) children(kind string) []*block {
	if b == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(b.blocks), func(child *block) bool { return child.kind != kind })
}

func labelled(blocks []*block, label string) *block {
	if i := slices.IndexFunc(blocks, func(b *block) bool { return b.label == label }); i >= 0 {
		return blocks[i]
	}
	return nil
}

// within returns the nearest block of one of these types, from b outwards.
func (b *block) within(kinds ...string) *block {
	for b != nil && !slices.Contains(kinds, b.kind) {
		b = b.parent
	}
	return b
}

// written returns the text of an attribute's value.
func (b *block) written(name string) string {
	a := b.attribute(name)
	if a == nil || len(a.value) == 0 {
		return ""
	}
	return b.file.slice(span{a.value[0].start, a.value[len(a.value)-1].end})
}

// literal returns the value of an attribute that is plain text in quotes.
func (b *block) literal(name string) (string, bool) {
	e, _ := syntax.Expression("", []byte(b.written(name)))
	if template, ok := e.(*hclsyntax.TemplateExpr); ok && template.IsStringLiteral() {
		if value, _ := template.Value(nil); value.Type() == cty.String {
			return value.AsString(), true
		}
	}
	return "", false
}

// literals returns the texts in quotes within an attribute's value.
func (b *block) literals(name string) []string {
	var texts []string
	for _, t := range orZero(b.attribute(name)).value {
		if t.kind == hclsyntax.TokenQuotedLit {
			texts = append(texts, b.file.slice(t.span))
		}
	}
	return texts
}

// declared returns the top-level blocks of a type. It reads no outline where
// the text shows that there are none.
func (f *file) declared(kind string) []*block {
	if !strings.Contains(f.clean, kind) {
		return nil
	}
	return f.outline().children(kind)
}
