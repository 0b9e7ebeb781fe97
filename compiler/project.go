package compiler

import (
	"fmt"
	"slices"

	"github.com/hashicorp/hcl/v2"

	"ravi/compiler/lower"
	"ravi/compiler/source"
	"ravi/schema"
)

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
