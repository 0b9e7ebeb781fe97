// Withpostgres runs a command with one throw-away PostgreSQL for all its tests.
// Where none is installed it says so and runs the command without, except in CI.
package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"syscall"

	"ravi/runtime/store/storetest"
)

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "withpostgres:", err)
		os.Exit(1)
	}
}

func run(args []string) (err error) {
	if len(args) == 0 {
		return errors.New("give it a command to run")
	}
	// An interrupt ends the command, and then the server's data is removed.
	signal.Notify(make(chan os.Signal, 1), os.Interrupt, syscall.SIGTERM)
	command := exec.Command(args[0], args[1:]...)
	command.Stdin, command.Stdout, command.Stderr = os.Stdin, os.Stdout, os.Stderr
	switch server, failure := storetest.StartServer(); {
	case errors.Is(failure, storetest.ErrNotInstalled) && os.Getenv("CI") == "":
		fmt.Fprintln(os.Stderr, "PostgreSQL is not installed, so its tests are skipped.")
	case failure != nil:
		return failure
	default:
		defer func() { err = errors.Join(err, server.Close()) }()
		command.Env = append(os.Environ(), storetest.ServerVariable+"="+server.URL)
	}
	return command.Run()
}
