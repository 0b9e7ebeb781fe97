package cli

import (
	"context"
	"os"

	"github.com/spf13/cobra"

	"ravi/compiler/plan"
	"ravi/runtime/api"
	"ravi/schema/fault"
)

type applyOptions struct {
	reviewFlags
	execute bool
}

const executeHelp = "go ahead where that deletes a job, hides stored data or may repeat finished work"

func (a *app) applyCommand() *cobra.Command {
	var o applyOptions
	command := &cobra.Command{
		Use:   "apply [DIR | FILE]",
		Short: "Make the state match a project or a saved plan",
		Long: `Make the state match a project, or a FILE that ravi plan --out saved, whole or not at all.
A runner that is up follows at once; ravi serve starts one.` + dirHelp,
		Example: `  ravi apply
  ravi apply --execute
  ravi plan --out next.plan && ravi apply next.plan`,
		Args: takes(0, 1),
		RunE: func(command *cobra.Command, args []string) error {
			return a.apply(command.Context(), projectDir(args), o)
		},
	}
	o.add(command)
	command.Flags().BoolVar(&o.execute, "execute", false, executeHelp)
	return command
}

func (a *app) apply(ctx context.Context, path string, o applyOptions) error {
	client, err := a.connect()
	if err != nil {
		return err
	}
	prepare := a.proposeDir
	if info, err := os.Stat(path); err == nil && !info.IsDir() {
		prepare = proposeSaved
	}
	proposed, commit, err := prepare(ctx, client, path, o.reviewFlags)
	if err != nil {
		return err
	}
	return a.applyAndPrint(ctx, client, proposed, applyTerms{strict: o.strict, execute: o.execute, commit: commit})
}

func (a *app) applyAndPrint(ctx context.Context, client *api.Client, proposed *proposal, terms applyTerms) error {
	progress := a.showProgress("Applying")
	refusal, err := proposed.apply(ctx, client, terms)
	progress.erase()
	if err != nil {
		return err
	}
	return a.printReview(proposed.reviewed, refusal)
}

// proposeDir plans the project in a directory, and names its commit.
func (a *app) proposeDir(ctx context.Context, client *api.Client, dir string, f reviewFlags) (*proposal, string, error) {
	commit := make(chan string, 1)
	go func() { commit <- commitOf(ctx, dir) }()
	var proposed *proposal
	p, err := a.compileProject(dir, f.variables)
	if err == nil {
		defer a.showProgress("Planning").erase()
		proposed, err = propose(ctx, client, p, formatText)
	}
	return proposed, <-commit, err
}

// proposeSaved plans a saved plan again, so that the brake answers to the rows
// and runs that are stored by now.
func proposeSaved(ctx context.Context, client *api.Client, path string, f reviewFlags) (*proposal, string, error) {
	if len(f.variables.vars)+len(f.variables.files) > 0 || f.strict {
		return nil, "", usage("a saved plan is compiled already: give --var, --var-file and --strict to ravi plan")
	}
	saved, err := readSaved(path)
	if err != nil {
		return nil, "", err
	}
	proposed, err := proposeBundle(ctx, client, saved.Bundle)
	if err != nil {
		return nil, "", err
	}
	if err := proposed.checkFresh(saved.StoreID, saved.Revision); err != nil {
		return nil, "", err
	}
	// An unmanaged job that it takes over can come or go with no new revision.
	if now := proposed.Plan.Summary; now != saved.Plan.Summary {
		return nil, "", fault.New(fault.PlanStale, "the plan had %s, and would now have %s", saved.Plan.Summary, now).Try("Plan again.")
	}
	return proposed, saved.Commit, nil
}

func readSaved(path string) (*plan.Saved, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, fault.New(fault.InvalidInput, "reading the saved plan: %v", err)
	}
	defer file.Close()
	return plan.Read(file)
}
