package lint

import (
	"fmt"
	"slices"
	"strings"

	"ravi/compiler/reach"
	"ravi/compiler/shell"
	"ravi/schema"
)

func maskedFailure() Rule {
	return Rule{
		ID:      "masked-failure",
		Level:   schema.LevelWarning,
		Summary: "A pipeline hides a failing command, a call to Slack's API has no `success`, or nothing reads a step that `may_fail`.",
		Reason: "A pipeline's exit status is that of its last command, so `pg_dump | gzip` succeeds with an empty backup. " +
			"Slack refuses a call with status 200 and `\"ok\": false`. Either way the run is green and nobody is told. " +
			"Text tools such as `echo` and `sort` on the left of a pipe, pipelines in an `if`, and code that sets `pipefail` are left alone.",
		Bad: `routine "backup" {
  cron "dump" {
    schedule = "0 3 * * *"

    shell "dump" { command = "pg_dump shop | gzip > shop.sql.gz" }
  }
}`,
		Good: `routine "backup" {
  cron "dump" {
    schedule = "0 3 * * *"

    shell "dump" { command = "pg_dump shop > shop.sql && gzip -f shop.sql" }
  }
}`,
		checkJob:  checkMaskedFailures,
		notifiers: true,
	}
}

const slackRefusal = `Slack refuses a call with status 200 and "ok": false, which would count as success.`

func checkMaskedFailures(c *checker, j *job) {
	for _, in := range j.code {
		for _, call := range in.Calls {
			if call.Masked && !call.Builtin() && !isTextTool(call) {
				c.reportCall(j, in, call, call.Words[0].Text,
					fmt.Sprintf("If %s fails, the pipeline still succeeds: only its last command counts.", call.Name()),
					`Write to a file and join the commands with &&, or run them with argv = ["bash", "-o", "pipefail", "-c", "..."].`)
			}
			if slices.ContainsFunc(reach.Requests(call), isSlackAPI) && !j.checksReply(in.step) && !mentionsOK(in) {
				c.reportCall(j, in, call, call.Name(), slackRefusal, "Use an http step with success = result.json.ok.")
			}
		}
	}
	for i := range j.Steps {
		step := &j.Steps[i]
		if step.MayFail && !j.readsStep(step) {
			c.report(j.Job, c.attribute(stepAddress(j.Job, step), "may_fail"), "This step may fail, and no later step reads its result, so nobody would know.",
				fmt.Sprintf("Test or record step.%s in a later step, or remove may_fail.", step.Label))
		}
		if step.HTTP != nil && !j.checksReply(step) && isSlackAPI(reach.Outline(step.HTTP.URL)) {
			c.report(j.Job, c.attribute(stepAddress(j.Job, step), "url"), slackRefusal, "Add success = result.json.ok to the step.")
		}
	}
}

func isTextTool(call shell.Call) bool {
	switch call.Name() {
	case "awk", "base64", "basename", "cat", "cksum", "comm", "cut", "date", "df", "diff", "dirname", "du", "env", "find", "grep",
		"head", "hostname", "jq", "ls", "md5sum", "paste", "ps", "sed", "seq", "sha256sum", "shasum", "sort", "tail", "tee",
		"tr", "uname", "uniq", "wc", "yes":
		return true
	}
	return false
}

func isSlackAPI(address string) bool {
	return strings.Contains(address, "slack.com/api/") && strings.HasSuffix("."+reach.Host(address), ".slack.com")
}

func (j *job) checksReply(step *schema.Step) bool {
	return step.Success != nil || j.readsResult(step, "ok")
}

func (j *job) readsStep(step *schema.Step) bool {
	return slices.ContainsFunc(j.nodes, func(n node) bool { return isRef(n.Expr, "step") && overlaps(n.Path, step.Label) })
}

func mentionsOK(in code) bool {
	return in.mentions(".ok") || in.mentions(`"ok`) || in.mentions(`'ok`)
}
