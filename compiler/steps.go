package compiler

import (
	"cmp"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"ravi/schema"
)

// compileSteps returns the steps of a job or a notifier, and the scripts that they run.
func (r *reader) compileSteps(job *schema.Job) (steps []schema.Step, scripts []schema.File) {
	blocks := r.block.Body.Blocks
	if len(blocks) == 0 {
		return nil, nil
	}
	r.steps = make(map[string]*stepScope, len(blocks))
	for _, block := range blocks {
		if len(block.Labels) > 0 && r.steps[block.Labels[0]] == nil {
			r.steps[block.Labels[0]] = &stepScope{label: block.Labels[0], kind: r.spec.Block(block.Type)}
		}
	}
	steps = make([]schema.Step, 0, len(blocks))
	taken := make(map[string]*hclsyntax.Block, len(blocks))
	for _, block := range blocks {
		if spec := r.spec.Block(block.Type); spec != nil && r.claim(taken, spec, block) {
			r.current = r.steps[block.Labels[0]]
			reader := stepReader{reader: r.open(spec, block, r.address+"."+block.Labels[0]), parent: r, job: job}
			steps = append(steps, reader.compile())
			scripts = append(scripts, reader.scripts...)
		}
		if len(block.Labels) > 0 {
			r.steps[block.Labels[0]].done = true
		}
	}
	return steps, scripts
}

// stepReader reads one step. The job of a notifier's step is empty.
type stepReader struct {
	*reader
	parent  *reader
	job     *schema.Job
	scripts []schema.File
}

func (r *stepReader) compile() schema.Step {
	step := schema.Step{Label: r.block.Labels[0], When: r.condition("when", true)}
	switch schema.StepKind(r.spec.Type) {
	case schema.ShellStep:
		step.Shell = r.shell()
	case schema.HTTPStep:
		step.HTTP = r.http()
	case schema.PromptStep:
		step.Prompt = r.prompt()
	case schema.PublishStep:
		step.Publish = r.publish()
	case schema.InsertStep:
		step.Insert = r.insert()
	case schema.UpdateStep:
		step.Update = r.update()
	}
	if step.External() {
		r.external(&step)
	}
	return step
}

func (r *stepReader) external(step *schema.Step) {
	timeout, retries := schema.DefaultTimeout, 0
	if r.current.remote {
		retries = schema.DefaultPromptRetries
	} else if step.Prompt != nil && r.agents[step.Prompt.Agent] != nil {
		timeout = cmp.Or(r.agents[step.Prompt.Agent].Timeout, timeout)
	}
	step.Timeout, step.Backoff = unless(r.duration("timeout"), timeout), unless(r.duration("backoff"), schema.DefaultBackoff)
	if n, set := r.count("retries", 0); set && n != retries {
		step.Retries = &n
	}
	step.Idempotent, step.Verify, step.Success = r.flag("idempotent", false), r.filled("verify"), r.condition("success", true)
	step.MayFail = step.Prompt == nil && r.flag("may_fail", false)
}
