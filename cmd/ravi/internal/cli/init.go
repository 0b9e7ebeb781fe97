package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
	"mvdan.cc/sh/v3/syntax"

	"ravi/cmd/ravi/internal/starter"
	"ravi/compiler"
	"ravi/compiler/gitfs"
	"ravi/schema/fault"
)

func (a *app) initCommand() *cobra.Command {
	var github bool
	command := &cobra.Command{
		Use:     "init [DIR]",
		Short:   "Write a small project to start from",
		Long:    "Write a small project to start from, with a test, in DIR or ./routines. It overwrites nothing.",
		Example: "  ravi init\n  ravi init --github",
		Args:    takes(0, 1),
		RunE: func(command *cobra.Command, args []string) error {
			dir := projectDir(args)
			if len(args) == 0 && !holdsRoutineFile(dir) {
				dir = defaultProjectDir
			}
			return a.initProject(command.Context(), dir, github)
		},
	}
	command.Flags().BoolVar(&github, "github", false, "add a workflow that plans each pull request and applies each merge")
	return command
}

// started is what init did.
type started struct {
	fileList
	Next []string `json:"next"`
}

func (s started) write(w io.Writer) {
	for _, file := range s.Files {
		fmt.Fprintln(w, "Wrote", printableLine(file))
	}
	fmt.Fprintln(w, "\nNext:")
	for _, step := range s.Next {
		fmt.Fprintln(w, " ", printableLine(step))
	}
}

func (a *app) initProject(ctx context.Context, dir string, github bool) (err error) {
	var (
		files  []starter.File
		result started
	)
	// A directory that cannot be listed is found out when it is written to.
	if existing, _, _ := compiler.SourceFiles(os.DirFS(dir)); len(existing) == 0 {
		if files, err = starterProject(dir); err != nil {
			return err
		}
		result.Next = firstSteps(dir)
	} else if !github {
		return fault.New(fault.Conflict, "nothing was written: there is already %s", filepath.Join(dir, existing[0])).
			Try("Name a new directory, or add only the workflow with --github.")
	}
	if github {
		workflow, err := starterWorkflow(ctx, dir)
		if err != nil {
			return fault.New(fault.InvalidInput, "%v", err)
		}
		files = append(files, workflow)
		result.Next = append(result.Next, "# Set INSTALL_RAVI in "+workflow.Path+", and add the secrets RAVI_SERVER and RAVI_TOKEN on GitHub.")
	}
	if result.Files, err = createAll(files); err != nil {
		return err
	}
	return a.print(result, result.write)
}

func firstSteps(dir string) []string {
	word, err := syntax.Quote(dir, syntax.LangBash)
	if err != nil {
		word = "DIR"
	}
	return []string{
		"ravi plan " + word + "  # see what it would do",
		"ravi serve --apply " + word + " --watch  # run it, and each edit that you save",
		"ravi status  # from another terminal",
	}
}

func starterProject(dir string) ([]starter.File, error) {
	folder, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	if filepath.Base(folder) == defaultProjectDir {
		folder = filepath.Dir(folder)
	}
	files, err := starter.Project(filepath.Base(folder))
	for i := range files {
		files[i].Path = filepath.Join(dir, files[i].Path)
	}
	return files, err
}

// starterWorkflow puts the workflow at the top of the repository that holds
// dir. With none yet, that is taken to be the working directory, or else dir.
func starterWorkflow(ctx context.Context, dir string) (starter.File, error) {
	top := dir
	if way, err := relativePath(".", dir); err == nil && filepath.IsLocal(way) {
		top = "."
	}
	existing := filepath.Clean(dir)
	for !exists(existing) && existing != filepath.Dir(existing) {
		existing = filepath.Dir(existing)
	}
	if prefix, err := gitfs.Prefix(ctx, existing); err == nil {
		depth := len(strings.FieldsFunc(prefix, func(r rune) bool { return r == '/' }))
		top = filepath.Join(existing, strings.Repeat("../", depth))
	}
	way, wayErr := relativePath(top, dir)
	content, err := starter.Workflow(way)
	return starter.File{Path: filepath.Join(top, starter.WorkflowPath), Content: content, Mode: 0o644}, cmp.Or(wayErr, err)
}
