package lsp

import (
	"io"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing/fstest"

	"github.com/hashicorp/hcl/v2"

	"ravi/compiler"
	"ravi/compiler/lint"
	"ravi/compiler/source"
	"ravi/compiler/syntax"
	"ravi/schema"
)

// folder is a project's directory, open for reading.
type folder struct {
	overlay
	io.Closer
	dir  string
	open buffers
	// last has files as they were read before, whose outlines may still hold.
	last map[string]*file
}

func openFolder(dir string, open buffers, last *project) (*folder, error) {
	disk, root, err := compiler.OpenDir(dir)
	if err != nil {
		return nil, err
	}
	f := &folder{overlay: overlay{disk, fstest.MapFS{}}, Closer: root, dir: dir, open: open, last: orZero(last).files}
	for path, buffer := range open {
		if name, inside := nameIn(dir, path); inside {
			f.buffers[name] = &fstest.MapFile{Data: []byte(buffer.raw), Mode: 0o644}
		}
	}
	return f, nil
}

// read returns nil for a file that cannot be read: the compiler says why.
func (f *folder) read(name string) *file {
	path := filepath.Join(f.dir, name)
	if buffer := f.open[path]; buffer != nil {
		return buffer
	}
	content, err := compiler.ReadSource(f.disk, name)
	if err != nil {
		return nil
	}
	raw := string(syntax.Decode(content))
	if last := f.last[path]; last != nil && last.raw == raw {
		return last
	}
	return newFile(path, raw)
}

// project is one compilation of a directory. It never changes.
type project struct {
	dir      string
	findings []source.Finding
	// files has the routine files, and whatever a finding points at, by path.
	files map[string]*file
	// outside has the paths of the files of variables.
	outside []string
	// jobs has what each job block last compiled to, which outlives a mistake in it.
	jobs map[jobName][]*schema.Job
}

// jobName is the labels of a job and its routine, which all the instances of a for_each share.
type jobName struct{ routine, job string }

func (p *project) dependsOn(path string) bool {
	return isVisibleIn(p.dir, path) || slices.Contains(p.outside, path)
}

// pathOf returns the path of a file that the compiler names.
func (p *project) pathOf(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(p.dir, name)
}

// load compiles and lints a project. The last one may be nil.
func (c Config) load(dir string, open buffers, last *project) *project {
	p := &project{dir: dir, files: map[string]*file{}, jobs: map[jobName][]*schema.Job{}}
	if err := guarded(func() error { return p.compile(c, open, last) }); err != nil {
		p.findings = []source.Finding{source.Error(hcl.Range{}, err.Error(), "")}
	}
	return p
}

func (p *project) compile(config Config, open buffers, last *project) error {
	options, err := config.Options(p.dir)
	if err != nil {
		return err
	}
	folder, err := openFolder(p.dir, open, last)
	if err != nil {
		return err
	}
	defer folder.Close()
	compiled, findings := compiler.Compile(folder, options)
	if len(findings) > 0 {
		maps.Copy(p.jobs, orZero(last).jobs)
	}
	maps.Copy(p.jobs, jobsByName(compiled.Manifest))
	findings = append(findings, lint.Run(lint.Input{Bundle: compiled.Bundle, Sources: compiled.Sources, Broken: compiled.Broken})...)
	p.findings = slices.Concat(findings, testFindings(folder, options, findings))

	for _, variables := range options.VarFiles {
		path := p.pathOf(variables.Name)
		p.outside, p.files[path] = append(p.outside, path), newFile(path, string(syntax.Decode(variables.Content)))
	}
	names := slices.Collect(maps.Keys(compiled.Sources.Files))
	for _, finding := range p.findings {
		names = append(names, finding.Range.Filename)
	}
	for _, name := range names {
		if name != "" && p.files[p.pathOf(name)] == nil {
			if f := folder.read(name); f != nil {
				p.files[f.path] = f
			}
		}
	}
	return nil
}

// testFindings leaves out what is known already: tests compile the project again.
func testFindings(files fs.FS, options compiler.Options, known []source.Finding) []source.Finding {
	if _, tests, _ := compiler.SourceFiles(files); len(tests) == 0 { // an error is among the known findings
		return nil
	}
	isKnown := map[source.Finding]bool{}
	for _, finding := range known {
		isKnown[finding] = true
	}
	_, findings := compiler.CompileTests(files, options)
	return slices.DeleteFunc(findings, func(finding source.Finding) bool { return isKnown[finding] })
}

func jobsByName(manifest *schema.Manifest) map[jobName][]*schema.Job {
	jobs := map[jobName][]*schema.Job{}
	// A copy for each, so that a job that is remembered does not keep its whole manifest alive.
	for _, job := range manifest.Jobs {
		routine, _, _ := strings.Cut(job.Routine, "[")
		name := jobName{routine, strings.TrimPrefix(job.Address, job.Routine+".")}
		jobs[name] = append(jobs[name], &job)
	}
	return jobs
}

// view returns the project with the buffers as they are now.
func (p *project) view(open buffers) *view {
	files := maps.Clone(p.files)
	for path, f := range open {
		if isVisibleIn(p.dir, path) {
			files[path] = f
		}
	}
	v := &view{compiled: p.jobs}
	for _, path := range slices.Sorted(maps.Keys(files)) {
		if compiler.IsRoutineFile(filepath.Base(path)) {
			v.files = append(v.files, files[path])
		}
	}
	return v
}
