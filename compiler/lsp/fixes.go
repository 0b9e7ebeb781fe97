package lsp

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"ravi/compiler/source"
	"ravi/schema"
	"ravi/schema/expr"
	"ravi/schema/suggest"
)

// fix is one replacement that may cure a finding.
type fix struct {
	title string
	at    place
	with  string
}

// applied returns the file's text after the fix. A file that was in the standard layout still is.
func (f fix) applied() string {
	before := f.at.file.clean
	after := before[:f.at.start] + f.with + before[f.at.end:]
	if tidy, _ := formatted(before); tidy == before {
		if tidy, parses := formatted(after); parses {
			return tidy
		}
	}
	return after
}

func (v *view) fixesFor(rule string, at place) []fix {
	switch rule {
	case "missing-sweep":
		return sweepFixes(headed(at))
	case "missing-on-error":
		return v.onErrorFixes(headed(at))
	case source.CompileRule, "absent-field", "unlisted-field", "unknown-topic":
		return v.spellingFixes(at)
	}
	return nil
}

// headed returns the block whose header starts at a place, or nil.
func headed(at place) *block {
	blocks := at.file.cursorAt(at.start).block.blocks
	if i := slices.IndexFunc(blocks, func(b *block) bool { return b.kindAt.start == at.start && b.body.start > 0 }); i >= 0 {
		return blocks[i]
	}
	return nil
}

func sweepFixes(trigger *block) []fix {
	if trigger == nil {
		return nil
	}
	label := "drain"
	for n := 2; labelled(trigger.parent.blocks, label) != nil; n++ {
		label = fmt.Sprint("drain_", n)
	}
	covered := "trigger." + trigger.label
	if !hclsyntax.ValidIdentifier(trigger.label) {
		covered = "trigger[" + expr.Quote(trigger.label) + "]"
	}
	head := fmt.Sprintf("sweep %q {\n  covers = [%s]\n  every  = \"15m\"\n", label, covered)
	if target := trigger.written("on_error"); target != "" {
		head += "  on_error = " + target + "\n"
	}
	add := func(title, rest string) fix {
		end, indent := trigger.file.line(trigger.body.end).end, trigger.file.indent(trigger.kindAt.start)
		text := strings.ReplaceAll("\n"+head+rest+"}", "\n", "\n"+indent)
		return fix{title, place{trigger.file, span{end, end}}, "\n" + strings.ReplaceAll(text, "\n"+indent+"\n", "\n\n")}
	}
	// The step fails until it is written, so that the sweep does not pass for one that works.
	const step = "\n  shell \"recover\" {\n    command = \"echo 'TODO: find the work that is still pending' >&2; exit 1\"\n  }\n"
	return []fix{
		add("Add a sweep that repeats this trigger", ""),
		add("Add a sweep with a step for you to write", step),
		waiver(trigger, "Waive missing-sweep: losing an event does no harm", `missing-sweep = "Losing an event does no harm."`),
	}
}

func waiver(job *block, title, member string) fix {
	waive := job.attribute("waive")
	if waive == nil {
		return set(job, title, "waive", "{ "+member+" }")
	}
	// Where the value is not an object in braces, this fails its trial.
	at := waive.valueAt.start + strings.IndexByte(job.file.slice(waive.valueAt), '{') + 1
	if strings.HasPrefix(job.file.clean[at:], "\n") {
		return fix{title, place{job.file, span{at, at}}, "\n" + job.file.indent(at+1) + member}
	}
	return fix{title, place{job.file, span{at, at}}, " " + member + ","}
}

func (v *view) onErrorFixes(job *block) []fix {
	project := v.project()
	if job == nil || project == nil || project.body.start < 0 {
		return nil
	}
	const mostNotifiers = 2
	var targets []string
	notifiers := v.declared("notifier")
	for _, notifier := range notifiers[:min(mostNotifiers, len(notifiers))] {
		targets = append(targets, schema.NotifierAddress(notifier.label))
	}
	// The owner reads the results. Failing that, main is the session of the daemon's default agent.
	session := "main"
	for _, b := range []*block{project, job.parent} {
		if owner, _ := b.literal("owner"); hclsyntax.ValidIdentifier(owner) {
			session = owner
		}
	}
	var fixes []fix
	for _, target := range append(targets, expr.Quote(schema.SessionTargetPrefix+session)) {
		for _, b := range []*block{project, job} {
			fixes = append(fixes, set(b, fmt.Sprintf("Set on_error = %s on the %s", target, b.kind), "on_error", target))
		}
	}
	return fixes
}

// set gives a block an attribute, after those that it starts with.
func set(b *block, title, name, value string) fix {
	f := b.file
	if old := b.attribute(name); old != nil {
		return fix{title, place{f, old.valueAt}, " " + value}
	}
	outer := "\n" + f.indent(b.kindAt.start)
	line := outer + "  " + name + " = " + value
	if body := f.slice(b.body); !strings.Contains(body, "\n") {
		if body = strings.TrimSpace(body); body != "" {
			line = outer + "  " + body + line
		}
		return fix{title, place{f, b.body}, line + outer}
	}
	after := b.body.start
	for _, a := range b.attributes {
		if len(b.blocks) == 0 || a.nameAt.start < b.blocks[0].kindAt.start {
			after = a.valueAt.end
		}
	}
	end := f.line(after).end
	return fix{title, place{f, span{end, end}}, line}
}

var anyName = pattern(namePattern)

// spellingFixes offers the nearest names for the first word at a place that is not among those it could be.
func (v *view) spellingFixes(at place) []fix {
	const mostWords = 20
	for _, word := range anyName().FindAllStringIndex(at.file.slice(at.span), mostWords) {
		c := at.file.cursorAt(at.start + word[0])
		var names []string
		for _, s := range v.symbolsAt(c) {
			names = append(names, s.name)
		}
		if slices.Contains(names, c.name()) {
			continue
		}
		var fixes []fix
		for _, name := range suggest.Nearest(c.name(), names) {
			fixes = append(fixes, fix{fmt.Sprintf("Change %s to %s", c.name(), name), place{at.file, c.word}, name})
		}
		if fixes != nil {
			return fixes
		}
	}
	return nil
}
