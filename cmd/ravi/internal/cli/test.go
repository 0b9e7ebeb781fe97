package cli

import (
	"context"
	"io"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/spf13/cobra"

	"ravi/compiler"
	"ravi/compiler/report"
	"ravi/runtime/sim"
	"ravi/schema/fault"
	"ravi/schema/scenario"
)

const formatJUnit = "junit"

type testOptions struct {
	variables   variableFlags
	run, format string
	chaos       bool
}

func (a *app) testCommand() *cobra.Command {
	var o testOptions
	command := &cobra.Command{
		Use:   "test [DIR]",
		Short: "Run a project's tests on a virtual clock",
		Long: `Run the tests in a project's *.test.hcl files on a virtual clock. Mocks answer for the steps, so it needs
no state and no network.` + dirHelp,
		Example: "  ravi test\n  ravi test --chaos\n  ravi test --format junit",
		Args:    takes(0, 1),
		RunE: func(command *cobra.Command, args []string) error {
			return a.test(command.Context(), projectDir(args), o)
		},
	}
	o.variables.add(command)
	a.addFormat(command, &o.format, "text, json or junit", formatText, formatJSON, formatJUnit)
	command.Flags().StringVar(&o.run, "run", "", "run only the tests whose name matches this `regexp`")
	command.Flags().BoolVar(&o.chaos, "chaos", false, "run each test again with events doubled, lost and swapped, and with crashes")
	return command
}

func (a *app) test(ctx context.Context, dir string, o testOptions) error {
	wanted, err := regexp.Compile(o.run)
	if err != nil {
		return usage("--run: %v", err)
	}
	tests, err := a.compileTests(dir, o)
	if err != nil {
		return err
	}
	count := len(tests)
	tests = slices.DeleteFunc(tests, func(t scenario.Test) bool { return !wanted.MatchString(t.Name) })
	if len(tests) == 0 && o.run != "" {
		return fault.New(fault.InvalidInput, "none of the %d tests has a name that matches %q", count, o.run)
	}
	executable, err := os.Executable()
	if err != nil {
		return err
	}
	progress := a.showProgress("Testing")
	tell := func(done, total int) { progress.say("Played %d of %d histories", done, total) }
	played, err := sim.Run(ctx, tests, sim.Options{Chaos: o.chaos, Executable: executable, Environ: a.Environ, Progress: tell})
	progress.erase()
	if err != nil {
		return err
	}
	return a.printTests(placedIn(dir, played), o.format)
}

func (a *app) compileTests(dir string, o testOptions) ([]scenario.Test, error) {
	options, err := a.compilerOptions(dir, o.variables)
	if err != nil {
		return nil, err
	}
	files, root, err := openProject(dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	suite, findings := compiler.CompileTests(files, options)
	if len(findings) > 0 {
		refusal := fault.New(fault.InvalidConfig, "the project or its tests do not compile")
		if o.format == formatJUnit && !a.json {
			return nil, fail(refusal, nil, func(w io.Writer) { _ = writeJUnit(w, placedIn(dir, asFailedTests(findings))) }) // w keeps its own error
		}
		review := &reviewed{Review: report.Review{Findings: findings, Sources: suite.Sources}, format: formatText, dir: dir}
		return nil, a.printReview(review, refusal)
	}
	return suite.Tests, nil
}

// placedIn names each file from the working directory, where the reader is.
func placedIn(dir string, played sim.Report) sim.Report {
	for i := range played.Tests {
		test := &played.Tests[i]
		test.File = path.Join(filepath.ToSlash(dir), test.File)
		for j := range test.Failures {
			test.Failures[j].File = test.File
		}
	}
	return played
}

func (a *app) printTests(played sim.Report, format string) error {
	write := func(w io.Writer) { writeTests(w, played) }
	if format == formatJUnit {
		write = func(w io.Writer) { _ = writeJUnit(w, played) } // w keeps its own error
	}
	if played.Failed > 0 {
		return fail(fault.New(fault.TestFailed, "%d of %d tests failed", played.Failed, len(played.Tests)), played, write)
	}
	return a.print(played, write)
}
