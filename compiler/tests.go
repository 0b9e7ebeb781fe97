package compiler

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"ravi/compiler/language"
	"ravi/compiler/lower"
	"ravi/compiler/source"
	"ravi/schema"
	"ravi/schema/expr"
	"ravi/schema/scenario"
	"ravi/schema/schedule"
)

// Suite is a project's tests, in the order of their files and lines.
type Suite struct {
	Tests []scenario.Test
	// Sources has the text of every file that a finding may point at.
	Sources *source.Map
}

// CompileTests compiles the *.test.hcl files, and the project once for each set
// of variables that they give it. With findings, the tests are not fit to run.
func CompileTests(files fs.FS, options Options) (*Suite, []source.Finding) {
	c := newCompilation(files)
	s := &suiteCompiler{top: c.newUnit(), options: options, spec: language.TestFile(), projects: map[string]*testedProject{}}
	s.top.literal, c.language = true, s.spec
	suite := &Suite{Sources: c.sources}
	_, names, err := SourceFiles(files)
	if err != nil {
		s.top.fail(hcl.Range{}, "the project cannot be listed: "+err.Error(), "")
	}
	for _, body := range s.top.parse(names) {
		suite.Tests = append(suite.Tests, s.file(body)...)
	}
	if len(s.projects) == 0 && len(s.top.findings) == 0 {
		s.project(nil)
	}
	return suite, c.gather([]*unit{s.top})
}

type suiteCompiler struct {
	// top collects every finding.
	top      *unit
	options  Options
	spec     *language.Block
	projects map[string]*testedProject
}

// testedProject is the project under one set of variables.
type testedProject struct {
	*Project
	compilation *compilation
	isBroken    bool
}

func (s *suiteCompiler) file(body *hclsyntax.Body) (tests []scenario.Test) {
	for _, attribute := range body.Attributes {
		s.top.fail(attribute.NameRange, "a test file holds only test blocks", `Move it into a test "..." { ... }`)
	}
	taken := map[string]*hclsyntax.Block{}
	for _, block := range body.Blocks {
		if spec := s.spec.Block(block.Type); spec == nil {
			s.top.unknownBlock(s.spec, block)
		} else if s.top.claim(taken, spec, block) {
			tests = append(tests, s.test(spec, block))
		}
	}
	return tests
}

func (s *suiteCompiler) test(spec *language.Block, block *hclsyntax.Block) scenario.Test {
	test := scenario.Test{Name: block.Labels[0], Place: placeOf(block)}
	problems := s.top.problems
	r := s.top.open(spec, block, "")
	variables := map[string]given{}
	for name, value := range r.object("variables") {
		variables[name] = given{lower.Term{Value: value}, "this value", r.memberAt("variables", name)}
	}
	if s.top.problems > problems {
		return test
	}
	project := s.project(variables)
	if project.isBroken {
		return test
	}
	t := newTestReader(project.compilation)
	test.Bundle, test.Start = project.Bundle, r.testStart(t.zone)
	t.zone = test.Start.Location()
	test.Actions = t.actions(spec, block)
	s.top.findings = append(s.top.findings, t.findings...)
	return test
}

func placeOf(block *hclsyntax.Block) scenario.Place {
	return scenario.Place{File: block.TypeRange.Filename, Line: block.TypeRange.Start.Line}
}

func (s *suiteCompiler) project(variables map[string]given) *testedProject {
	var key strings.Builder
	for _, name := range slices.Sorted(maps.Keys(variables)) {
		fmt.Fprintf(&key, "%q=%#v,", name, variables[name].Value)
	}
	if s.projects[key.String()] == nil {
		options := s.options
		options.fromTest = variables
		c := newCompilation(s.top.files.fsys)
		project, findings := c.compile(options)
		maps.Copy(s.top.sources.Files, c.sources.Files)
		maps.Copy(c.sources.Files, s.top.sources.Files)
		c.language = s.spec
		isBroken := slices.ContainsFunc(findings, func(f source.Finding) bool { return f.Level == schema.LevelError })
		if isBroken {
			s.top.findings = append(s.top.findings, findings...)
		}
		s.projects[key.String()] = &testedProject{project, c, isBroken}
	}
	return s.projects[key.String()]
}

func (r *reader) testStart(zone *time.Location) time.Time {
	if name := r.filled("timezone"); name != "" {
		named, err := schedule.Zone(name)
		if err != nil {
			r.refuse("timezone", err.Error(), "")
		}
		zone = cmp.Or(named, zone)
	}
	text := cmp.Or(r.filled("start"), scenario.DefaultStart)
	if start, ok := expr.ParseTime(text); ok {
		return start.In(zone)
	}
	start, err := time.ParseInLocation("2006-01-02T15:04:05", text, zone)
	if err != nil {
		r.refuse("start", fmt.Sprintf("%q is not a time", text), `Write it as "2027-03-01T09:00:00", with or without an offset.`)
	}
	return start
}
