// Package cli is the command line: flags in, one API call, result out.
package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/user"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"ravi/runtime/action"
	"ravi/runtime/api"
	"ravi/runtime/store"
	"ravi/schema/fault"
)

// Process is what a run of the program gets from outside.
type Process struct {
	Args, Environ  []string
	Stdin          io.Reader
	Stdout, Stderr io.Writer
}

// app is one run of the program.
type app struct {
	Process
	// The flags that every command takes.
	state, server string
	json          bool

	// command is the one being run.
	command *cobra.Command
	client  *api.Client
}

// Main runs the program and returns its exit code.
func Main(ctx context.Context, p Process) int {
	a := &app{Process: p}
	switch {
	case len(p.Args) > 0 && p.Args[0] == action.SupervisorCommand:
		return a.exit(action.Supervise(p.Args[1:]))
	case os.Getpid() == 1:
		code, err := action.RunAsInit()
		return cmp.Or(a.exit(err), code)
	}
	err := a.executeProfiled(ctx)
	if a.client != nil {
		err = errors.Join(err, a.client.Close())
	}
	return a.exit(err)
}

func (a *app) lookupEnv(name string) (string, bool) {
	for _, entry := range slices.Backward(a.Environ) {
		if value, found := strings.CutPrefix(entry, name+"="); found {
			return value, true
		}
	}
	return "", false
}

func (a *app) env(name string) string {
	value, _ := a.lookupEnv(name)
	return value
}

// stateLocation returns where the store is.
func (a *app) stateLocation() (string, error) {
	if state := cmp.Or(a.state, a.env("RAVI_STATE")); state != "" {
		switch {
		case store.IsPostgres(state):
			return state, nil
		case strings.Contains(state, "://") || strings.Contains(state, "password=") || strings.HasPrefix(state, "postgres:") || strings.HasPrefix(state, "postgresql:"):
			// It is not repeated, nor made the name of a directory: it may hold a password.
			return "", fault.New(fault.Usage, "--state must be a directory or a postgres:// URL")
		}
		return filepath.Abs(state)
	}
	return a.defaultState()
}

func (a *app) defaultState() (string, error) {
	if dir := a.env("XDG_STATE_HOME"); filepath.IsAbs(dir) {
		return filepath.Join(dir, "ravi"), nil
	}
	if home := a.env("HOME"); home != "" {
		return filepath.Join(home, ".local", "state", "ravi"), nil
	}
	return "", fault.New(fault.Usage, "there is no home directory to keep the state in").Try("Set --state or RAVI_STATE.")
}

// connect returns the client of the store that the flags and the environment name.
func (a *app) connect() (client *api.Client, err error) {
	if a.client != nil {
		return a.client, nil
	}
	target := api.Target{Server: a.server, Token: a.env("RAVI_TOKEN"), AllowHTTP: a.env("RAVI_ALLOW_HTTP") == "1", Person: a.person()}
	if a.server == "" && a.state == "" {
		target.Server = a.env("RAVI_SERVER")
	}
	if target.Server == "" {
		if target.State, err = a.stateLocation(); err != nil {
			return nil, err
		}
	}
	a.client, err = api.Connect(target)
	return a.client, err
}

// call does one operation.
func call[In, Out any](a *app, op api.Op[In, Out], in In) (out Out, err error) {
	client, err := a.connect()
	if err != nil {
		return out, err
	}
	return op.Call(a.command.Context(), client, in)
}

// person returns the name that writes are recorded under.
func (a *app) person() string {
	if name := cmp.Or(a.env("RAVI_USER"), a.env("USER")); name != "" {
		return name
	}
	if current, err := user.Current(); err == nil {
		return current.Username
	}
	return fmt.Sprintf("uid %d", os.Getuid())
}

// isFancy reports whether a stream may have colour and progress bars.
func (a *app) isFancy(stream io.Writer) bool {
	file, isFile := stream.(*os.File)
	return isFile && term.IsTerminal(int(file.Fd())) && a.env("NO_COLOR") == "" && a.env("TERM") != "dumb"
}
