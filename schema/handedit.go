package schema

import (
	"cmp"
	"slices"
)

// Replace returns a copy of the manifest in which the job at the edit's address
// is another, or is gone where job is nil. Outside the unmanaged project, the
// edit is kept for the next plan to show.
func (m *Manifest) Replace(edit HandEdit, job *Job) *Manifest {
	next := *m
	next.Jobs = slices.DeleteFunc(slices.Clone(m.Jobs), func(j Job) bool { return j.Address == edit.Address })
	if job != nil {
		next.Jobs = append(next.Jobs, *job)
	} else {
		for i := range next.Jobs {
			covers := &next.Jobs[i].Covers
			*covers = slices.DeleteFunc(slices.Clone(*covers), func(address string) bool { return address == edit.Address })
		}
	}
	if m.Project != AdHocProject {
		others := slices.DeleteFunc(slices.Clone(m.HandEdits), func(e HandEdit) bool { return e.Address == edit.Address })
		next.HandEdits = slices.Concat(others, []HandEdit{edit})
	}
	slices.SortFunc(next.Jobs, func(a, b Job) int { return cmp.Compare(a.Address, b.Address) })
	return &next
}
