package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"ravi/runtime/action"
	"ravi/runtime/api"
	"ravi/schema/fault"
)

// forwardsVariable counts how often a command has been handed on. Comparing
// paths would not see through a copy of this program or a wrapper script.
const (
	forwardsVariable = "RAVI_FORWARDS"
	mostForwards     = 8
)

// forwardForeign becomes the Ravi daemon's own command line where the command is
// not ours. It returns nil for one that is.
func (a *app) forwardForeign(ctx context.Context) error {
	// A scratch copy takes the flags, so that the real parse starts afresh.
	scout := &app{Process: a.Process}
	command, words := scout.skim()
	command.SetContext(ctx)
	scout.command = command
	refusal, err := scout.whyForeign(words)
	if scout.client != nil {
		err = cmp.Or(err, scout.client.Close())
	}
	if refusal == nil && err == nil {
		return nil
	}
	a.command, a.json = command, slices.Contains(a.Args, "--json")
	if err != nil {
		return err
	}
	if a.env(action.UpstreamVariable) == "" {
		return refusal.Try(fmt.Sprintf("If the Ravi daemon has it, set %s to the path of the daemon's own ravi.", action.UpstreamVariable))
	}
	return a.forward()
}

// skim finds the command and its arguments, passing over flags that it does not know.
func (a *app) skim() (*cobra.Command, []string) {
	root := a.root()
	command, rest, _ := root.Find(a.Args) // the root takes any argument
	command.InitDefaultHelpFlag()
	command.FParseErrWhitelist.UnknownFlags = true
	_ = command.ParseFlags(rest) // the real parse reports it, if the command is ours
	return command, command.Flags().Args()
}

// whyForeign returns what to say of a command that is not ours, or nil.
func (a *app) whyForeign(words []string) (*fault.Error, error) {
	path := strings.Fields(a.command.CommandPath())
	switch {
	case len(words) == 0 || strings.HasPrefix(words[0], cobra.ShellCompRequestCmd):
		return nil, nil
	case len(path) == 1:
		return unknownCommand(a.command, words[0]), nil
	case path[1] != "bases" || a.command.Name() == "list":
		return nil, nil
	case !a.command.HasSubCommands():
		return a.whyNotHeld(words[0])
	}
	// Of a bases command that we lack, any word may be the base.
	for _, word := range words[1:] {
		if refusal, err := a.whyNotHeld(word); refusal == nil {
			return nil, err
		}
	}
	return unknownCommand(a.command, words[0]), nil
}

func (a *app) whyNotHeld(base string) (*fault.Error, error) {
	_, err := call(a, api.HoldsBase, api.BaseName{Base: base})
	if err == nil {
		return nil, nil
	}
	if missing := fault.Of(err); missing.Code == fault.BaseNotFound {
		return usage("%s", missing.Message).Suggest(missing.Suggestions), nil
	}
	return nil, err
}

// forward replaces this process, so that input, signals and the exit code need no relay.
func (a *app) forward() error {
	upstream := a.env(action.UpstreamVariable)
	forwards, _ := strconv.Atoi(a.env(forwardsVariable)) // unset is none
	if forwards >= mostForwards {
		return usage("%s (%s) leads back to this ravi", action.UpstreamVariable, upstream).Try("Set it to the path of the Ravi daemon's own ravi.")
	}
	environ := slices.DeleteFunc(slices.Clone(a.Environ), func(variable string) bool {
		return slices.ContainsFunc([]string{"RAVI_TOKEN=", "RAVI_SERVER=", "RAVI_SECRET_", forwardsVariable + "="}, func(ours string) bool {
			return strings.HasPrefix(variable, ours)
		})
	})
	path, err := exec.LookPath(upstream)
	if err == nil {
		environ = append(environ, forwardsVariable+"="+strconv.Itoa(forwards+1))
		err = os.NewSyscallError("exec", syscall.Exec(path, append([]string{path}, a.Args...), environ))
	}
	return fault.New(fault.InvalidConfig, "%s cannot be run: %v", action.UpstreamVariable, err)
}
