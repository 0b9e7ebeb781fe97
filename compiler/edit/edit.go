// Package edit changes a manifest as a command does: it adds an unmanaged job,
// and changes or removes any job. It never alters the manifest that it is given.
package edit

import (
	"crypto/rand"
	"encoding/json"
	"slices"
	"strings"

	"ravi/compiler/daemonjob"
	"ravi/compiler/lint"
	"ravi/schema"
	"ravi/schema/fault"
)

// Place gives a job an address among the unmanaged ones. It is new each time, so
// that a job does not inherit the pause or the keys of a removed one of its name.
func Place(job *schema.Job) {
	const randomLetters = 6
	job.Routine = string(job.Kind) + "s"
	job.Address = job.Routine + "." + daemonjob.Label(job.Name) + "_" + strings.ToLower(rand.Text()[:randomLetters])
}

// Add returns the unmanaged project with one more job, which has been placed.
func Add(m *schema.Manifest, job schema.Job) *schema.Manifest {
	next := m.Replace(schema.HandEdit{Address: job.Address}, &job)
	if next.Routine(job.Routine) == nil {
		next.Routines = slices.Concat(next.Routines, []schema.Routine{{Address: job.Routine}})
		slices.SortFunc(next.Routines, func(a, b schema.Routine) int { return strings.Compare(a.Address, b.Address) })
	}
	return next
}

// Change returns the manifest with a job changed, or nil where it stays the same.
func Change(m *schema.Manifest, by schema.HandEdit, change func(*schema.Job) error) (*schema.Manifest, error) {
	old := m.Job(by.Address)
	if old == nil {
		return nil, gone(by.Address)
	}
	encoded, err := schema.Marshal(old)
	if err != nil {
		return nil, err
	}
	var job schema.Job
	if err := json.Unmarshal(encoded, &job); err != nil {
		return nil, err
	}
	if err := change(&job); err != nil || job.Equal(old) {
		return nil, err
	}
	return m.Replace(by, &job), nil
}

// Remove returns the manifest without a job.
func Remove(m *schema.Manifest, by schema.HandEdit) (*schema.Manifest, error) {
	if m.Job(by.Address) == nil {
		return nil, gone(by.Address)
	}
	return m.Replace(by, nil), nil
}

func gone(address string) error {
	return fault.New(fault.JobNotFound, "%s was removed or moved just now", address)
}

// Warnings returns what a person should know about a job that they have just
// added or changed. Lints that only a file can satisfy are left out.
func Warnings(m *schema.Manifest, address string) []string {
	needsFile := []string{"missing-sweep", "missing-owner", "missing-idempotency"}
	var warnings []string
	for _, finding := range lint.Run(lint.Input{Bundle: schema.Bundle{Manifest: m}}) {
		if finding.Address == address && !slices.Contains(needsFile, finding.Rule) {
			warnings = append(warnings, finding.Rule+": "+finding.Message)
		}
	}
	if job := m.Job(address); job != nil {
		warnings = append(warnings, daemonjob.Caveats(job)...)
	}
	if m.Project != schema.AdHocProject {
		warnings = append(warnings, address+" comes from the files of "+m.Project+": the next plan shows this as drift, and the next apply undoes it.")
	}
	return warnings
}
