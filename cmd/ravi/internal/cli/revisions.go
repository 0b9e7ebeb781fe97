package cli

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"ravi/runtime/api"
	"ravi/runtime/store"
)

func (a *app) revisionsCommand() *cobra.Command {
	var (
		project string
		list    listFlags
	)
	command := &cobra.Command{
		Use:     "revisions",
		Short:   "List each apply, newest first",
		Example: "  ravi revisions",
		Args:    takes(0, 0),
		RunE: func(*cobra.Command, []string) error {
			revisions, err := call(a, api.Revisions, api.RevisionsRequest{Project: project, Page: list.Page})
			if err != nil {
				return err
			}
			type field = column[*store.Revision]
			return printList(a, list, revisions,
				field{"project", func(r *store.Revision) string { return r.Project }},
				field{"revision", func(r *store.Revision) string { return strconv.Itoa(r.Number) }},
				field{"at", func(r *store.Revision) string { return clock(r.At) }},
				field{"author", func(r *store.Revision) string { return r.Author }},
				field{"commit", func(r *store.Revision) string { return shortCommit(r.Commit) }},
				field{"summary", func(r *store.Revision) string { return r.Summary }},
			)
		},
	}
	command.Flags().StringVar(&project, "project", "", "only the project of this `name`")
	list.add(command, listLimit)
	return command
}

func shortCommit(commit string) string {
	const shown = 10
	hash := strings.TrimSuffix(commit, dirtySuffix)
	return hash[:min(len(hash), shown)] + commit[len(hash):]
}

func (a *app) rollbackCommand() *cobra.Command {
	var (
		request api.RevisionRequest
		execute bool
	)
	command := &cobra.Command{
		Use:   "rollback [N]",
		Short: "Apply an earlier revision again",
		Long: `Apply revision N again, or else the one before the current. ravi revisions lists them.
Your files stay as they are, so the next apply undoes this.`,
		Example: `  ravi rollback --execute
  ravi rollback 1 --execute`,
		Args: takes(0, 1),
		RunE: func(command *cobra.Command, args []string) (err error) {
			if len(args) > 0 {
				if request.Number, err = strconv.Atoi(args[0]); err != nil || request.Number < 1 {
					return usage("%q is not the number of a revision", args[0]).Try("List them with: ravi revisions")
				}
			}
			return a.rollback(command.Context(), request, execute)
		},
	}
	command.Flags().StringVar(&request.Project, "project", "", "the project's `name`, where the store holds several")
	command.Flags().BoolVar(&execute, "execute", false, "do it; without this, only show the plan and exit 3")
	return command
}

func (a *app) rollback(ctx context.Context, request api.RevisionRequest, execute bool) error {
	client, err := a.connect()
	if err != nil {
		return err
	}
	earlier, err := api.RevisionBundle.Call(ctx, client, request)
	if err != nil {
		return err
	}
	proposed, err := proposeBundle(ctx, client, earlier.Bundle)
	if err != nil {
		return err
	}
	// The moves that lead back hold for one revision only.
	if err := proposed.checkFresh("", earlier.Current); err != nil {
		return err
	}
	// Nobody has seen this plan yet, so it waits whatever it does.
	if !execute && proposed.needsRevision() && refusalOf(proposed.Findings, false) == nil {
		return a.printReview(proposed.reviewed, braked(fmt.Sprint("this is the way back to revision ", earlier.Number)))
	}
	return a.applyAndPrint(ctx, client, proposed, applyTerms{
		execute: execute, commit: earlier.Commit, origin: fmt.Sprintf("rollback to %d: ", earlier.Number),
	})
}
