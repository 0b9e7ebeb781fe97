package cli

import (
	"context"
	"fmt"
	"path"
	"slices"

	"ravi/compiler"
	"ravi/compiler/gitfs"
	"ravi/compiler/source"
	"ravi/schema"
	"ravi/schema/fault"
)

// proposeAgainst lints a project and, where it compiled, compares it with itself at a git revision.
func proposeAgainst(ctx context.Context, p *project, ref, format string) (*proposal, error) {
	p.lint()
	proposed := &proposal{reviewed: p.reviewed(format), bundle: p.Bundle}
	if !p.isCompiled() {
		return proposed, nil
	}
	before, findings, err := p.compileAt(ctx, ref)
	if err != nil {
		return nil, fault.New(fault.InvalidInput, "--against: %v", err)
	}
	if proposed.Findings = append(proposed.Findings, findings...); len(findings) == 0 {
		proposed.Against, proposed.running.Before = ref, before
		proposed.diff()
	}
	return proposed, nil
}

// compileAt compiles the project as it was at a git revision, with the same variables.
func (p *project) compileAt(ctx context.Context, ref string) (schema.Bundle, []source.Finding, error) {
	files, err := gitfs.Open(ctx, p.dir, ref)
	if err != nil {
		return schema.Bundle{}, nil, err
	}
	if names, _, err := compiler.SourceFiles(files); err != nil || len(names) == 0 {
		return schema.Bundle{}, nil, err
	}
	options := p.options
	options.SkipUndeclared = true
	old, findings := compiler.Compile(files, options)
	findings = slices.DeleteFunc(findings, func(f source.Finding) bool { return !isCompileError(f) })
	for i, f := range findings {
		// The lines are another revision's, so they must not be marked in this one.
		place := ""
		if f.Range.Filename != "" {
			place = fmt.Sprintf("%s:%d: ", path.Clean(f.Range.Filename), f.Range.Start.Line)
		}
		findings[i] = source.Finding{
			Rule: againstRule, Level: schema.LevelError,
			Message: fmt.Sprintf("there is no plan, since the project does not compile at %s: %s%s", ref, place, f.Message),
			Fix:     "A variable that only that revision has is set by RAVI_VAR_name. Otherwise compare with another revision, or with the state.",
		}
	}
	return old.Bundle, findings, nil
}

// againstRule is the rule of a finding about the revision that a plan compares with.
const againstRule = "against"
