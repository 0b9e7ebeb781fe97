// Command ravi plans, applies and runs routines that are written as code.
package main

import (
	"context"
	"os"

	"ravi/cmd/ravi/internal/cli"
)

func main() {
	os.Exit(cli.Main(context.Background(), cli.Process{
		Args: os.Args[1:], Environ: os.Environ(), Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr,
	}))
}
