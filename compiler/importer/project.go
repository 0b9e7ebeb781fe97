package importer

import (
	"cmp"
	"fmt"
	"slices"
	"testing/fstest"
	"time"

	"github.com/hashicorp/hcl/v2/hclwrite"

	"ravi/compiler"
	"ravi/compiler/daemonjob"
	"ravi/compiler/language"
	"ravi/compiler/lint"
	"ravi/schema"
	"ravi/schema/expr"
	"ravi/schema/fault"
)

// Options says where the jobs go.
type Options struct {
	// Project names a new project. Existing is the one that is there already, or nil.
	Project  string
	Existing *schema.Manifest
	// Shadow writes routines that only record what they would do.
	Shadow bool
	Now    time.Time
}

// Output is the files to create.
type Output struct {
	Files []compiler.File
	// Lowered has the lint rules that the jobs break, and that no longer stop an apply.
	Lowered []string
}

// Write returns the files for some entries, and fills in what became of each.
func Write(entries []*Entry, o Options) (out Output) {
	existing := cmp.Or(o.Existing, &schema.Manifest{})
	carried := carry(entries, existing, o.Now)
	if len(carried) == 0 {
		return out
	}
	broken := brokenRules(carried, existing.Lint)
	var mode string
	if o.Shadow && o.Existing == nil {
		mode = "local.mode"
	} else if o.Shadow {
		mode = expr.Quote("shadow")
	}
	for _, e := range carried {
		waivers := schema.Waivers{}
		for _, rule := range broken[e.Address] {
			// A project block that is there already is not ours to edit.
			if out.Lowered = append(out.Lowered, rule); o.Existing != nil {
				waivers[rule] = "imported as it was"
			}
		}
		out.Files = append(out.Files, compiler.File{Name: e.job.Routine + ".hcl", Content: routineFile(e, mode, waivers)})
	}
	slices.Sort(out.Lowered)
	out.Lowered = slices.Compact(out.Lowered)
	if o.Existing == nil {
		out.Files = append(out.Files, compiler.File{Name: "project.hcl", Content: projectFile(o.Project, out.Lowered, agentsOf(carried), o.Shadow)})
		return out
	}
	for _, agent := range agentsOf(carried) {
		if existing.Agent(agent) == nil {
			out.Files = append(out.Files, compiler.File{Name: "agent." + agent + ".hcl", Content: agentBlock(agent)})
		}
	}
	return out
}

// carry gives each entry that a file can say its address, and returns those.
func carry(entries []*Entry, existing *schema.Manifest, now time.Time) (carried []*Entry) {
	taken := map[string]bool{}
	named := map[string]string{}
	for _, label := range language.ReservedRoutines() {
		taken[label] = true
	}
	for _, routine := range existing.Routines {
		taken[routine.Address] = true
	}
	for i := range existing.Jobs {
		named[existing.Jobs[i].Name] = existing.Jobs[i].Address
	}
	for _, e := range entries {
		if address := named[e.Name]; e.Skipped == "" && address != "" {
			e.skip("the project already has a job of this name, %s", address)
		}
		if e.Skipped == "" {
			e.place(taken)
			e.fit(now)
		}
		if e.Skipped == "" {
			e.checkAgent(existing)
			if e.verify(); e.Skipped == "" {
				carried = append(carried, e)
			}
		}
	}
	pairSweeps(carried)
	return carried
}

func (e *Entry) place(taken map[string]bool) {
	label := daemonjob.Label(e.Name)
	routine := label
	for n := 2; taken[routine]; n++ {
		routine = fmt.Sprintf("%s_%d", label, n)
	}
	taken[routine], e.Address = true, routine+".on_schedule"
	if e.job.Kind == schema.Trigger {
		e.Address = routine + ".on_event"
	}
	e.job.Routine, e.job.Address = routine, e.Address
}

func (e *Entry) checkAgent(existing *schema.Manifest) {
	for _, name := range agentsOf([]*Entry{e}) {
		if existing.Agent(name).IsLocal() {
			e.holdBack("in this project the agent %s is a local program, not the daemon's.", name)
		}
	}
}

// brokenRules returns, by address, the lint rules that would stop an apply.
func brokenRules(carried []*Entry, levels map[string]schema.Level) map[string][]string {
	m, byAddress := &schema.Manifest{Format: schema.Format, Lint: levels}, map[string]*Entry{}
	for _, e := range carried {
		m.Jobs, m.Routines = append(m.Jobs, e.job), append(m.Routines, schema.Routine{Address: e.job.Routine})
		byAddress[e.Address] = e
	}
	m.Sort()
	broken := map[string][]string{}
	for _, finding := range lint.Run(lint.Input{Bundle: schema.Bundle{Manifest: m}}) {
		e := byAddress[finding.Address]
		if e == nil || finding.Level != schema.LevelError {
			continue
		}
		broken[e.Address] = append(broken[e.Address], finding.Rule)
		if finding.Rule == "literal-secret" {
			e.note("It seems to hold a secret. Move that to secret.NAME before you commit this file.")
		}
	}
	return broken
}

func agentBlock(name string) []byte { return fmt.Appendf(nil, "agent %s {}\n", expr.Quote(name)) }

func projectFile(name string, lowered, agents []string, shadow bool) []byte {
	file := hclwrite.NewEmptyFile()
	top := block{file.Body()}
	project := top.open("project", name)
	if len(lowered) > 0 {
		levels := map[string]string{}
		for _, rule := range lowered {
			levels[rule] = string(schema.LevelWarning)
		}
		project.comment("The imported jobs break these rules. Mend what ravi validate lists, then remove the line.")
		project.setTexts("lint", levels)
	}
	if shadow {
		top.AppendNewline()
		top.comment(`Every routine only records what it would do. Write "live" to cut over.`)
		top.open("locals").setText("mode", "shadow")
	}
	if len(agents) > 0 {
		top.AppendNewline()
		top.comment("The Ravi daemon's agents.")
	}
	for _, agent := range agents {
		top.AppendUnstructuredTokens(hclwrite.Tokens{{Bytes: agentBlock(agent)}})
	}
	return hclwrite.Format(file.Bytes())
}

// CheckProjectName refuses a name that a project block cannot have.
func CheckProjectName(name string) error {
	_, findings := compiler.Compile(fstest.MapFS{"project.hcl": {Data: projectFile(name, nil, nil, false)}}, compiler.Options{})
	if len(findings) > 0 {
		return fault.New(fault.Usage, "%s", findings[0].Message).Try("Give another name with --project.")
	}
	return nil
}
