package cli

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"ravi/runtime/api"
	"ravi/runtime/store"
)

func (a *app) tokensCommand() *cobra.Command {
	return a.group(&cobra.Command{
		Use:   "tokens",
		Short: "Make and revoke the tokens that reach the runner over the network",
		Example: `  ravi tokens add dashboard --role read
  ravi tokens list`,
	}, a.tokensAddCommand(), a.tokensListCommand(), a.tokensRemoveCommand())
}

func (a *app) tokensAddCommand() *cobra.Command {
	var role string
	command := &cobra.Command{
		Use:   "add NAME",
		Short: "Make a token, and show it this once",
		Long: `Make a token, and show it this once. NAME is who it acts as, in records and in approvals.

Each role includes those before it:
  read     see jobs, runs, logs, rows and metrics
  plan     compare a project with what runs
  operate  pause, run, retry, resolve and cancel; emit events; write rows
  apply    change what runs, and so run any code as the runner's user`,
		Example: "  ravi tokens add ci --role apply",
		Args:    takes(1, 1),
		RunE: func(_ *cobra.Command, args []string) error {
			token, err := call(a, api.AddToken, api.TokenRequest{Name: args[0], Role: role})
			if err != nil {
				return err
			}
			return a.print(token, func(w io.Writer) {
				fmt.Fprintf(a.Stderr, "This is the token of %s, with the role %s. It is not shown again.\n", printableLine(token.Name), token.Role)
				fmt.Fprintln(w, token.Text)
			})
		},
	}
	command.Flags().StringVar(&role, "role", api.RoleRead.String(), "its `role`: read, plan, operate or apply")
	return command
}

func (a *app) tokensListCommand() *cobra.Command {
	var flags listFlags
	command := &cobra.Command{
		Use:     "list",
		Short:   "List the tokens",
		Example: "  ravi tokens list",
		Args:    takes(0, 0),
		RunE: func(*cobra.Command, []string) error {
			tokens, err := call(a, api.Tokens, flags.Page)
			if err != nil {
				return err
			}
			return printList(a, flags, tokens, []column[*store.Token]{
				{"name", func(t *store.Token) string { return t.Name }},
				{"role", func(t *store.Token) string { return t.Role }},
				{"added", func(t *store.Token) string { return clock(t.AddedAt) }},
				{"by", func(t *store.Token) string { return t.AddedBy }},
			}...)
		},
	}
	flags.add(command, 0)
	return command
}

func (a *app) tokensRemoveCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "rm NAME",
		Short:   "Revoke a token, at once",
		Example: "  ravi tokens rm ci",
		Args:    takes(1, 1),
		RunE: func(_ *cobra.Command, args []string) error {
			token, err := call(a, api.RemoveToken, api.TokenName{Name: args[0]})
			if err != nil {
				return err
			}
			return a.print(token, func(w io.Writer) { fmt.Fprintf(w, "Revoked the token of %s.\n", printableLine(token.Name)) })
		},
	}
}
