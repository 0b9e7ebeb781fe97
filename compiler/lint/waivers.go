package lint

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"

	"ravi/compiler/source"
	"ravi/schema"
	"ravi/schema/suggest"
)

// waivers yields each job that has waivers, and each such routine as a job with
// only its address and its waivers.
func (c *checker) waivers() iter.Seq[*schema.Job] {
	return func(yield func(*schema.Job) bool) {
		for _, routine := range c.manifest.Routines {
			if len(routine.Waive) > 0 && !yield(&schema.Job{Address: routine.Address, Routine: routine.Address, Waive: routine.Waive}) {
				return
			}
		}
		for i := range c.manifest.Jobs {
			if j := &c.manifest.Jobs[i]; len(j.Waive) > 0 && !yield(j) {
				return
			}
		}
	}
}

// checkRuleNames refuses a level or a waiver for a rule that does not exist.
func (c *checker) checkRuleNames() {
	ids := IDs()
	check := func(routine, address, attribute string, names iter.Seq[string]) {
		for _, name := range slices.Sorted(names) {
			if slices.Contains(ids, name) {
				continue
			}
			c.record(routine, source.Finding{
				Rule: source.CompileRule, Level: schema.LevelError, Address: address,
				Message: fmt.Sprintf("No lint rule is called %q.", name),
				Fix:     cmp.Or(suggest.DidYouMean(name, ids), "The rules are "+strings.Join(ids, ", ")+"."),
				Range:   c.narrow(c.attribute(address, attribute), name).Range,
			})
		}
	}
	check("", source.ProjectAddress, "lint", maps.Keys(c.manifest.Lint))
	for holder := range c.waivers() {
		check(holder.Routine, holder.Address, "waive", maps.Keys(holder.Waive))
	}
}
