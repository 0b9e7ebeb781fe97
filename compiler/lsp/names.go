package lsp

import (
	"slices"
	"strings"

	"go.lsp.dev/protocol"

	"ravi/compiler/language"
	"ravi/compiler/lower"
	"ravi/schema"
	"ravi/schema/expr"
	"ravi/schema/scenario"
)

// inScope returns the run-time names that can be read at the cursor.
func (c *cursor) inScope() []language.Name {
	has, job := c.spec().Names, c.block.job()
	if job == nil || job.kind != string(schema.Trigger) {
		has &^= language.Event
	}
	isBatch := job.written("batch") == "true"
	if !isBatch {
		has &^= language.Rows
	}
	notifier := c.block.within("notifier")
	if notifier == nil {
		has &^= language.Alert
	}
	if notifier != nil || job != nil && c.attribute.name != "where" && (isBatch || job.attribute("base") == nil) {
		has &^= language.Row
	}
	return slices.DeleteFunc(language.RunTimeNames(), func(name language.Name) bool { return has&name.Bit == 0 })
}

func (c *cursor) roots() []symbol {
	var symbols []symbol
	for _, name := range c.inScope() {
		symbols = append(symbols, symbol{name: name.Name, kind: protocol.CompletionItemKindVariable, detail: "known at run time", doc: name.Doc})
	}
	return append(symbols, named(protocol.CompletionItemKindModule, "known at plan time", language.PlanTimeNames()...)...)
}

func (c *cursor) functions() []symbol {
	const kind = protocol.CompletionItemKindFunction
	symbols := slices.Concat(named(kind, "function", expr.FunctionNames()...),
		named(kind, "function, on values known at plan time", lower.NewLibrary().PlanTimeFunctions()...))
	if c.block.file.isTest() {
		symbols = append(named(kind, "function, in a test", language.TestFunctions()...), symbols...)
	}
	return symbols
}

// members returns what lies under a path.
func (v *view) members(c *cursor, path []string) []symbol {
	root, rest := path[0], path[1:]
	names := c.inScope()
	i := slices.IndexFunc(names, func(name language.Name) bool { return name.Name == root })
	switch {
	case i >= 0:
		return v.runTimeMembers(c, names[i], rest)
	case len(rest) == 0:
		return v.planTimeMembers(c, root)
	case root == scenario.Rows && len(rest) == 2:
		return rowFields(labelled(v.declared("base"), strings.TrimPrefix(strings.Trim(rest[0], `()"`), "base.")))
	}
	return nil
}

func (v *view) planTimeMembers(c *cursor, root string) []symbol {
	switch root {
	case "var":
		variables := v.declared("variable")
		symbols := declarations(variables)
		for i, b := range variables {
			symbols[i].doc = lines(symbols[i].doc, listed("Type", b.written("type")), listed("Default", b.written("default")))
		}
		return symbols
	case "local":
		var symbols []symbol
		for _, b := range v.declared("locals") {
			for _, a := range b.attributes {
				symbols = append(symbols, symbol{name: a.name, kind: protocol.CompletionItemKindConstant, detail: "local",
					doc: b.written(a.name), at: place{b.file, a.nameAt}})
			}
		}
		return symbols
	case "each":
		if routine := c.block.within("routine"); routine.attribute("for_each") != nil {
			at := place{routine.file, routine.attribute("for_each").nameAt}
			return []symbol{{name: "key", kind: protocol.CompletionItemKindField, at: at}, {name: "value", kind: protocol.CompletionItemKindField, at: at}}
		}
		return nil
	case "trigger":
		return declarations(c.block.within("routine").children(root))
	}
	if slices.Contains(language.PlanTimeNames(), root) {
		return declarations(v.declared(root))
	}
	return nil
}

