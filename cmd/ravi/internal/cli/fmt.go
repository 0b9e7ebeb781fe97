package cli

import (
	"path/filepath"

	"github.com/spf13/cobra"

	"ravi/compiler"
	"ravi/compiler/report"
	"ravi/internal/phrase"
	"ravi/schema/fault"
)

func (a *app) fmtCommand() *cobra.Command {
	var check bool
	command := &cobra.Command{
		Use:     "fmt [DIR]",
		Short:   "Put a project's files in the standard layout",
		Long:    "Put a project's files in the standard layout, and list those that changed." + dirHelp,
		Example: "  ravi fmt\n  ravi fmt --check",
		Args:    takes(0, 1),
		RunE:    func(_ *cobra.Command, args []string) error { return a.format(projectDir(args), check) },
	}
	command.Flags().BoolVar(&check, "check", false, "write nothing, and exit 3 when a file would change")
	return command
}

func (a *app) format(dir string, check bool) error {
	files, root, err := openProject(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	untidy, sources, findings := compiler.FormatAll(files)
	if len(findings) > 0 {
		return a.printReview(&reviewed{Review: report.Review{Findings: findings, Sources: sources}, dir: dir},
			fault.New(fault.InvalidConfig, "nothing was formatted"))
	}
	changed := fileList{Files: []string{}}
	for _, file := range untidy {
		changed.Files = append(changed.Files, filepath.Join(dir, file.Name))
	}
	if check && len(untidy) > 0 {
		refusal := fault.New(fault.NeedsExecute, "%s would change", phrase.Count(len(untidy), "file")).Try("Run ravi fmt without --check.")
		return fail(refusal, dryRun[fileList]{true, changed}, changed.write)
	}
	for i, file := range untidy {
		if err := replaceFile(changed.Files[i], file.Content); err != nil {
			return fault.New(fault.InvalidInput, "writing %s: %v", changed.Files[i], err)
		}
	}
	return a.print(changed, changed.write)
}
