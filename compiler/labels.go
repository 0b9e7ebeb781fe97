package compiler

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"ravi/compiler/language"
)

const maxLabel = 200

// label returns a block's label, and whether it has one.
func (u *unit) label(spec *language.Block, block *hclsyntax.Block) (string, bool) {
	switch {
	case spec.Label == "" && len(block.Labels) > 0:
		u.fail(block.LabelRanges[0], block.Type+" takes no label", fmt.Sprintf("Write %s { ... }", block.Type))
	case spec.Label != "" && len(block.Labels) != 1:
		u.fail(header(block), fmt.Sprintf("%s takes one label", block.Type), fmt.Sprintf("Write %s %q { ... }", block.Type, spec.Label))
	case spec.Label == "name" || spec.Label == "label":
		if !isLabel(block.Labels[0]) {
			u.fail(block.LabelRanges[0], fmt.Sprintf("%q cannot be a label", block.Labels[0]),
				fmt.Sprintf("Use letters, digits, _ and -, up to %d bytes.", maxLabel))
		}
	}
	if len(block.Labels) == 0 {
		return "", false
	}
	return block.Labels[0], true
}

func isLabel(text string) bool {
	return text != "" && len(text) <= maxLabel && !strings.ContainsFunc(text, func(c rune) bool {
		return !unicode.IsLetter(c) && !unicode.IsDigit(c) && !unicode.IsMark(c) && c != '_' && c != '-'
	})
}

// claim enters a block under its label, and reports whether it has one of its own.
func (u *unit) claim(taken map[string]*hclsyntax.Block, spec *language.Block, block *hclsyntax.Block) bool {
	label, labelled := u.label(spec, block)
	if !labelled {
		return false
	}
	if first := taken[label]; first != nil {
		u.fail(header(block), fmt.Sprintf("%q is already the label of the %s at %s", label, first.Type, lineOf(first.TypeRange)), "Rename or remove one of them.")
		return false
	}
	taken[label] = block
	return true
}

// nested opens the blocks of a type that have a label of their own.
func (r *reader) nested(blockType, addressPrefix string) []*reader {
	var readers []*reader
	spec, taken := r.spec.Block(blockType), map[string]*hclsyntax.Block{}
	for _, block := range r.block.Body.Blocks {
		if block.Type == blockType && r.claim(taken, spec, block) {
			readers = append(readers, r.open(spec, block, addressPrefix+block.Labels[0]))
		}
	}
	return readers
}
