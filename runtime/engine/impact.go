package engine

import (
	"slices"
	"time"

	"ravi/runtime/base"
	"ravi/runtime/store"
	"ravi/schema"
	"ravi/schema/expr"
)

// Impact says what the store holds that bears on applying a manifest. limit may be nil.
func (w *World) Impact(tx *store.Tx, m *schema.Manifest, now time.Time, limit *expr.Limit) schema.Impact {
	tr := newTransition(tx, w, m)
	impact := schema.Impact{Jobs: map[string]schema.JobImpact{}, Stored: map[string]int{}, Misfits: tr.misfits(tx)}
	counter := rowCounter{tx: tx, bases: tr.bases, now: now, limit: limit, counts: map[rowQuestion]*int{}}
	kept := map[store.JobID]bool{}
	for i := range m.Jobs {
		spec := &m.Jobs[i]
		old := tr.predecessor(spec.Address)
		var job schema.JobImpact
		if old != nil {
			if kept[old.ID] = true; old.Equal(spec) {
				continue
			}
			job = jobImpact(tx, old)
		}
		if spec.Base != "" && (old == nil || old.Base != spec.Base || old.Where.String() != spec.Where.String()) {
			job.MatchingRows = counter.count(newJob(tx, 0, &Project{}, spec))
		}
		impact.Jobs[spec.Address] = job
	}
	if tr.before != nil {
		for _, old := range tr.before.jobs {
			if !kept[old.ID] && !old.IsNotifier() {
				impact.Jobs[old.Address] = jobImpact(tx, old)
			}
		}
		tr.countStored(tx, impact.Stored)
	} else {
		impact.Twins = w.twins(m)
	}
	return impact
}

// twins returns, by project, the enabled jobs whose address a manifest has too.
func (w *World) twins(m *schema.Manifest) map[string][]string {
	twins := map[string][]string{}
	for _, job := range w.Jobs {
		project := job.Project.Manifest.Project
		if spec := m.Job(job.Address); spec != nil && !spec.Disabled && !job.Disabled && project != schema.AdHocProject {
			twins[project] = append(twins[project], job.Address)
		}
	}
	return twins
}

func jobImpact(tx *store.Tx, job *Job) schema.JobImpact {
	s := tx.Job(job.ID)
	// By the job's whole life, since keys outlast pruned runs.
	queued := s.Runs[store.Queued]
	return schema.JobImpact{QueuedRuns: int(queued), FinishedRuns: int(s.Counters.Runs - queued), AddedBy: s.AddedBy, AddedAt: s.AddedAt}
}

// countStored counts what each changed or deleted base holds.
func (tr *transition) countStored(tx *store.Tx, counts map[string]int) {
	for name, table := range tr.before.tables {
		if i := slices.IndexFunc(tr.bases, func(r base.Reshaping) bool { return r.Stored.ID == table.ID }); i >= 0 {
			if tr.bases[i].IsSame() {
				continue
			}
			name = tr.bases[i].After.Name
		}
		for _, as := range slices.Compact([]string{name, table.Name}) {
			base.CountStored(tx, table.ID, as, table.Spec.FieldNames(), counts)
		}
	}
}

// rowCounter counts the stored rows that a where matches, once for all the jobs that ask alike.
type rowCounter struct {
	tx     *store.Tx
	bases  []base.Reshaping
	now    time.Time
	limit  *expr.Limit
	counts map[rowQuestion]*int
}

type rowQuestion struct{ base, where, zone string }

// count returns nil where the answer depends on an event.
func (c *rowCounter) count(job *Job) *int {
	i := slices.IndexFunc(c.bases, func(r base.Reshaping) bool { return r.After.Name == job.Base })
	if i < 0 || slices.ContainsFunc([]string{"data", "topic", "headers", "run"}, job.Where.Reads) {
		return nil
	}
	question := rowQuestion{job.Base, job.Where.String(), job.Timezone}
	if c.counts[question] == nil {
		c.counts[question] = new(c.bases[i].CountMatching(c.tx, base.Query{Where: job.Where, Scope: expr.Scope{Now: c.now, Zone: job.Zone, Limit: c.limit}}))
	}
	return c.counts[question]
}
