package compiler

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"ravi/compiler/language"
	"ravi/compiler/lower"
	"ravi/compiler/source"
	"ravi/internal/parallel"
	"ravi/schema"
)

const maxJobs = 100_000

// instance is one routine to compile: a block, or one key of its for_each.
type instance struct {
	block   *hclsyntax.Block
	address string
	each    map[string]cty.Value
}

// dry reports whether the instance stands in for a for_each that gives none,
// so that the block's text is checked all the same.
func (i instance) dry() bool { return i.each != nil && len(i.each) == 0 }

func (u *unit) routines() []*unit {
	var instances []instance
	for _, block := range u.declared["routine"] {
		expanded := u.expand(block)
		if !expanded[0].dry() {
			u.jobCount += len(expanded) * max(1, len(block.Body.Blocks))
		}
		if u.jobCount > maxJobs {
			u.partial, u.jobCount = true, 0
			u.fail(header(block), "with this routine the project is over the limit of 100,000 jobs", "Use one job over the rows of a base, or split the project.")
			return nil
		}
		instances = append(instances, expanded...)
	}
	units := make([]*unit, len(instances))
	parallel.Each(len(instances), func(i int) {
		own := u.newUnit()
		own.compileRoutine(instances[i])
		if instances[i].dry() {
			own.routine, own.jobs, own.brokenJobs, own.places = nil, nil, nil, nil
		}
		units[i] = own
	})
	return units
}

// expand returns the instances of a routine block: at least one, which may be dry.
func (u *unit) expand(block *hclsyntax.Block) []instance {
	label := block.Labels[0]
	u.address = label
	if slices.Contains(language.ReservedRoutines(), label) {
		u.partial = true
		u.fail(block.LabelRanges[0], fmt.Sprintf("a routine cannot be called %q, which starts other addresses", label), "Give it another name.")
		return []instance{{block, label, map[string]cty.Value{}}}
	}
	if block.Body.Attributes["for_each"] == nil {
		return []instance{{block: block, address: label}}
	}
	before := u.problems
	r := &reader{unit: u, spec: u.language.Block("routine"), block: block, address: label, place: &source.Block{}}
	values := r.forEach()
	u.partial = u.partial || u.problems > before
	if len(values) == 0 {
		return []instance{{block, label, map[string]cty.Value{}}}
	}
	instances := make([]instance, 0, len(values))
	for _, key := range slices.Sorted(maps.Keys(values)) {
		each := map[string]cty.Value{"key": cty.StringVal(key), "value": values[key]}
		instances = append(instances, instance{block, label + "[" + strconv.Quote(key) + "]", each})
	}
	return instances
}

func (r *reader) forEach() map[string]cty.Value {
	const fix = "Give it a map, or a set or list of text."
	if !r.isSet("for_each") {
		r.refuse("for_each", "for_each cannot be null", fix)
	}
	value, ok := r.value("for_each")
	if !ok {
		return nil
	}
	values := map[string]cty.Value{}
	if lower.IsObject(value) {
		values = value.AsValueMap()
	} else if keys, ok := asTexts(value); ok {
		for _, key := range keys {
			values[key] = cty.StringVal(key)
		}
	} else {
		r.refuse("for_each", "for_each has no keys to name its routines by", fix)
	}
	for _, key := range slices.Sorted(maps.Keys(values)) {
		if key == "" || len(key) > maxLabel || strings.ContainsFunc(key, unicode.IsControl) {
			r.refuse("for_each", fmt.Sprintf("%q cannot be a key of for_each", key), fmt.Sprintf("Use one line of text, up to %d bytes.", maxLabel))
			return nil
		}
	}
	return values
}

func (u *unit) compileRoutine(of instance) {
	u.routineAddress, u.each, u.jobBlocks = of.address, of.each, map[string]*hclsyntax.Block{}
	r := u.open(u.language.Block("routine"), of.block, of.address)
	jobs := r.declareJobs()
	before := u.problems
	if u.each == nil && slices.Contains(r.misspelt, "for_each") {
		u.each = map[string]cty.Value{}
	}
	u.routine = &schema.Routine{Address: of.address, Description: r.text("description"), Reach: r.reach(), Waive: r.waivers()}
	shared := u.defaults
	r.inheritOwner(&shared)
	r.inheritOnError(&shared)
	r.inheritEnabled(&shared)
	shared.shadow, shared.files = r.choice("mode") == "shadow", r.globbed()
	shared.broken = shared.broken || u.problems > before || len(r.misspelt) > 0
	outer := u.scope
	u.jobs = make([]schema.Job, 0, len(jobs))
	for _, block := range jobs {
		u.scope, before = outer, u.problems
		job := u.open(r.spec.Block(block.Type), block, of.address+"."+block.Labels[0]).compileJob(shared)
		if u.problems > before || shared.broken {
			u.brokenJobs = append(u.brokenJobs, job.Address)
		} else {
			u.jobs = append(u.jobs, job)
		}
	}
}

// declareJobs returns the blocks of a routine that can be compiled.
func (r *reader) declareJobs() []*hclsyntax.Block {
	var jobs []*hclsyntax.Block
	for _, block := range r.block.Body.Blocks {
		if spec := r.spec.Block(block.Type); spec != nil && r.claim(r.jobBlocks, spec, block) {
			jobs = append(jobs, block)
		} else if spec == nil && len(block.Labels) > 0 && r.jobBlocks[block.Labels[0]] == nil {
			r.jobBlocks[block.Labels[0]] = block
			r.brokenJobs = append(r.brokenJobs, r.address+"."+block.Labels[0])
		}
	}
	return jobs
}