func (v *view) runTimeMembers(c *cursor, name language.Name, path []string) []symbol {
	job := c.block.job()
	switch isTest := c.block.file.isTest(); {
	case name.Bit == language.Data && strings.Join(path, ".") == "payload.row.values" && job.attribute("topic") == nil:
		return ownFields(v.baseOf(job))
	case name.Bit == language.Data:
		return v.payload(v.topicOf(job), path)
	case name.Bit == language.Row && isTest && len(path) == 0:
		return declarations(earlier(testRows(c.block), c.block))
	case name.Bit == language.Row && isTest && len(path) == 1:
		return rowFields(v.baseOf(labelled(testRows(c.block), path[0])))
	case name.Bit == language.Row && len(path) == 0, name.Bit == language.Rows && len(path) == 1:
		return rowFields(v.baseOf(c.block.within(orZero(job).kind, "base")))
	case name.Bit == language.Step && len(path) == 0:
		return declarations(slices.DeleteFunc(earlier(c.block.parent.blocks, c.block), func(step *block) bool { return results(step) == nil }))
	case name.Bit == language.Step && len(path) == 1:
		return results(labelled(earlier(c.block.parent.blocks, c.block), path[0]))
	case name.Bit == language.Result && len(path) == 0:
		return results(c.block)
	case len(path) == 0:
		return named(protocol.CompletionItemKindField, "", name.Members...)
	}
	return nil
}

func earlier(blocks []*block, than *block) []*block {
	return slices.DeleteFunc(slices.Clone(blocks), func(b *block) bool { return b.kindAt.start >= than.kindAt.start })
}

func results(step *block) []symbol {
	var symbols []symbol
	for _, name := range orZero(orZero(step).spec).Results {
		symbols = append(symbols, symbol{name: name, kind: protocol.CompletionItemKindField, detail: "result of " + step.kind, at: step.place()})
	}
	return symbols
}

// ownFields returns the fields that a base declares, and rowFields all that its rows have.
func ownFields(base *block) []symbol {
	var symbols []symbol
	for _, field := range base.children("field") {
		s := symbol{name: field.label, kind: protocol.CompletionItemKindField, values: field.literals("options"), at: field.place()}
		if s.detail, _ = field.literal("type"); s.detail == string(schema.ApprovalField) {
			s.values = schema.ApprovalStates()
		}
		for _, flag := range []string{"required", "unique"} {
			if field.written(flag) == "true" {
				s.detail += ", " + flag
			}
		}
		s.doc = lines("A field of base."+base.label+".", listed("One of", s.values...), listed("Default", field.written("default")))
		symbols = append(symbols, s)
	}
	return symbols
}

func rowFields(base *block) []symbol {
	return append(ownFields(base), named(protocol.CompletionItemKindField, "in every row", schema.RowBuiltins...)...)
}

// queried returns the addresses that a test's function takes.
func (v *view) queried(function string) []symbol {
	switch function {
	case scenario.Calls:
		return v.externalSteps()
	case scenario.Runs:
		return v.jobs(func(*block) bool { return true })
	}
	return nil
}

// addressed calls visit with each job block and each of its addresses.
func (v *view) addressed(visit func(address string, job *block)) {
	for _, routine := range v.declared("routine") {
		for _, job := range routine.blocks {
			if routine.attribute("for_each") == nil {
				visit(routine.label+"."+job.label, job)
				continue
			}
			for _, instance := range v.instances(job) {
				visit(strings.ReplaceAll(instance.Address, `"`, `\"`), job)
			}
		}
	}
}

func addressOf(address string, b *block) symbol {
	return symbol{name: address, kind: protocol.CompletionItemKindReference, detail: b.kind, at: b.place()}
}

func (v *view) jobs(wanted func(*block) bool) []symbol {
	var symbols []symbol
	v.addressed(func(address string, job *block) {
		if wanted(job) {
			symbols = append(symbols, addressOf(address, job))
		}
	})
	return symbols
}

// externalSteps returns the steps that a test can mock: those that can be tried again.
func (v *view) externalSteps() []symbol {
	var symbols []symbol
	visit := func(address string, owner *block) {
		for _, step := range owner.blocks {
			if step.spec != nil && step.spec.Index("retries") >= 0 {
				symbols = append(symbols, addressOf(address+"."+step.label, step))
			}
		}
	}
	v.addressed(visit)
	for _, notifier := range v.declared("notifier") {
		visit(schema.NotifierAddress(notifier.label), notifier)
	}
	return symbols
}
