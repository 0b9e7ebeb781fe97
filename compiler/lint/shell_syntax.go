package lint

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"ravi/compiler/shell"
	"ravi/schema"
)

func shellSyntax() Rule {
	return Rule{
		ID:      "shell-syntax",
		Level:   schema.LevelError,
		Summary: "A `command` does not parse, or HCL would swallow one of its variables.",
		Reason: "A `command` runs with `sh`, which on many systems is not Bash, and an error in it would first show when the job is due. " +
			"HCL reads `${...}` before the shell does, so `${1}` quietly becomes `1`; `$${1}` reaches the shell as `${1}`.",
		Bad: `routine "disk" {
  cron "largest" {
    every = "1h"

    shell "show" { command = "set -- /var/*; du -sh ${1}" }
  }
}`,
		Good: `routine "disk" {
  cron "largest" {
    every = "1h"

    shell "show" { command = "set -- /var/*; du -sh $${1}" }
  }
}`,
		checkJob:  checkShellSyntax,
		notifiers: true,
	}
}

func checkShellSyntax(c *checker, j *job) {
	for _, in := range j.code {
		isShell := in.attribute != "argv" || in.Err != nil || slices.ContainsFunc(in.Calls, shell.Call.StartsShell)
		if in.attribute == "script" || !isShell {
			continue
		}
		at := c.attribute(stepAddress(j.Job, in.step), in.attribute)
		if in.Err != nil {
			fix := "Correct the command; it runs with sh -c."
			if _, isDialect := errors.AsType[syntax.LangError](in.Err); isDialect {
				fix = `Write it for POSIX sh, or run it with argv = ["bash", "-c", "..."].`
			} else if errors.Is(in.Err, shell.ErrTooLong) {
				fix = "Move it to a file, and name that in script."
			}
			c.report(j.Job, at, fmt.Sprintf("The shell cannot parse this: %v.", in.Err), fix)
		}
		checkSwallowed(c, j, at)
	}
}

// checkSwallowed reports each ${digits}. Any other shell variable in braces is
// an unknown name to HCL, and so a compile error.
func checkSwallowed(c *checker, j *job, at place) {
	text := c.sources.Text(at.Range)
	for from := 0; ; {
		start := strings.Index(text[from:], "${")
		if start < 0 {
			return
		}
		start += from
		from = start + len("${")
		rest := strings.TrimLeft(text[from:], "0123456789")
		digits := text[from : len(text)-len(rest)]
		if digits != "" && strings.HasPrefix(rest, "}") && !strings.HasSuffix(text[:start], "$") {
			c.report(j.Job, c.part(at, start, len("${}")+len(digits)),
				fmt.Sprintf("HCL turns ${%s} into %[1]s before the shell sees it.", digits), fmt.Sprintf("Write $${%s}.", digits))
		}
	}
}
