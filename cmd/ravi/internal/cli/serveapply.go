package cli

import (
	"context"
	"fmt"
	"log/slog"
	"runtime/debug"

	"github.com/spf13/cobra"

	"ravi/cmd/ravi/internal/watch"
	"ravi/runtime/api"
	"ravi/schema/fault"
)

// servedProject is the project that a runner applies by itself.
type servedProject struct {
	applyOptions
	dir   string
	watch bool

	app *app
	log *slog.Logger
	// read is what the last compilation looked at.
	read *watch.Files
}

func (s *servedProject) add(command *cobra.Command) {
	s.reviewFlags.add(command)
	flags := command.Flags()
	flags.StringVar(&s.dir, "apply", "", "first apply the project in this `directory`")
	flags.BoolVar(&s.watch, "watch", false, "with --apply, apply again when a file changes, keeping the last good revision")
	flags.BoolVar(&s.execute, "execute", false, executeHelp)
}

func (s *servedProject) check(command *cobra.Command) error {
	for _, name := range []string{"watch", "execute", "strict", "var", "var-file"} {
		if s.dir == "" && command.Flags().Changed(name) {
			return usage("--%s is for the project that --apply names", name)
		}
	}
	return notEmpty(command, "apply")
}

// prepare applies the project before any work starts. One that is refused stops
// the runner, unless it is watched and so can still be put right.
func (s *servedProject) prepare(ctx context.Context, service *api.Service) error {
	if s.dir == "" {
		return nil
	}
	proposed, refusal, err := s.apply(ctx, service)
	switch {
	case err != nil:
		return err
	case refusal != nil && !s.watch:
		return s.app.printReview(proposed.reviewed, refusal)
	}
	s.report(proposed, refusal)
	return nil
}

// follow applies each change of a watched project, until ctx ends.
func (s *servedProject) follow(ctx context.Context, service *api.Service) {
	for s.watch && s.read.AwaitChange(ctx) {
		proposed, refusal, err := s.apply(ctx, service)
		if err == nil {
			s.report(proposed, refusal)
		} else if ctx.Err() == nil {
			s.log.Error(keptRevision, "error", err)
		}
	}
}

const keptRevision = "not applied; the last good revision keeps running"

func (s *servedProject) apply(ctx context.Context, service *api.Service) (*proposal, *fault.Error, error) {
	proposed, client, err := s.plan(ctx, service)
	if err != nil {
		return nil, nil, err
	}
	refusal, err := proposed.apply(ctx, client, applyTerms{strict: s.strict, execute: s.execute, commit: commitOf(ctx, s.dir)})
	return proposed, refusal, err
}

// plan writes nothing, so a panic in it is only an error: a saved file that
// trips a bug in the compiler must not end the runner.
func (s *servedProject) plan(ctx context.Context, service *api.Service) (proposed *proposal, client *api.Client, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("this is a bug in ravi: %v\n\n%s", cause, debug.Stack())
		}
	}()
	s.read = new(watch.Files)
	for _, path := range append([]string{s.dir}, s.variables.files...) {
		s.read.Add(path)
	}
	files, root, err := openProject(s.dir)
	if err != nil {
		return nil, nil, err
	}
	defer root.Close()
	p, err := s.app.compileFiles(s.read.Record(s.dir, files), s.dir, s.variables)
	if err != nil {
		return nil, nil, err
	}
	client = api.Within(service, api.Owner(s.app.person()))
	proposed, err = propose(ctx, client, p, formatText)
	return proposed, client, err
}

// report logs an apply, with its review where a person should read that.
func (s *servedProject) report(p *proposal, refusal *fault.Error) {
	if refusal != nil || len(p.Findings) > 0 || len(p.Plan.Notes) > 0 {
		p.PathPrefix = s.app.pathPrefix(p.reviewed)
		_ = p.Text(s.app.Stderr, s.app.isFancy(s.app.Stderr)) // a log that fails has nowhere to say so
	}
	switch {
	case refusal != nil:
		s.log.Error(keptRevision, "error", refusal.Message)
	case p.Applied > 0:
		s.log.Info("applied", "project", p.Project, "revision", p.Applied, "changes", p.Plan.Summary.Done())
	default:
		s.log.Info("no changes", "project", p.Project, "revision", p.Plan.Revision)
	}
}
