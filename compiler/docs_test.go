package compiler_test

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"ravi/compiler"
	"ravi/compiler/language"
	"ravi/compiler/lower"
	"ravi/schema/expr"
)

const reference = "../docs/language.md"

func readReference(t *testing.T) string {
	t.Helper()
	text, err := os.ReadFile(reference)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// The examples of the page form one project.
func TestReferenceExamplesCompile(t *testing.T) {
	files := fstest.MapFS{"scripts/mirror.sh": {Data: []byte("#!/bin/sh\n")}}
	for i, example := range regexp.MustCompile("(?s)```hcl\n(.*?)```").FindAllStringSubmatch(readReference(t), -1) {
		name := fmt.Sprintf("example-%d.hcl", i+1)
		files[name] = &fstest.MapFile{Data: []byte(example[1])}
		if formatted, _ := compiler.Format(name, files[name].Data); string(formatted) != example[1] {
			t.Errorf("%s is not formatted:\n%s", name, cmp.Diff(example[1], string(formatted)))
		}
	}
	if project := mustCompile(t, files, compiler.Options{}); len(project.Manifest.Jobs) == 0 {
		t.Error("the examples have no job")
	}
}

func TestReferenceTablesAreCurrent(t *testing.T) {
	page := readReference(t)
	current := page
	for name, table := range tables() {
		section := regexp.MustCompile(`(?s)<!-- generated: ` + name + ` -->\n.*?<!-- end -->`)
		if !section.MatchString(current) {
			t.Errorf("the page has no table %q", name)
		}
		current = section.ReplaceAllLiteralString(current, "<!-- generated: "+name+" -->\n"+table+"<!-- end -->")
	}
	if *update {
		if err := os.WriteFile(reference, []byte(current), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if diff := cmp.Diff(page, current); diff != "" {
		t.Errorf("run go test ./compiler -update:\n%s", diff)
	}
}

func tables() map[string]string {
	file := language.File()
	routine := file.Block("routine")
	steps := routine.Block("cron")
	everyJob := shared(routine.Block("trigger"), routine.Block("cron"))
	everyStep := shared(steps.Block("shell"), steps.Block("publish"))
	external := shared(steps.Block("shell"), steps.Block("http"))
	all := map[string]string{
		"blocks": blockTable(file), "steps": blockTable(steps), "names": nameTable(),
		"every job": attributeTable(everyJob, nil), "every step": attributeTable(everyStep, nil), "external steps": attributeTable(external, everyStep),
		"trigger":   attributeTable(routine.Block("trigger").Attributes, everyJob),
		"cron":      attributeTable(routine.Block("cron").Attributes, everyJob),
		"sweep":     attributeTable(routine.Block("sweep").Attributes, routine.Block("cron").Attributes),
		"functions": "On any value: " + codes(expr.FunctionNames()) + ".\n\nOn plan-time values only: " + codes(lower.NewLibrary().PlanTimeFunctions()) + ".\n",
	}
	for _, step := range steps.Blocks {
		all[step.Type] = attributeTable(step.Attributes, external)
	}
	for _, block := range file.Blocks {
		if len(block.Attributes) > 0 {
			all[block.Type] = attributeTable(block.Attributes, nil)
		}
	}
	for _, parent := range []string{"base", "topic"} {
		for _, block := range file.Block(parent).Blocks {
			all[parent+" "+block.Type] = attributeTable(block.Attributes, nil)
		}
	}
	return all
}

func shared(a, b *language.Block) []language.Attribute {
	return slices.DeleteFunc(slices.Clone(a.Attributes), func(attribute language.Attribute) bool { return b.Index(attribute.Name) < 0 })
}

func codes(words []string) string { return "`" + strings.Join(words, "`, `") + "`" }

func attributeTable(attributes, except []language.Attribute) string {
	var table strings.Builder
	table.WriteString("| Attribute | Type | Default | Meaning |\n|---|---|---|---|\n")
	for _, a := range attributes {
		if slices.ContainsFunc(except, func(other language.Attribute) bool { return other.Name == a.Name }) {
			continue
		}
		if a.RunTime() {
			a.Type += " †"
		}
		if a.Required {
			a.Default = "required"
		}
		if a.Values != nil {
			a.Doc += " One of " + codes(a.Values) + "."
		}
		if a.Keys != nil {
			a.Doc += " Keys: " + codes(a.Keys) + "."
		}
		fmt.Fprintf(&table, "| `%s` | %s | %s | %s |\n", a.Name, a.Type, a.Default, a.Doc)
	}
	return table.String()
}

func blockTable(parent *language.Block) string {
	var table strings.Builder
	table.WriteString("| Block | Meaning |\n|---|---|\n")
	for _, block := range parent.Blocks {
		head, doc := block.Type, block.Doc
		if block.Label != "" {
			head += ` "` + block.Label + `"`
		}
		if block.Results != nil {
			doc += " Its result has " + codes(block.Results) + "."
		}
		fmt.Fprintf(&table, "| `%s` | %s |\n", head, doc)
	}
	return table.String()
}

func nameTable() string {
	var table strings.Builder
	table.WriteString("| Name | Meaning | It can be read |\n|---|---|---|\n")
	for _, name := range language.RunTimeNames() {
		if name.Members != nil {
			name.Doc += " It has " + codes(name.Members) + "."
		}
		fmt.Fprintf(&table, "| `%s` | %s | %s |\n", name.Name, name.Doc, name.Where)
	}
	return table.String()
}
