package engine

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"

	"ravi/runtime/base"
	"ravi/runtime/store"
	"ravi/schema"
	"ravi/schema/expr"
)

// transition is how a project's jobs and bases carry over into a new manifest.
type transition struct {
	world    *World
	manifest *schema.Manifest
	// before is nil for a new project.
	before *Project
	// moved has each job that comes from another address, under its new one.
	moved     map[string]*Job
	takenOver []*Job
	bases     []base.Reshaping
	// displaced has the hidden bases whose name a moved one takes.
	displaced []store.Base
}

func newTransition(tx *store.Tx, w *World, m *schema.Manifest) *transition {
	tr := &transition{world: w, manifest: m, before: w.Project(m.Project), moved: map[string]*Job{}}
	var before *schema.Manifest
	if tr.before != nil {
		before = tr.before.Manifest
	}
	renames := schema.Renamed(before, m)
	for from, to := range renames {
		if job := tr.before.Job(from); job != nil {
			tr.moved[to] = job
		}
	}
	if adHoc := w.Project(schema.AdHocProject); adHoc != nil {
		for _, takeover := range schema.Takeovers(before, m, adHoc.Manifest, renames) {
			job := adHoc.Job(takeover.Job.Address)
			tr.moved[takeover.To], tr.takenOver = job, append(tr.takenOver, job)
		}
	}
	tr.planBases(tx, renames)
	return tr
}

// predecessor returns the current job that an address of the new manifest continues, or nil.
func (tr *transition) predecessor(address string) *Job {
	return cmp.Or(tr.moved[address], tr.before.Job(address))
}

func (tr *transition) planBases(tx *store.Tx, renames schema.Renames) {
	stored := map[string]store.Base{}
	for _, b := range tx.Bases() {
		if b.Project == tr.manifest.Project {
			stored[b.Name] = b
		}
	}
	current := map[string]*base.Table{}
	if tr.before != nil {
		for name, table := range tr.before.tables {
			current[renames.To(schema.BaseAddress(name))] = table
		}
	}
	for i := range tr.manifest.Bases {
		spec := &tr.manifest.Bases[i]
		r := base.Reshaping{Stored: stored[spec.Name], After: spec, Moved: map[string]string{}}
		r.Stored.Project = tr.manifest.Project
		if table := current[schema.BaseAddress(spec.Name)]; table != nil {
			if r.Stored.ID != 0 && r.Stored.ID != table.ID {
				tr.displaced = append(tr.displaced, r.Stored)
			}
			r.Stored, r.Before = table.Base, table.Spec
			for _, field := range table.Spec.Fields {
				to, isHere := strings.CutPrefix(renames.To(schema.FieldAddress(table.Name, field.Name)), schema.FieldAddress(spec.Name, ""))
				if isHere && to != field.Name {
					r.Moved[field.Name] = to
				}
			}
		}
		tr.bases = append(tr.bases, r)
	}
}

func (tr *transition) misfits(tx *store.Tx) []schema.Misfit {
	var misfits []schema.Misfit
	for _, r := range tr.bases {
		misfits = append(misfits, r.Misfits(tx)...)
	}
	return misfits
}

func (tr *transition) reshapeBases(tx *store.Tx) {
	for _, b := range tr.displaced {
		b.Name = fmt.Sprintf("%s-%d", b.Name, b.ID)
		tx.SaveBase(&b)
	}
	wheres := map[string][]*expr.Expr{}
	for i := range tr.manifest.Jobs {
		if job := &tr.manifest.Jobs[i]; job.Where != nil {
			wheres[job.Base] = append(wheres[job.Base], job.Where)
		}
	}
	for _, r := range tr.bases {
		r.Apply(tx, base.FieldsToIndex(r.After, wheres[r.After.Name]))
	}
}

// nameJobs gives each job of the new manifest an id: its predecessor's, the one
// its address last had, or a new one.
func (tr *transition) nameJobs(tx *store.Tx) {
	project, known, used := tr.manifest.Project, map[string]store.JobID{}, map[store.JobID]bool{0: true}
	for id, name := range tr.world.names {
		if used[id] = true; name.Project == project {
			known[name.Address] = id
		}
	}
	for _, spec := range jobsOf(tr.manifest) {
		name := store.JobName{ID: known[spec.Address], Project: project, Address: spec.Address}
		if job := tr.moved[spec.Address]; job != nil {
			if name.ID != 0 {
				tx.RenameJob(store.JobName{ID: name.ID, Project: project, Address: spec.Address + "~" + name.ID.String()})
			}
			name.ID = job.ID
			tx.RenameJob(name)
		} else if name.ID == 0 {
			sum := sha256.Sum256([]byte(project + "/" + spec.Address))
			id := binary.BigEndian.Uint32(sum[:])
			for used[store.JobID(id)] {
				id++
			}
			name.ID = store.JobID(id)
			used[name.ID] = true
			tx.AddJob(name)
		}
	}
}

// adHocRemainder returns the unmanaged jobs that are not taken over.
func (tr *transition) adHocRemainder() *schema.Manifest {
	rest := *tr.takenOver[0].Project.Manifest
	rest.Jobs = slices.DeleteFunc(slices.Clone(rest.Jobs), func(spec schema.Job) bool {
		return slices.ContainsFunc(tr.takenOver, func(job *Job) bool { return job.Address == spec.Address })
	})
	return &rest
}
