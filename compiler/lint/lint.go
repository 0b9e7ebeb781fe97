// Package lint finds routines that compile and are still likely to go wrong.
// Each rule has a file of its own, with its check, its reason and its examples.
package lint

import (
	"cmp"
	"slices"

	"ravi/compiler/source"
	"ravi/schema"
)

// Input is a project to check.
type Input struct {
	schema.Bundle
	// Sources may be nil or zero: findings then have no range.
	Sources *source.Map
	// Broken has the addresses that were left out because they did not compile.
	Broken []string
}

// Rule is one check, with its help.
type Rule struct {
	ID    string
	Level schema.Level
	// Summary says when the rule fires, and Reason why that matters.
	Summary, Reason string
	// Bad breaks this rule alone, and Good breaks none. See Preamble.
	Bad, Good string

	// checkJob sees each job, and checkProject runs once after all of them.
	checkJob     func(*checker, *job)
	checkProject func(*checker)
	// notifiers says that checkJob sees each notifier too.
	notifiers bool
}

// Rules returns every rule, in the order of the reference.
func Rules() []Rule {
	return []Rule{
		missingSweep(), missingOnError(), absentField(), unlistedField(), impossibleCondition(), unknownTopic(),
		missingIdempotency(), selfTrigger(), lossyCooldown(), agentOnSuccess(), uncorrelatedApproval(),
		untrustedText(), emojiEquality(), scriptTrap(), shellSyntax(), maskedFailure(), outsideReach(),
		relativePath(), literalSecret(), unevenSchedule(), missingTimezone(), missingOwner(),
		// Last, since it needs to know what the others found.
		unusedWaiver(),
	}
}

// IDs returns the id of every rule.
func IDs() []string {
	var ids []string
	for _, rule := range Rules() {
		ids = append(ids, rule.ID)
	}
	return ids
}

// Find returns the rule with that id.
func Find(id string) (Rule, bool) {
	for _, rule := range Rules() {
		if rule.ID == id {
			return rule, true
		}
	}
	return Rule{}, false
}

// Run returns what the rules find, at the project's levels and less what is
// waived, sorted by place.
func Run(in Input) []source.Finding {
	c := newChecker(in)
	c.check(Rules())
	c.checkRuleNames()
	c.maskSecrets()
	slices.SortStableFunc(c.findings, func(a, b source.Finding) int {
		return cmp.Or(cmp.Compare(a.Range.Filename, b.Range.Filename), cmp.Compare(a.Range.Start.Byte, b.Range.Start.Byte),
			cmp.Compare(a.Address, b.Address), cmp.Compare(a.Message, b.Message))
	})
	return c.findings
}

func (c *checker) check(rules []Rule) {
	var j job
	for i := range c.manifest.Jobs {
		j.load(c, &c.manifest.Jobs[i])
		c.checkJob(rules, &j)
	}
	for _, notifier := range c.manifest.Notifiers {
		j.load(c, &schema.Job{Address: schema.NotifierAddress(notifier.Name), Steps: notifier.Steps, Shipped: notifier.Shipped})
		c.checkJob(rules, &j)
	}
	for i := range rules {
		if c.rule = &rules[i]; c.rule.checkProject != nil {
			c.rule.checkProject(c)
		}
	}
}

func (c *checker) checkJob(rules []Rule, j *job) {
	for i := range rules {
		if c.rule = &rules[i]; c.rule.checkJob != nil && (j.Kind != "" || c.rule.notifiers) {
			c.rule.checkJob(c, j)
		}
	}
}
