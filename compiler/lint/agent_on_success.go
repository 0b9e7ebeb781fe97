package lint

import "ravi/schema"

func agentOnSuccess() Rule {
	return Rule{
		ID:      "agent-on-success",
		Level:   schema.LevelWarning,
		Summary: "A cron or a sweep prompts an agent at every tick.",
		Reason: "Each prompt costs a model's turn, and most ticks have nothing to report. " +
			"Let a script or a `where` look first, and call the agent only for what needs judgement.",
		Bad: `routine "logs" {
  cron "review" {
    every = "15m"

    prompt "explain" { message = "Read the error log and explain anything new." }
  }
}`,
		Good: `routine "logs" {
  cron "review" {
    every = "15m"

    shell "errors" { argv = ["journalctl", "--quiet", "--priority=err", "--since=-15m"] }
    prompt "explain" {
      when    = step.errors.stdout != ""
      message = "Explain these errors: ${step.errors.stdout}"
    }
  }
}`,
		checkJob: checkAgentOnSuccess,
	}
}

func checkAgentOnSuccess(c *checker, j *job) {
	if j.Kind == schema.Trigger || j.Where != nil || !j.At.IsZero() {
		return
	}
	for i := range j.Steps {
		if step := &j.Steps[i]; step.Prompt != nil && step.When == nil {
			c.report(j.Job, c.header(stepAddress(j.Job, step)), "This prompt wakes an agent at every tick, even when there is nothing to do.",
				"Look first with a shell or http step and give the prompt a when, or give the job a base and a where.")
			return
		}
	}
}
