// Package compiler turns a project's HCL files into a manifest. It reads nothing
// but the project and its options, and runs none of the project's code.
package compiler

import (
	"cmp"
	"fmt"
	"io/fs"
	"slices"
	"time"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"ravi/compiler/language"
	"ravi/compiler/lower"
	"ravi/compiler/source"
	"ravi/schema"
)

// Options gives the variables their values. Vars win over VarFiles, a later
// file over an earlier one, and any file over the environment.
type Options struct {
	Vars     map[string]string
	VarFiles []File
	// LookupEnv is asked for RAVI_VAR_name. It may be nil.
	LookupEnv func(string) (string, bool)
	// SkipUndeclared passes over values for variables that the project does not
	// have, as when they were meant for a later revision of it.
	SkipUndeclared bool

	// fromTest has a test's values, which win over all others.
	fromTest map[string]given
}

// File is a file from outside the project.
type File struct {
	Name    string
	Content []byte
}

// Project is a compiled project.
type Project struct {
	schema.Bundle
	Sources *source.Map
	// Broken has the sorted addresses of the jobs that were left out because of
	// an error, in them or in something that they use.
	Broken []string
}

// Compile compiles the project in files. The Project is never nil: where there
// are findings it holds what did compile, which is fit for lints and nothing else.
func Compile(files fs.FS, options Options) (*Project, []source.Finding) {
	return newCompilation(files).compile(options)
}

func (c *compilation) compile(options Options) (*Project, []source.Finding) {
	top := c.newUnit()
	top.declare(top.parseAll())
	top.variables(options)
	top.project()
	top.definitions()
	units := append(top.routines(), top)
	project := c.assemble(units)
	top.crossCheck(project)
	return project, c.gather(units)
}

// compilation is what all the parts of a project share. Once routines compile,
// in parallel, it is only read.
type compilation struct {
	files    *projectFiles
	language *language.Block
	names    []language.Name
	library  *lower.Library
	manifest *schema.Manifest
	sources  *source.Map

	// partial says that a file or block could not be read, so a name that seems
	// undeclared may not be.
	partial bool
	// declared has the top-level blocks by type, in source order, and labels by label.
	declared map[string][]*hclsyntax.Block
	labels   map[string]map[string]*hclsyntax.Block
	// broken has the definitions that had an error.
	broken map[lower.Reference]bool

	vars       map[string]cty.Value
	locals     map[string]*local
	evaluating []string
	bases      map[string]*schema.Base
	agents     map[string]*schema.Agent
	defaults   inherited
	jobCount   int
}

func newCompilation(files fs.FS) *compilation {
	return &compilation{
		files: &projectFiles{fsys: files}, language: language.File(), names: language.RunTimeNames(), library: lower.NewLibrary(),
		manifest: &schema.Manifest{Format: schema.Format},
		sources:  &source.Map{Files: map[string][]byte{}, Blocks: map[string]*source.Block{}},
		declared: map[string][]*hclsyntax.Block{}, labels: map[string]map[string]*hclsyntax.Block{}, broken: map[lower.Reference]bool{},
		vars: map[string]cty.Value{}, locals: map[string]*local{}, bases: map[string]*schema.Base{}, agents: map[string]*schema.Agent{},
		defaults: inherited{zone: time.UTC},
	}
}

func (c *compilation) assemble(units []*unit) *Project {
	project := &Project{Bundle: schema.Bundle{Manifest: c.manifest}, Sources: c.sources}
	c.manifest.Jobs = slices.Grow(c.manifest.Jobs, c.jobCount)
	for _, u := range units {
		if u.routine != nil {
			c.manifest.Routines = append(c.manifest.Routines, *u.routine)
		}
		c.manifest.Jobs = append(c.manifest.Jobs, u.jobs...)
		project.Broken = append(project.Broken, u.brokenJobs...)
		for _, placed := range u.places {
			c.sources.Blocks[placed.address] = placed.block
		}
	}
	c.manifest.Sort()
	slices.Sort(project.Broken)
	project.Blobs = c.files.blobs()
	return project
}

// gather returns the findings by place. The routines of one for_each share
// their text, so only the first of them speaks about a place.
func (c *compilation) gather(units []*unit) []source.Finding {
	if c.library.Exhausted() {
		return []source.Finding{source.Error(hcl.Range{}, "the project's expressions are over the limit of 100 million values at plan time",
			"Build large values once, in locals, and index them.")}
	}
	var findings []source.Finding
	speaker := map[hcl.Range]*unit{}
	for _, u := range units {
		for _, finding := range u.findings {
			if first, spoken := speaker[finding.Range]; !spoken || first == u || u.routine == nil {
				speaker[finding.Range] = u
				findings = append(findings, finding)
			}
		}
	}
	slices.SortStableFunc(findings, func(a, b source.Finding) int {
		return cmp.Or(compareRanges(a.Range, b.Range), cmp.Compare(a.Message, b.Message))
	})
	return slices.CompactFunc(findings, func(a, b source.Finding) bool { return a.Range == b.Range && a.Message == b.Message })
}

func compareRanges(a, b hcl.Range) int {
	return cmp.Or(cmp.Compare(a.Filename, b.Filename), cmp.Compare(a.Start.Byte, b.Start.Byte))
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
