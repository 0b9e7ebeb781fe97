package compiler

import (
	"fmt"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"ravi/compiler/lower"
	"ravi/compiler/source"
	"ravi/schema"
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

func (u *unit) project() {
	blocks := u.declared["project"]
	if len(blocks) == 0 {
		if u.defaults.broken = u.partial; !u.partial {
			u.fail(hcl.Range{}, "no file has a project block", `Add one: project "name" {}`)
		}
		u.evaluateLocals()
		return
	}
	for _, extra := range blocks[1:] {
		u.fail(header(extra), "there is already a project block, at "+lineOf(blocks[0].TypeRange),
			"Keep one. A directory with several projects is compiled one folder at a time.")
	}
	before := u.problems
	r := u.open(u.language.Block("project"), blocks[0], source.ProjectAddress)
	if u.manifest.Project = blocks[0].Labels[0]; u.manifest.Project == schema.AdHocProject {
		r.fail(r.place.Header, fmt.Sprintf("the name %q is taken by the jobs that are added by command", schema.AdHocProject), "Choose another name.")
	}
	// The zone comes first: locals write their dates in it.
	r.inheritZone(&u.defaults)
	u.evaluateLocals()
	r.inheritOwner(&u.defaults)
	r.inheritOnError(&u.defaults)
	u.manifest.Lint = r.lintLevels()
	u.defaults.broken = u.problems > before
}

func (r *reader) lintLevels() map[string]schema.Level {
	var levels map[string]schema.Level
	valid := []string{string(schema.LevelError), string(schema.LevelWarning), string(schema.LevelOff)}
	for rule, value := range r.object("lint") {
		level, _ := lower.AsText(value)
		if !slices.Contains(valid, level) {
			r.fail(r.memberAt("lint", rule), fmt.Sprintf("%q is not a level for %s", level, rule), oneOf(level, valid))
			continue
		}
		if levels == nil {
			levels = map[string]schema.Level{}
		}
		levels[rule] = schema.Level(level)
	}
	return levels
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

// crossCheck checks what needs the whole project.
func (u *unit) crossCheck(project *Project) {
	if u.address = ""; u.files.tooLarge() {
		u.fail(hcl.Range{}, fmt.Sprintf("the shipped files are over the limit of %d MiB", maxShipped>>20),
			"Narrow the globs in files, and fetch large data in a step.")
	}
	u.checkCovers(project)
	u.moves(project)
}
