package cli

import (
	"cmp"
	"fmt"
	"io"
	"os/exec"
	"os/user"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"ravi/cmd/ravi/internal/starter"
	"ravi/compiler"
	"ravi/compiler/daemonjob"
	"ravi/compiler/importer"
	"ravi/runtime/api"
	"ravi/schema"
	"ravi/schema/fault"
	"ravi/schema/schedule"
)

type importOptions struct {
	out, project, zone string
	shadow, system     bool
	variables          variableFlags
}

// imported is what import did.
type imported struct {
	Dir     string            `json:"dir"`
	Files   []string          `json:"files"`
	Items   []*importer.Entry `json:"items"`
	Total   int               `json:"total"`
	Skipped int               `json:"skipped"`
	Lowered []string          `json:"lowered,omitempty"`
}

func (a *app) importCommand() *cobra.Command {
	var o importOptions
	command := &cobra.Command{
		Use: "import [FILE...] --out DIR", Short: "Write routine files for a crontab, the Ravi daemon's jobs or unmanaged jobs",
		Long: "Write routine files for jobs that live elsewhere. Each FILE is what the Ravi daemon's triggers list --json or\n" +
			"cron list --json prints, or a crontab; - is stdin. With no FILE it takes this state's unmanaged jobs.\nIt overwrites nothing.",
		Example: `  ravi import --out imported
  ravi import crontab.txt --out from-cron --tz Europe/Lisbon`, Args: takes(0, -1),
		RunE: func(_ *cobra.Command, args []string) error { return a.importJobs(args, o) },
	}
	flags := command.Flags()
	flags.StringVar(&o.out, "out", "", "the `directory` to write to: a new one, or a project")
	flags.StringVar(&o.project, "project", "", "the `name` of a new project (default the directory's)")
	flags.StringVar(&o.zone, "tz", "", "the time `zone` of a schedule that names none (default this machine's)")
	flags.BoolVar(&o.shadow, "shadow", false, "write routines that only record what they would do")
	flags.BoolVar(&o.system, "system", false, "the crontab has a user column, as /etc/crontab does")
	o.variables.add(command)
	return command
}

func (a *app) importJobs(paths []string, o importOptions) error {
	options, err := a.importTarget(o)
	if err != nil {
		return err
	}
	entries, err := a.importSources(paths, o)
	if err != nil {
		return err
	}
	progress := a.showProgress(fmt.Sprintf("Writing %d jobs", len(entries)))
	output := importer.Write(entries, options)
	progress.erase()
	result := imported{Dir: o.out, Files: []string{}, Items: entries, Total: len(entries), Lowered: output.Lowered}
	for _, e := range entries {
		if e.Skipped != "" {
			result.Skipped++
		}
	}
	if len(output.Files) == 0 {
		return fail(fault.New(fault.InvalidInput, "there is no job to import"), result, result.writeJobs)
	}
	var files []starter.File
	for _, file := range output.Files {
		files = append(files, starter.File{Path: filepath.Join(o.out, file.Name), Content: file.Content, Mode: 0o644})
	}
	if result.Files, err = createAll(files); err != nil {
		return err
	}
	return a.print(result, result.write)
}

func (a *app) importTarget(o importOptions) (options importer.Options, err error) {
	if o.out == "" {
		return options, usage("--out is missing: the directory to write to")
	}
	dir, err := filepath.Abs(o.out)
	options = importer.Options{Project: cmp.Or(o.project, daemonjob.Label(filepath.Base(dir))), Shadow: o.shadow, Now: api.WallClock()}
	if err != nil || !holdsRoutineFile(o.out) {
		return options, cmp.Or(err, importer.CheckProjectName(options.Project))
	}
	p, err := a.compileProject(o.out, o.variables)
	switch {
	case err != nil:
		return options, err
	case !p.isCompiled():
		return options, fault.New(fault.InvalidConfig, "%s holds a project that does not compile", o.out).Try("See why with: ravi validate " + o.out)
	case o.project != "" && o.project != p.Manifest.Project:
		return options, usage("%s already holds the project %s", o.out, p.Manifest.Project)
	}
	options.Existing = p.Manifest
	return options, nil
}

func (a *app) importSources(paths []string, o importOptions) (entries []*importer.Entry, err error) {
	if len(paths) == 0 && o.shadow {
		return nil, usage("--shadow would stop the unmanaged jobs, since their files take them over")
	}
	if len(paths) == 0 {
		current, err := call(a, api.Current, api.ProjectName{Project: schema.AdHocProject})
		if err != nil {
			return nil, err
		}
		return importer.Unmanaged(current.Manifest), nil
	}
	machine := importer.Machine{Zone: o.zone, User: a.env("USER"), Home: a.env("HOME"), IsUser: isUserName, SystemCrontab: o.system}
	if o.zone == "" {
		machine.Zone, err = a.machineZone()
	} else if _, err = schedule.Zone(o.zone); err != nil {
		err = usage("--tz: %v", err)
	}
	files := make([]compiler.File, len(paths))
	for i := 0; i < len(paths) && err == nil; i++ {
		files[i], err = a.readSource(paths[i])
	}
	if err != nil {
		return nil, err
	}
	return importer.Read(files, machine)
}

func isUserName(word string) bool {
	_, notUser := user.Lookup(word)
	_, notProgram := exec.LookPath(word)
	return notUser == nil && notProgram != nil
}

func (a *app) readSource(path string) (compiler.File, error) {
	const mostMiB = 32
	file := compiler.File{Name: path}
	if path == stdinName {
		file.Name = "standard input"
	}
	err := a.withInput(path, func(source io.Reader) (err error) {
		file.Content, err = readAtMost(source, mostMiB)
		return err
	})
	return file, err
}

func (r imported) writeJobs(w io.Writer) {
	for _, e := range r.Items {
		if e.Skipped != "" {
			fmt.Fprintf(w, "! not carried over: %s, from %s\n    %s\n", printableLine(e.Name), printableLine(e.Source), printableLine(e.Skipped))
			continue
		}
		fmt.Fprintf(w, "+ %s, from %s\n", e.Address, printableLine(e.Source))
		for _, note := range e.Notes {
			fmt.Fprintf(w, "    %s\n", printableLine(note))
		}
	}
}

func (r imported) write(w io.Writer) {
	r.writeJobs(w)
	fmt.Fprintf(w, "\nImported %d of %d to %s. Next: ravi plan %[3]s\n", r.Total-r.Skipped, r.Total, printableLine(r.Dir))
	if len(r.Lowered) > 0 {
		fmt.Fprintf(w, "These lints are broken, and will not stop an apply: %s.\n", strings.Join(r.Lowered, ", "))
	}
	heading := "\nWhen you cut over, switch the old jobs off:\n"
	for _, e := range r.Items {
		if e.SwitchOff != "" {
			fmt.Fprintf(w, "%s  %s\n", heading, printableLine(e.SwitchOff))
			heading = ""
		}
	}
}
