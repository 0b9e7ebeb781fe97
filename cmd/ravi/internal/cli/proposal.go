package cli

import (
	"context"
	"sync"

	"ravi/compiler/plan"
	"ravi/runtime/api"
	"ravi/runtime/engine"
	"ravi/schema"
	"ravi/schema/fault"
)

// proposal is a bundle, and the review of what applying it would do.
type proposal struct {
	*reviewed
	bundle  schema.Bundle
	running api.Running
}

// propose lints a project and, where it compiled, compares it with a store.
func propose(ctx context.Context, client *api.Client, p *project, format string) (*proposal, error) {
	var (
		running api.Running
		err     error
		reading sync.WaitGroup
	)
	if p.isCompiled() {
		reading.Go(func() { running, err = api.Review(ctx, client, p.Manifest) })
	}
	p.lint()
	reading.Wait()
	proposed := &proposal{p.reviewed(format), p.Bundle, running}
	switch {
	case err != nil && refusalOf(p.findings, false) == nil:
		return nil, err
	case err == nil && p.isCompiled():
		proposed.diff()
	}
	return proposed, nil
}

// proposeBundle compares what was compiled earlier with a store.
func proposeBundle(ctx context.Context, client *api.Client, bundle schema.Bundle) (*proposal, error) {
	running, err := api.Review(ctx, client, bundle.Manifest)
	if err != nil {
		return nil, err
	}
	proposed := &proposal{&reviewed{}, bundle, running}
	proposed.Project = bundle.Manifest.Project
	proposed.diff()
	return proposed, nil
}

func (p *proposal) diff() {
	before := p.running.Before
	if p.running.IsSame {
		before = p.bundle
	}
	planned, findings := plan.Diff(plan.Input{
		Before: &before, After: p.bundle, AdHoc: p.running.AdHoc, Impact: p.running.Impact,
		Now: api.WallClock(), Revision: p.running.Revision, Sources: p.Sources,
	})
	p.Plan, p.Findings = planned, append(p.Findings, findings...)
}

// checkFresh refuses to go on from another store or revision than the one that was looked at earlier.
func (p *proposal) checkFresh(storeID string, revision int) error {
	return engine.Application{Bundle: p.bundle, StoreID: storeID, Revision: revision}.CheckFresh(p.running.StoreID, p.running.Revision)
}

// needsRevision reports whether an apply has anything to write. Marks of hand
// edits are cleared even where the files have come to say the same.
func (p *proposal) needsRevision() bool {
	before := p.running.Before.Manifest
	return !p.Plan.Empty() || before != nil && len(before.HandEdits) > 0
}

// applyTerms says what an apply may do, and what it is recorded with.
type applyTerms struct {
	strict, execute bool
	commit          string
	// origin goes before the counts in the revision's summary.
	origin string
}

// apply makes the revision. It returns a refusal where the review is the reason not to.
func (p *proposal) apply(ctx context.Context, client *api.Client, terms applyTerms) (refusal *fault.Error, err error) {
	if refusal := refusalOf(p.Findings, terms.strict); refusal != nil || !p.needsRevision() {
		return refusal, nil
	}
	if reason := p.Plan.BrakeText(); reason != "" && !terms.execute {
		return braked("this plan " + reason), nil
	}
	summary := "hand edits cleared"
	if !p.Plan.Empty() {
		summary = p.Plan.Summary.Done()
	}
	revision, err := api.Apply.Call(ctx, client, engine.Application{
		Bundle: p.bundle, StoreID: p.running.StoreID, Revision: p.running.Revision, Commit: terms.commit, Summary: terms.origin + summary,
	})
	p.Applied = revision.Number
	return nil, err
}
