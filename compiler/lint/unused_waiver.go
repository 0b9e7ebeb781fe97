package lint

import (
	"fmt"
	"maps"
	"slices"

	"ravi/schema"
)

func unusedWaiver() Rule {
	return Rule{
		ID:      "unused-waiver",
		Level:   schema.LevelWarning,
		Summary: "A waiver silences nothing.",
		Reason: "A waiver that has outlived its finding hides the next one, under a reason that was written for something else. " +
			"Waivers of disabled jobs, and of rules that are off, are left alone.",
		Bad: `routine "cache" {
  cron "warm" {
    every = "1h"
    waive = { uneven-schedule = "The gaps do not matter." }

    http "get" { url = "https://example.com/" }
  }
}`,
		Good: `routine "cache" {
  cron "warm" {
    every = "1h"

    http "get" { url = "https://example.com/" }
  }
}`,
		checkProject: checkUnusedWaivers,
	}
}

func checkUnusedWaivers(c *checker) {
	ids := IDs()
	// dormant has the routines with a job that may need a waiver once it is enabled.
	dormant := map[string]bool{}
	for i := range c.manifest.Jobs {
		if c.manifest.Jobs[i].Disabled {
			dormant[c.manifest.Jobs[i].Routine] = true
		}
	}
	for holder := range c.waivers() {
		if holder.Disabled || dormant[holder.Address] || len(c.broken[holder.Routine]) > 0 {
			continue
		}
		for _, id := range slices.Sorted(maps.Keys(holder.Waive)) {
			isChecked := slices.Contains(ids, id) && id != c.rule.ID && c.manifest.Lint[id] != schema.LevelOff
			if isChecked && !c.usedWaivers[occasionOf(id, c.header(holder.Address))] {
				c.report(holder, c.narrow(c.attribute(holder.Address, "waive"), id),
					fmt.Sprintf("The waiver of %s silences nothing.", id), "Remove it.")
			}
		}
	}
}
