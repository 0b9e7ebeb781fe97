package cli

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"ravi/compiler"
	"ravi/compiler/lint"
	"ravi/compiler/source"
	"ravi/schema"
	"ravi/schema/fault"
)

// defaultProjectDir is where a project is looked for when the working directory is none.
const defaultProjectDir = "routines"

// dirHelp ends the help of a command that takes a project.
const dirHelp = "\n\nDIR is the project: by default ., or " + defaultProjectDir + " when . holds no routine file."

// projectDir returns the directory that a command's arguments name, or the default.
func projectDir(args []string) string {
	if len(args) > 0 {
		return args[0]
	}
	if info, err := os.Stat(defaultProjectDir); err == nil && info.IsDir() && !holdsRoutineFile(".") {
		return defaultProjectDir
	}
	return "."
}

func holdsRoutineFile(dir string) bool {
	entries, _ := os.ReadDir(dir) // opening the project reports it
	return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return !entry.IsDir() && compiler.IsRoutineFile(entry.Name()) })
}

func openProject(dir string) (fs.FS, io.Closer, error) {
	files, root, err := compiler.OpenDir(dir)
	if err != nil {
		return nil, nil, fault.New(fault.InvalidConfig, "%v", err).Try("Name a project's directory, or start one with: ravi init")
	}
	return files, root, nil
}

// variableFlags gives a project's variables their values.
type variableFlags struct{ vars, files []string }

func (f *variableFlags) add(command *cobra.Command) {
	command.Flags().StringArrayVar(&f.vars, "var", nil, "set a variable, as `name=value` (RAVI_VAR_name)")
	command.Flags().StringArrayVar(&f.files, "var-file", nil, "set variables from a `file` of name = value lines")
}

// compilerOptions reads the variables for the project in dir.
func (a *app) compilerOptions(dir string, f variableFlags) (compiler.Options, error) {
	options := compiler.Options{Vars: map[string]string{}, LookupEnv: a.lookupEnv}
	for _, assignment := range f.vars {
		name, value, found := strings.Cut(assignment, "=")
		if !found || name == "" {
			return options, usage("--var takes name=value")
		}
		options.Vars[name] = value
	}
	for _, file := range f.files {
		content, err := os.ReadFile(file)
		if err != nil {
			return options, fault.New(fault.InvalidInput, "reading --var-file: %v", err)
		}
		// Findings name their files from the project's directory.
		name, err := relativePath(dir, file)
		if err != nil {
			return options, err
		} else if filepath.IsAbs(file) {
			name = file
		}
		options.VarFiles = append(options.VarFiles, compiler.File{Name: name, Content: content})
	}
	return options, nil
}

// relativePath returns the way from a directory to a target, with slashes.
func relativePath(dir, target string) (string, error) {
	from, fromErr := filepath.Abs(dir)
	to, toErr := filepath.Abs(target)
	way, err := filepath.Rel(from, to)
	return filepath.ToSlash(way), errors.Join(fromErr, toErr, err)
}

// project is a directory of routine files, compiled as far as it goes.
type project struct {
	*compiler.Project
	dir     string
	options compiler.Options
	// findings are the compiler's and, after lint, the lints'.
	findings []source.Finding
}

// compileProject fails only where there is nothing to compile: what is wrong
// inside the project is in its findings.
func (a *app) compileProject(dir string, variables variableFlags) (*project, error) {
	files, root, err := openProject(dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	defer a.showProgress("Compiling").erase()
	return a.compileFiles(files, dir, variables)
}

// compileFiles is compileProject for a directory that is open.
func (a *app) compileFiles(files fs.FS, dir string, variables variableFlags) (*project, error) {
	options, err := a.compilerOptions(dir, variables)
	if err != nil {
		return nil, err
	}
	p := &project{dir: dir, options: options}
	p.Project, p.findings = compiler.Compile(files, options)
	return p, nil
}

// isCompiled reports whether the manifest is the whole project.
func (p *project) isCompiled() bool { return !slices.ContainsFunc(p.findings, isCompileError) }

func isCompileError(f source.Finding) bool {
	return f.Rule == source.CompileRule && f.Level == schema.LevelError
}

// lint adds the lints' findings.
func (p *project) lint() {
	p.findings = append(p.findings, lint.Run(lint.Input{Bundle: p.Bundle, Sources: p.Sources, Broken: p.Broken})...)
}

// refusalOf returns the error that findings amount to, or nil. With strict a warning is enough.
func refusalOf(findings []source.Finding, strict bool) *fault.Error {
	stoppedBy := slices.IndexFunc(findings, func(f source.Finding) bool { return f.Level == schema.LevelError })
	message := "the project has errors"
	switch {
	case slices.ContainsFunc(findings, isCompileError):
		return fault.New(fault.InvalidConfig, "the project does not compile")
	case stoppedBy < 0 && strict && len(findings) > 0:
		stoppedBy, message = 0, "the project has warnings, which --strict does not allow"
	case stoppedBy < 0:
		return nil
	}
	rule, isLint := lint.Find(findings[stoppedBy].Rule)
	if !isLint {
		return fault.New(fault.InvalidConfig, "the project cannot be applied as it is")
	}
	return fault.New(fault.LintFailed, "%s", message).Try("For a rule's reason and an example: ravi explain " + rule.ID)
}
