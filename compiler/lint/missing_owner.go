package lint

import "ravi/schema"

func missingOwner() Rule {
	return Rule{
		ID:      "missing-owner",
		Level:   schema.LevelWarning,
		Summary: "Nobody is named to read a routine's results.",
		Reason:  "A routine acts while nobody watches. Its alerts name the owner, so that whoever sees one knows whose it is.",
		Bad: `project "shop" {
  on_error = "notify-session:ops"
}

routine "cache" {
  cron "warm" {
    every = "1h"

    http "get" { url = "https://example.com/" }
  }
}`,
		Good: `project "shop" {
  on_error = "notify-session:ops"
}

routine "cache" {
  owner = "web team"

  cron "warm" {
    every = "1h"

    http "get" { url = "https://example.com/" }
  }
}`,
		checkJob: checkOwner,
	}
}

func checkOwner(c *checker, j *job) {
	if j.Owner == "" && !c.written(j.Job, "owner") {
		c.report(j.Job, c.header(j.Routine), "Nobody is named to read this routine's results.", `Set owner = "<person or team>" on the routine or the project.`)
	}
}
