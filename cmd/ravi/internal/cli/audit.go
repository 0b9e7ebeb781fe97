package cli

import (
	"github.com/spf13/cobra"

	"ravi/runtime/api"
	"ravi/runtime/store"
	"ravi/schema"
)

func (a *app) auditCommand() *cobra.Command {
	var flags listFlags
	var since schema.Duration
	command := &cobra.Command{
		Use:     "audit",
		Short:   "List who paused, ran, retried, emitted or made a token, newest first",
		Long:    "List who did what, newest first. Applies are in ravi revisions, and writes to rows in ravi bases rows history.",
		Example: "  ravi audit --since 7d",
		Args:    takes(0, 0),
		RunE: func(*cobra.Command, []string) error {
			request := api.AuditRequest{Page: flags.Page}
			if since > 0 {
				request.Since = api.WallClock().Add(-since.Std())
			}
			acts, err := call(a, api.Audit, request)
			if err != nil {
				return err
			}
			return printList(a, flags, acts, []column[*store.Act]{
				{"at", func(act *store.Act) string { return clock(act.At) }},
				{"by", func(act *store.Act) string { return act.By }},
				{"role", func(act *store.Act) string { return act.Role }},
				{"op", func(act *store.Act) string { return act.Op }},
				{"target", func(act *store.Act) string { return act.Target }},
				{"detail", func(act *store.Act) string { return act.Detail }},
			}...)
		},
	}
	flags.add(command, listLimit)
	command.Flags().Var(durationFlag{&since}, "since", "list only this far back, such as 7d")
	return command
}
