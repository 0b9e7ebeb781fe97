package cli

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"ravi/compiler/gitfs"
	"ravi/compiler/plan"
	"ravi/schema/fault"
)

type planOptions struct {
	reviewFlags
	check        bool
	out, against string
	replay       string
}

func (a *app) planCommand() *cobra.Command {
	var o planOptions
	command := &cobra.Command{
		Use:     "plan [DIR]",
		Short:   "Show what an apply would change, and what that means",
		Long:    "Validate a project, then show what an apply would change, and what that means. The state is only read." + dirHelp,
		Example: "  ravi plan\n  ravi plan --out next.plan\n  ravi plan --replay 7d\n  ravi plan --against HEAD --format markdown",
		Args:    takes(0, 1),
		RunE: func(command *cobra.Command, args []string) error {
			if err := errors.Join(exclusive(command, "against", "out"), notEmpty(command, "against", "out", "replay")); err != nil {
				return err
			}
			return a.plan(command.Context(), projectDir(args), o)
		},
	}
	o.add(command)
	a.addReviewFormat(command, &o.format)
	flags := command.Flags()
	flags.BoolVar(&o.check, "check", false, "exit 3 when there is a difference")
	flags.StringVar(&o.out, "out", "", "save the plan to this `file`, for ravi apply")
	flags.StringVar(&o.against, "against", "", "compare with this git `revision`, and not with the state")
	flags.StringVar(&o.replay, "replay", "", "show what the change would have done to the stored events of this `period`")
	return command
}

func (a *app) plan(ctx context.Context, dir string, o planOptions) error {
	period, err := replayPeriod(o.replay)
	if err != nil {
		return err
	}
	p, err := a.compileProject(dir, o.variables)
	if err != nil {
		return err
	}
	proposed, err := a.compare(ctx, p, o)
	if err != nil {
		return err
	}
	refusal := refusalOf(proposed.Findings, o.strict)
	if refusal == nil && o.out != "" {
		if err := proposed.save(o.out, commitOf(ctx, dir)); err != nil {
			return fault.New(fault.InvalidInput, "saving the plan: %v", err)
		}
		defer fmt.Fprintf(a.Stderr, "Saved. To apply exactly this: ravi apply %s\n", printableLine(o.out))
	}
	// After the saving, so that no event's content is in the file.
	if err := a.replay(proposed, period); err != nil {
		return err
	}
	if refusal == nil && o.check && !proposed.Plan.Empty() {
		refusal = fault.New(fault.NeedsExecute, "there is a difference: %s", proposed.Plan.Summary).Try("Apply the project, or change its files to match.")
	}
	return a.printReview(proposed.reviewed, refusal)
}

func (a *app) compare(ctx context.Context, p *project, o planOptions) (*proposal, error) {
	defer a.showProgress("Planning").erase()
	if o.against != "" {
		return proposeAgainst(ctx, p, o.against, o.format)
	}
	client, err := a.connect()
	if err != nil {
		return nil, err
	}
	return propose(ctx, client, p, o.format)
}

// save writes the plan to a file that only its owner can read.
func (p *proposal) save(path, commit string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	saved := plan.Saved{StoreID: p.running.StoreID, Revision: p.running.Revision, Commit: commit, Bundle: p.bundle, Plan: p.Plan}
	return errors.Join(saved.Write(file), file.Close())
}

// dirtySuffix follows a commit whose files were changed since.
const dirtySuffix = "-dirty"

// commitOf names the commit that a project's files come from: nothing outside a repository.
func commitOf(ctx context.Context, dir string) string {
	commit, err := gitfs.Describe(ctx, dir)
	switch {
	case err != nil || commit.Hash == "":
		return ""
	case commit.Dirty:
		return commit.Hash + dirtySuffix
	}
	return commit.Hash
}
