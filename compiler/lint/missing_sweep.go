package lint

import (
	"fmt"
	"slices"
	"strings"

	"ravi/schema"
)

func missingSweep() Rule {
	return Rule{
		ID:      "missing-sweep",
		Level:   schema.LevelError,
		Summary: "No enabled sweep covers a trigger, or the sweep reads another base.",
		Reason: "An event can be lost before it reaches the bus, and a run can fail. The row then waits for ever, and nothing says so. " +
			"A sweep reads the state again and does what is still owed. " +
			"It is only a warning where the trigger keeps no state: it has no `base`, hears no Bases item and drops no event.",
		Bad: `routine "posts" {
  trigger "finish" {
    base  = base.posts
    where = row.status == "approved"

    update "done" { set = { status = "published" } }
  }
}`,
		Good: `routine "posts" {
  trigger "finish" {
    base  = base.posts
    where = row.status == "approved"

    update "done" { set = { status = "published" } }
  }
  sweep "drain" {
    covers = [trigger.finish]
    every  = "15m"
  }
}`,
		checkJob: checkSweep,
	}
}

func checkSweep(c *checker, j *job) {
	if j.Kind != schema.Trigger || j.Disabled || slices.ContainsFunc(c.broken[j.Routine], c.mayBeSweep) {
		return
	}
	label := j.Address[strings.LastIndexByte(j.Address, '.')+1:]
	var misfit *schema.Job
	for _, sweep := range c.sweeps[j.Address] {
		if !sweep.Disabled && (sweep.Base == "" || j.Base == "" || sweep.Base == j.Base) {
			return
		}
		misfit = sweep
	}
	level, loss := schema.LevelError, "a lost event or a failed run leaves its work undone"
	if j.Base == "" && !hearsBases(j.Job) && !dropsEvents(j.Job) {
		level, loss = schema.LevelWarning, "an event that never arrives is never made up for"
	}
	message := "No sweep covers this trigger"
	fix := fmt.Sprintf(`Add sweep "drain" with covers = [trigger.%s] and every = "15m".`, label)
	switch {
	case misfit != nil && misfit.Disabled:
		message, fix = fmt.Sprintf("The sweep that covers this trigger, %s, is disabled", misfit.Address), "Enable the sweep."
	case misfit != nil:
		message = fmt.Sprintf("This trigger works on base.%s, but its sweep %s reads base.%s", j.Base, misfit.Address, misfit.Base)
		fix = fmt.Sprintf("Set base = base.%s in the sweep, or cover the trigger with another.", j.Base)
	case j.Base == "" || slices.ContainsFunc(j.nodes, func(n node) bool { return isRef(n.Expr, "data") && n.attribute != "filter" }):
		fix = fmt.Sprintf("Add a sweep with covers = [trigger.%s] and steps of its own that find what is still pending. "+
			`If losing an event does no harm, say why: waive = { missing-sweep = "..." }.`, label)
	}
	c.reportAs(level, j.Job, c.header(j.Address), message+", so "+loss+".", fix)
}

// mayBeSweep reports whether a job that did not compile could have been a sweep.
func (c *checker) mayBeSweep(address string) bool {
	header := c.sources.Text(c.sources.Header(address))
	return !strings.HasPrefix(header, string(schema.Trigger)) && !strings.HasPrefix(header, string(schema.Cron))
}
