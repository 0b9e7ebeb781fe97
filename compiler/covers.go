package compiler

import (
	"fmt"
	"iter"
	"slices"

	"github.com/hashicorp/hcl/v2"

	"ravi/compiler/lower"
	"ravi/schema"
	"ravi/schema/expr"
	"ravi/schema/suggest"
)

func (r *reader) covers() []string {
	var addresses []string
	for i, item := range r.items("covers") {
		address, ok := lower.AsText(item)
		if reference, _ := lower.AsReference(item); reference.Kind == "trigger" {
			address, ok = reference.Name, true
		}
		if !ok {
			r.fail(r.itemAt("covers", i), "covers takes triggers, not "+lower.Describe(item), `Write trigger.NAME, or "routine.trigger".`)
		}
		addresses = append(addresses, address)
	}
	if _, known := r.value("covers"); known && len(addresses) == 0 && len(r.block.Body.Blocks) == 0 {
		r.refuse("covers", "this sweep covers no trigger and has no steps", "List the triggers to repeat.")
	}
	return sortedSet(addresses)
}

// checkCovers moves each sweep that cannot cover its triggers among the broken jobs.
func (u *unit) checkCovers(project *Project) {
	var failed []string
	reported := map[hcl.Range]string{}
	for i := range u.manifest.Jobs {
		sweep := &u.manifest.Jobs[i]
		u.address = sweep.Address
		for _, address := range sweep.Covers {
			at := u.sources.Attribute(sweep.Address, "covers")
			first, seen := reported[at]
			if !seen || first == sweep.Address {
				refusal := u.checkCovered(sweep, address, project.Broken)
				if refusal == nil {
					continue
				}
				reported[at] = sweep.Address
				u.Report(at, *refusal)
			}
			failed = append(failed, sweep.Address)
		}
	}
	u.manifest.Jobs = slices.DeleteFunc(u.manifest.Jobs, func(job schema.Job) bool { return holds(failed, job.Address) })
	project.Broken = sortedSet(append(project.Broken, failed...))
}

func (u *unit) checkCovered(sweep *schema.Job, address string, broken []string) *lower.Problem {
	const ownSteps = "Give the sweep steps of its own, or have the trigger put what it needs in a row."
	trigger := u.manifest.Job(address)
	switch {
	case trigger == nil && (u.partial || holds(broken, address)):
		return nil
	case trigger == nil:
		var triggers []string
		for i := range u.manifest.Jobs {
			if job := &u.manifest.Jobs[i]; job.Kind == schema.Trigger {
				triggers = append(triggers, job.Address)
			}
		}
		return problem(fmt.Sprintf("there is no trigger %q", address), suggest.DidYouMean(address, triggers), `Write trigger.NAME, or "routine.trigger".`)
	case trigger.Kind != schema.Trigger:
		return problem(fmt.Sprintf("%s is a %s, not a trigger", address, trigger.Kind), "")
	case !sweep.Repeats():
		return nil
	case trigger.Base == "":
		return problem(fmt.Sprintf("a sweep cannot repeat %s, which has no base to find its work in", address), ownSteps)
	}
	for attribute, e := range repeatedExprs(trigger) {
		for _, name := range []string{"data", "topic", "headers"} {
			if e.Reads(name) {
				return problem(fmt.Sprintf("a sweep has no event, so it cannot repeat %s, which reads %s in %s", address, name, attribute), ownSteps)
			}
		}
	}
	return nil
}

// repeatedExprs yields what a sweep evaluates when it repeats a trigger.
func repeatedExprs(trigger *schema.Job) iter.Seq2[string, *expr.Expr] {
	return func(yield func(string, *expr.Expr) bool) {
		for attribute, e := range trigger.Exprs() {
			if attribute != "filter" && !yield(attribute, e) {
				return
			}
		}
		for i := range trigger.Steps {
			for attribute, e := range trigger.Steps[i].Exprs() {
				if !yield(attribute, e) {
					return
				}
			}
		}
	}
}
