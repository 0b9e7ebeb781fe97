package compiler

import (
	"fmt"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"ravi/compiler/lower"
)

// declare finds every top-level name, so that the order of blocks and files does not matter.
func (u *unit) declare(bodies []*hclsyntax.Body) {
	for _, spec := range u.language.Blocks {
		u.labels[spec.Type] = map[string]*hclsyntax.Block{}
	}
	for _, body := range bodies {
		for name, attribute := range body.Attributes {
			u.fail(attribute.NameRange, fmt.Sprintf("%q stands outside any block", name),
				"Move it into a block. A file for --var-file that is kept in the project needs another ending, such as .vars.")
		}
		for _, block := range body.Blocks {
			u.declareBlock(block)
		}
	}
}

func (u *unit) declareBlock(block *hclsyntax.Block) {
	switch spec := u.language.Block(block.Type); {
	case spec == nil:
		u.partial = true
		u.unknownBlock(u.language, block)
	case spec.Open:
		u.label(spec, block)
		u.declareLocals(block)
	case spec.Label == "":
		u.label(spec, block)
		u.declared[block.Type] = append(u.declared[block.Type], block)
	case u.claim(u.labels[block.Type], spec, block):
		u.declared[block.Type] = append(u.declared[block.Type], block)
	case len(block.Labels) == 0:
		u.partial = true
	}
}

// definitions compiles what routines refer to.
func (u *unit) definitions() {
	u.manifest.Bases = define(u, "base", (*reader).compileBase)
	u.manifest.Topics = define(u, "topic", (*reader).compileTopic)
	u.manifest.Agents = define(u, "agent", (*reader).compileAgent)
	u.manifest.Notifiers = define(u, "notifier", (*reader).compileNotifier)
	u.manifest.Webhooks = define(u, "webhook", (*reader).compileWebhook)
	// Routines look topics up, and the order of blocks must not change the answer.
	u.manifest.Sort()
}

// define compiles the blocks of a type, and returns those with no error.
func define[T any](u *unit, blockType string, compile func(r *reader, label string) T) []T {
	var compiled []T
	for _, block := range u.declared[blockType] {
		u.scope = scope{zone: u.defaults.zone}
		label, before := block.Labels[0], u.problems
		definition := compile(u.open(u.language.Block(blockType), block, blockType+"."+label), label)
		if u.problems > before {
			u.broken[lower.Reference{Kind: blockType, Name: label}] = true
		} else {
			compiled = append(compiled, definition)
		}
	}
	u.scope = scope{zone: u.defaults.zone}
	return compiled
}
