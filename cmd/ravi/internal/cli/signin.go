package cli

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"ravi/runtime/api"
)

func (a *app) signInCommand() *cobra.Command {
	return &cobra.Command{
		Use: "signin", Short: "Print a link that signs a browser in to the web page, once",
		Long: "Print a link that signs a browser in to the web page, once. It needs a runner that is up.", Example: "  ravi signin", Args: takes(0, 0),
		RunE: func(*cobra.Command, []string) error {
			link, err := call(a, api.SignIn, api.None{})
			if err != nil {
				return err
			}
			return a.print(link, func(w io.Writer) { fmt.Fprintln(w, link.URL) })
		},
	}
}
