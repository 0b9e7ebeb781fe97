package lsp

import (
	"cmp"
	"slices"
	"strings"

	"go.lsp.dev/protocol"

	"ravi/compiler/language"
	"ravi/compiler/lint"
	"ravi/schema"
)

// symbol is something that may be written at a cursor. Completion lists them,
// hover and go to definition look one up, and a fix picks the nearest.
type symbol struct {
	name string
	kind protocol.CompletionItemKind
	// detail is its type, and doc its meaning.
	detail, doc string
	// values has all that it can hold, where that is known.
	values []string
	// follows is a snippet that completes the line after the name.
	follows string
	// at is where the project declares it.
	at place
}

func named(kind protocol.CompletionItemKind, detail string, names ...string) []symbol {
	symbols := make([]symbol, len(names))
	for i, name := range names {
		symbols[i] = symbol{name: name, kind: kind, detail: detail}
	}
	return symbols
}

// declarations returns a symbol for each block's label.
func declarations(blocks []*block) []symbol {
	symbols := make([]symbol, len(blocks))
	for i, b := range blocks {
		description, _ := b.literal("description")
		symbols[i] = symbol{name: b.label, kind: protocol.CompletionItemKindReference, detail: b.kind, doc: description, at: b.place()}
	}
	return symbols
}

func find(symbols []symbol, name string) (symbol, bool) {
	if i := slices.IndexFunc(symbols, func(s symbol) bool { return s.name == name }); i >= 0 {
		return symbols[i], true
	}
	return symbol{}, false
}

// distinct keeps the first symbol of each name.
func distinct(symbols []symbol) []symbol {
	seen := map[string]bool{"": true}
	return slices.DeleteFunc(symbols, func(s symbol) bool {
		repeated := seen[s.name]
		seen[s.name] = true
		return repeated
	})
}

func lines(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "\n")
}

// listed returns a sentence such as "One of: a, b.", or "" for no items.
func listed(lead string, items ...string) string {
	if text := strings.Join(items, ", "); text != "" {
		return lead + ": " + text + "."
	}
	return ""
}

// spec returns the language's entry for the attribute at the cursor, or an empty one.
func (c *cursor) spec() language.Attribute {
	if spec := c.block.spec; spec != nil && c.attribute != nil && spec.Index(c.attribute.name) >= 0 {
		return spec.Attributes[spec.Index(c.attribute.name)]
	}
	return language.Attribute{}
}

func (v *view) symbolsAt(c *cursor) []symbol {
	var symbols []symbol
	switch {
	case c.role == inStatement && c.block.spec != nil:
		symbols = statements(c.block.spec)
	case c.role == inLabel:
		symbols = v.labels(c)
	case c.role == inText:
		symbols = v.texts(c)
	case c.role == inKey:
		symbols = v.keys(c)
	case c.role == inExpression && c.path != nil:
		symbols = v.members(c, c.path)
	case c.role == inExpression:
		symbols = v.values(c)
	}
	return distinct(symbols)
}

func statements(spec *language.Block) []symbol {
	var symbols []symbol
	for _, a := range spec.Attributes {
		s := symbol{name: a.Name, kind: protocol.CompletionItemKindProperty, detail: a.Type, follows: " = ",
			doc: lines(a.Doc, listed("One of", a.Values...), listed("Keys", a.Keys...), listed("Default", a.Default))}
		if a.Required {
			s.detail += ", required"
		}
		symbols = append(symbols, s)
	}
	for _, b := range spec.Blocks {
		s := symbol{name: b.Type, kind: protocol.CompletionItemKindStruct, detail: "block", follows: " {\n\t$0\n}", doc: lines(b.Doc, listed("Results", b.Results...))}
		if b.Label != "" {
			s.follows = ` "${1:` + b.Label + `}"` + s.follows
		}
		symbols = append(symbols, s)
	}
	return symbols
}

func (v *view) labels(c *cursor) []symbol {
	switch c.block.kind {
	case "topic", "emit":
		return v.topics(c.name())
	case "mock":
		return v.externalSteps()
	case "row":
		return declarations(testRows(c.block))
	case "field":
		if c.block.parent.kind == "base" {
			return rowFields(c.block.parent)
		}
	}
	return nil
}

// texts returns what may stand between the quotes at the cursor.
func (v *view) texts(c *cursor) []symbol {
	choices := func(values ...string) []symbol { return named(protocol.CompletionItemKindEnumMember, "", values...) }
	switch name := c.attribute.name; {
	case len(c.compared) > 1:
		last := len(c.compared) - 1
		field, _ := find(v.members(c, c.compared[:last]), c.compared[last])
		return choices(field.values...)
	case c.function != "":
		return v.queried(c.function)
	case c.nested:
		return nil
	case name == "lint":
		return choices(string(schema.LevelError), string(schema.LevelWarning), string(schema.LevelOff))
	case name == "decide" && c.key == "field", name == "order_by", name == "locks":
		return rowFields(v.baseOf(c.block))
	case c.key != "":
		field, _ := find(v.keys(c), c.key)
		return choices(field.values...)
	case name == "topic":
		return v.topics(c.name())
	case name == "view":
		return declarations(v.baseOf(c.block).children("view"))
	case name == "covers":
		return v.jobs(func(job *block) bool { return job.kind == string(schema.Trigger) })
	case name == "default":
		return choices(c.block.literals("options")...)
	}
	return choices(c.spec().Values...)
}

// keys returns the members that the attribute's object may have.
func (v *view) keys(c *cursor) []symbol {
	var symbols []symbol
	switch spec := c.spec(); {
	case c.nested:
	case spec.Keys != nil:
		symbols = named(protocol.CompletionItemKindProperty, "", spec.Keys...)
	case spec.Name == "lint" || spec.Name == "waive":
		for _, rule := range lint.Rules() {
			symbols = append(symbols, symbol{name: rule.ID, kind: protocol.CompletionItemKindProperty, detail: "lint rule", doc: lines(rule.Summary, rule.Reason)})
		}
	case spec.Name == "variables":
		symbols = v.members(c, []string{"var"})
	case spec.Name == "data":
		symbols = v.payload(cmp.Or(setting(c.block, "topic", ""), c.block.label), nil)
	case slices.Contains([]string{"set", "append", "values"}, spec.Name):
		symbols = ownFields(v.baseOf(c.block))
	}
	for i := range symbols {
		symbols[i].follows = " = "
	}
	return symbols
}

// values returns what may start an expression: first what fits the attribute, then all that is in scope.
func (v *view) values(c *cursor) []symbol {
	symbols := v.texts(c)
	for i := range symbols {
		symbols[i].name = `"` + symbols[i].name + `"`
	}
	root := ""
	switch spec := c.spec(); {
	case c.nested:
	case spec.Type == "bool":
		symbols = named(protocol.CompletionItemKindKeyword, "bool", "true", "false")
	case spec.Name == "base" || spec.Name == "agent":
		root = spec.Name
	case spec.Name == "on_error":
		root = "notifier"
	case spec.Name == "covers":
		root, symbols = "trigger", nil
	}
	for _, s := range v.members(c, []string{root}) {
		s.name = root + "." + s.name
		symbols = append(symbols, s)
	}
	return slices.Concat(symbols, c.roots(), c.functions())
}
