package plan

import (
	"slices"

	"ravi/schema"
)

// followMoves rewrites the earlier manifest in the names that things have now,
// so that a reference which moved along with its target is no change.
func (d *differ) followMoves() {
	old := *d.Before.Manifest
	r := renamer{schema.Renamed(&old, d.current)}
	d.old, d.origins, d.handEdits = &old, map[string]string{}, map[string]schema.HandEdit{}
	for _, edit := range old.HandEdits {
		d.handEdits[r.To(edit.Address)] = edit
	}
	for from, to := range r.Renames {
		d.origins[to] = from
	}
	takenOver := d.takeOver(r.Renames)
	if len(d.origins) == 0 {
		return
	}
	routines := d.movedRoutines(r)
	old.Routines = each(old.Routines, func(routine schema.Routine) schema.Routine {
		routine.Address, routine.Reach.Bases = routines.To(routine.Address), each(routine.Reach.Bases, r.baseName)
		return routine
	})
	old.Jobs = append(each(old.Jobs, r.job), takenOver...)
	old.Bases = each(old.Bases, r.base)
	old.Notifiers = each(old.Notifiers, func(n schema.Notifier) schema.Notifier {
		n.Steps = r.steps(n.Steps, "")
		return n
	})
	old.Sort()
}

// takeOver returns the unmanaged jobs that move into the project, at their new addresses.
func (d *differ) takeOver(renames schema.Renames) []schema.Job {
	var jobs []schema.Job
	for _, takeover := range schema.Takeovers(d.Before.Manifest, d.current, d.AdHoc, renames) {
		taken := *takeover.Job
		taken.Address, d.origins[takeover.To] = takeover.To, takeover.From
		jobs = append(jobs, taken)
	}
	return jobs
}

// movedRoutines pairs each routine that is gone with the new one its jobs went to.
func (d *differ) movedRoutines(r renamer) schema.Renames {
	routines := schema.Renames{}
	for i := range d.Before.Manifest.Jobs {
		job := &d.Before.Manifest.Jobs[i]
		moved := d.current.Job(r.To(job.Address))
		if moved == nil || routines[job.Routine] != "" || d.origins[moved.Routine] != "" {
			continue
		}
		if d.current.Routine(job.Routine) == nil && d.Before.Manifest.Routine(moved.Routine) == nil {
			routines[job.Routine], d.origins[moved.Routine] = moved.Routine, job.Routine
		}
	}
	return routines
}

// each maps a list, keeping a nil one nil.
func each[T any](items []T, change func(T) T) []T {
	changed := slices.Clone(items)
	for i, item := range items {
		changed[i] = change(item)
	}
	return changed
}
