package lint

import (
	"fmt"
	"slices"
	"strings"

	"ravi/compiler/shell"
	"ravi/schema"
)

func scriptTrap() Rule {
	return Rule{
		ID:      "script-trap",
		Level:   schema.LevelError,
		Summary: "A step calls a `ravi` command that needs a chat to answer in.",
		Reason: "In a chat turn the Ravi daemon knows the account and the recipient; in a step it knows neither. " +
			"`react send` cannot work at all, `media send` needs `--account` and `--to`, " +
			"and `whatsapp dm send` without `--account` goes out from whichever account comes first. Shipped shell scripts are read too.",
		Bad: `routine "report" {
  cron "send" {
    schedule = "0 9 * * 1"

    shell "send" { command = "ravi media send /srv/report.pdf --execute" }
  }
}`,
		Good: `routine "report" {
  cron "send" {
    schedule = "0 9 * * 1"

    shell "send" { command = "ravi media send /srv/report.pdf --account shop --to managers --execute" }
  }
}`,
		checkJob:  checkScriptTraps,
		notifiers: true,
	}
}

func checkScriptTraps(c *checker, j *job) {
	for _, in := range j.code {
		for _, call := range in.Calls {
			switch {
			case call.Name() != "ravi" || call.Has("--help"):
			case call.Is("ravi", "react", "send"):
				c.reportCall(j, in, call, "react", "`ravi react send` works only in a chat turn, and a step has none.",
					"Answer with a message, or record the outcome on the row.")
			case call.Is("ravi", "media", "send"):
				if missing := missingFlags(call, "--account", "--to"); missing != "" {
					c.reportCall(j, in, call, "media", "`ravi media send` has no chat to fall back on in a step.", fmt.Sprintf("Add %s.", missing))
				}
			case call.Is("ravi", "whatsapp", "dm", "send") && missingFlags(call, "--account") != "":
				c.reportCall(j, in, call, "whatsapp", "`ravi whatsapp dm send` in a step goes out from whichever account comes first.", "Add --account.")
			}
		}
	}
}

// missingFlags names the flags that a call surely lacks.
func missingFlags(call shell.Call, flags ...string) string {
	if slices.ContainsFunc(call.Words, func(word shell.Word) bool { return word.Spreads }) {
		return ""
	}
	return strings.Join(slices.DeleteFunc(flags, call.Has), " and ")
}
