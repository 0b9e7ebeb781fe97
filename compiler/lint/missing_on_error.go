package lint

import "ravi/schema"

func missingOnError() Rule {
	return Rule{
		ID:      "missing-on-error",
		Level:   schema.LevelError,
		Summary: "A job has no `on_error` of its own, its routine's or the project's.",
		Reason:  "Routines are silent while they work, so one that fails with nobody to tell looks just like a healthy one.",
		Bad: `project "shop" {
  owner = "ops"
}

routine "cache" {
  cron "warm" {
    every = "1h"

    http "get" { url = "https://example.com/" }
  }
}`,
		Good: `project "shop" {
  owner    = "ops"
  on_error = "notify-session:ops"
}

routine "cache" {
  cron "warm" {
    every = "1h"

    http "get" { url = "https://example.com/" }
  }
}`,
		checkJob: checkOnError,
	}
}

func checkOnError(c *checker, j *job) {
	if len(j.OnError) > 0 || c.written(j.Job, "on_error") {
		return
	}
	c.report(j.Job, c.header(j.Address), "Nobody is told when this job fails.",
		`Set on_error = "notify-session:<name>" or on_error = notifier.<name> on the job, its routine or the project.`)
}
