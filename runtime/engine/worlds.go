package engine

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"ravi/runtime/base"
	"ravi/runtime/store"
	"ravi/schema"
	"ravi/schema/schedule"
)

// Worlds caches what is compiled from the store, which stays the only truth.
// It is safe for concurrent use.
type Worlds struct {
	mu sync.Mutex
	// recent has two, since readers may still be on the one before an apply.
	recent [2]*World
	// earlier has the revisions that running runs began on.
	earlier map[revisionKey]*schema.Manifest
}

type revisionKey struct {
	project string
	number  int
}

// At returns the world as a transaction sees it. Manifests in hand, by digest,
// are not decoded again.
func (c *Worlds) At(tx *store.Tx, inHand map[string]*schema.Manifest) *World {
	c.mu.Lock()
	defer c.mu.Unlock()
	known := map[string]*schema.Manifest{}
	for _, w := range c.recent {
		if w == nil {
			continue
		}
		if w.Generation == tx.Control.Generation {
			return w
		}
		for _, p := range w.Projects {
			known[p.Revision.Digest] = p.Manifest
		}
	}
	maps.Copy(known, inHand)
	w := loadWorld(tx, known)
	if !tx.Spoiled() {
		c.recent = [2]*World{w, c.recent[0]}
	}
	return w
}

// manifest returns an earlier revision's manifest, or nil.
func (c *Worlds) manifest(tx *store.Tx, project string, number int) *schema.Manifest {
	const most = 8
	c.mu.Lock()
	defer c.mu.Unlock()
	key := revisionKey{project, number}
	if m := c.earlier[key]; m != nil {
		return m
	}
	if c.earlier == nil || len(c.earlier) >= most {
		c.earlier = map[revisionKey]*schema.Manifest{}
	}
	c.earlier[key] = readManifest(tx, project, number)
	return c.earlier[key]
}

func readManifest(tx *store.Tx, project string, number int) *schema.Manifest {
	m, err := schema.Decode(tx.Manifest(project, number))
	if err != nil {
		tx.Spoil(fmt.Errorf("revision %d of %s: %w", number, project, err))
		return nil
	}
	return m
}

func loadWorld(tx *store.Tx, known map[string]*schema.Manifest) *World {
	w := &World{
		Generation:  tx.Control.Generation,
		jobs:        map[store.JobID]*Job{},
		names:       map[store.JobID]store.JobName{},
		rowTriggers: map[store.BaseID][]*Job{},
	}
	w.routes = sync.OnceValue(func() *routes { return newRoutes(w.Jobs) })
	ids := map[store.JobName]store.JobID{}
	for _, name := range tx.JobNames() {
		w.names[name.ID] = name
		ids[store.JobName{Project: name.Project, Address: name.Address}] = name.ID
	}
	bases := tx.Bases()
	slices.SortFunc(bases, func(a, b store.Base) int { return strings.Compare(a.Name, b.Name) })
	for _, revision := range tx.CurrentRevisions() {
		manifest := known[revision.Digest]
		if manifest == nil {
			manifest = readManifest(tx, revision.Project, revision.Number)
		}
		if manifest != nil {
			w.addProject(tx, &Project{Revision: *revision, Manifest: manifest}, ids, bases)
		}
	}
	return w
}

func (w *World) addProject(tx *store.Tx, p *Project, ids map[store.JobName]store.JobID, bases []store.Base) {
	w.Projects = append(w.Projects, p)
	p.jobs, p.tables = map[string]*Job{}, map[string]*base.Table{}
	for _, stored := range bases {
		if spec := p.Manifest.Base(stored.Name); spec != nil && stored.Project == p.Name() {
			p.tables[spec.Name] = &base.Table{Base: stored, Spec: spec, Zone: zoneOf(tx, spec.Timezone)}
			w.Tables = append(w.Tables, p.tables[spec.Name])
		}
	}
	for _, spec := range jobsOf(p.Manifest) {
		job := newJob(tx, ids[store.JobName{Project: p.Name(), Address: spec.Address}], p, spec)
		p.jobs[spec.Address], w.jobs[job.ID] = job, job
		w.Jobs = append(w.Jobs, job)
		if job.IsRowTrigger() && job.Table != nil && !job.Disabled {
			w.rowTriggers[job.Table.ID] = append(w.rowTriggers[job.Table.ID], job)
		}
	}
}

func newJob(tx *store.Tx, id store.JobID, p *Project, spec *schema.Job) *Job {
	return &Job{Job: spec, ID: id, Project: p, Zone: zoneOf(tx, spec.Timezone), Table: p.tables[spec.Base]}
}

// zoneOf is for zones that an apply has checked.
func zoneOf(tx *store.Tx, name string) *time.Location {
	zone, err := schedule.Zone(name)
	tx.Spoil(err)
	return cmp.Or(zone, time.UTC)
}
