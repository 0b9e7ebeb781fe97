package lint

import (
	"fmt"

	"ravi/compiler/reach"
	"ravi/schema"
)

func outsideReach() Rule {
	return Rule{
		ID:      "outside-reach",
		Level:   schema.LevelError,
		Summary: "A job touches what its routine's `reach` leaves out.",
		Reason: "`reach` is the short list that a reviewer reads in place of every step, so a new host, program or secret has to show up there. " +
			"Hosts, programs and sessions may hold `*`, and topics `*` and `>`. " +
			"A shipped script counts as one program, named by its path; what it does inside is not followed. " +
			"The job's own `base` counts too, and a URL that is a secret counts as that secret.",
		Bad: `routine "cache" {
  reach = { hosts = ["example.com"] }

  cron "warm" {
    every = "1h"

    http "get" { url = "https://cdn.example.net/" }
  }
}`,
		Good: `routine "cache" {
  reach = { hosts = ["example.com", "cdn.example.net"] }

  cron "warm" {
    every = "1h"

    http "get" { url = "https://cdn.example.net/" }
  }
}`,
		checkJob: checkReach,
	}
}

func checkReach(c *checker, j *job) {
	routine := c.manifest.Routine(j.Routine)
	if routine == nil || !reach.Limits(routine.Reach) {
		return
	}
	for _, touch := range reach.Touches(c.manifest, j.Job, &c.shell) {
		if !touch.Within(routine.Reach) {
			at := c.narrow(c.attribute(stepAddress(j.Job, touch.Step), touch.Attribute), touch.Name)
			c.report(j.Job, at, fmt.Sprintf("%q is not among the %s that the routine may reach.", touch.Name, touch.Kind),
				fmt.Sprintf("If it is meant, add it to %s in the routine's reach.", touch.Kind))
		}
	}
}
