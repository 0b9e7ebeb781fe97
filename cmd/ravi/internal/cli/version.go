package cli

import (
	"cmp"
	"fmt"
	"io"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"
)

// build says which ravi this is.
type build struct {
	Version string `json:"version"`
	Commit  string `json:"commit,omitempty"`
	Go      string `json:"go"`
	OS      string `json:"os"`
	Arch    string `json:"arch"`
}

func thisBuild() build {
	b := build{Version: "(devel)", Go: runtime.Version(), OS: runtime.GOOS, Arch: runtime.GOARCH}
	if info, found := debug.ReadBuildInfo(); found {
		b.Version = cmp.Or(info.Main.Version, b.Version)
		for _, setting := range info.Settings {
			if setting.Key == "vcs.revision" {
				b.Commit = setting.Value
			}
		}
	}
	return b
}

func (a *app) versionCommand() *cobra.Command {
	return &cobra.Command{
		Use: "version", Short: "Print which ravi this is",
		Long:    "Print which ravi this is: a release's tag, a version that ends in its commit, or (devel) if built outside git.",
		Example: "  ravi version\n  ravi --version", Args: takes(0, 0),
		RunE: func(*cobra.Command, []string) error { return a.printVersion() },
	}
}

// addVersionFlag is in place of cobra's own, which knows nothing of --json.
func (a *app) addVersionFlag(root *cobra.Command) {
	wanted, otherwise := root.Flags().Bool("version", false, "the same as ravi version"), root.RunE
	root.RunE = func(command *cobra.Command, args []string) error {
		if *wanted && len(args) == 0 {
			a.command, _, _ = root.Find([]string{"version"}) // so that its JSON is that command's
			return a.printVersion()
		}
		return otherwise(command, args)
	}
}

func (a *app) printVersion() error {
	b := thisBuild()
	return a.print(b, func(w io.Writer) { fmt.Fprintf(w, "ravi %s %s %s/%s\n", b.Version, b.Go, b.OS, b.Arch) })
}
