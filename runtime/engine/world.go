package engine

import (
	"slices"
	"time"

	"ravi/runtime/base"
	"ravi/runtime/store"
	"ravi/schema"
)

// World is the current revision of every project, ready to run. It never changes.
type World struct {
	Generation string
	Projects   []*Project
	// Jobs and Tables are in order of project, then address.
	Jobs   []*Job
	Tables []*base.Table

	jobs map[store.JobID]*Job
	// names has removed jobs too.
	names       map[store.JobID]store.JobName
	rowTriggers map[store.BaseID][]*Job
	routes      func() *routes
}

// Project is one project's current revision.
type Project struct {
	Revision store.Revision
	Manifest *schema.Manifest

	jobs   map[string]*Job
	tables map[string]*base.Table
}

// Job is a job or a notifier, with what it refers to looked up.
type Job struct {
	*schema.Job
	ID      store.JobID
	Project *Project
	Zone    *time.Location
	// Table is nil for a job with no base.
	Table *base.Table
}

// Name returns the project's name.
func (p *Project) Name() string { return p.Revision.Project }

// Job returns the job at an address, or nil. A nil project has none.
func (p *Project) Job(address string) *Job {
	if p == nil {
		return nil
	}
	return p.jobs[address]
}

// Table returns the base of that name, or nil.
func (p *Project) Table(name string) *base.Table {
	if p == nil {
		return nil
	}
	return p.tables[name]
}

// Project returns the project of that name, or nil.
func (w *World) Project(name string) *Project {
	if i := slices.IndexFunc(w.Projects, func(p *Project) bool { return p.Name() == name }); i >= 0 {
		return w.Projects[i]
	}
	return nil
}

// Job returns a job, or nil once it is removed.
func (w *World) Job(id store.JobID) *Job { return w.jobs[id] }

// NameOf returns where a job is or last was.
func (w *World) NameOf(id store.JobID) store.JobName { return w.names[id] }

// FullName returns the job's address with its project.
func (j *Job) FullName() string { return j.Project.Name() + "/" + j.Address }

func (j *Job) hasExternalStep() bool {
	return slices.ContainsFunc(j.Steps, func(s schema.Step) bool { return s.External() })
}

// needsWorker is false for a notifier: a busy runner must still be able to say so.
func (j *Job) needsWorker() bool { return !j.IsNotifier() && !j.Shadow && j.hasExternalStep() }

func (j *Job) step(label string) *schema.Step {
	if i := slices.IndexFunc(j.Steps, func(s schema.Step) bool { return s.Label == label }); i >= 0 {
		return &j.Steps[i]
	}
	return nil
}
