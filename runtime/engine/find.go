package engine

import (
	"maps"
	"slices"
	"strings"

	"ravi/runtime/base"
	"ravi/runtime/store"
	"ravi/schema"
	"ravi/schema/fault"
	"ravi/schema/suggest"
)

// FindJob finds a job by id, address, project/address or display name, among
// those of the kinds given or, with none, among all.
func (w *World) FindJob(name string, kinds ...schema.JobKind) (*Job, error) {
	var byAddress, byName []*Job
	var names []string
	for _, job := range w.Jobs {
		if len(kinds) > 0 && !slices.Contains(kinds, job.Kind) {
			continue
		}
		switch name {
		case job.ID.String(), job.FullName():
			return job, nil
		case job.Address:
			byAddress = append(byAddress, job)
		case job.Name:
			byName = append(byName, job)
		}
		names = append(names, job.DisplayName())
	}
	found := byAddress
	if len(found) == 0 && name != "" {
		found = byName
	}
	switch len(found) {
	case 0:
		return nil, jobNotFound(name, kinds).Suggest(suggest.Nearest(name, names))
	case 1:
		return found[0], nil
	}
	return nil, ambiguous(name, found, (*Job).FullName)
}

func jobNotFound(name string, kinds []schema.JobKind) *fault.Error {
	switch {
	case slices.Contains(kinds, schema.Trigger):
		return fault.New(fault.TriggerNotFound, "there is no trigger %q", name).Try("List them with: ravi triggers list")
	case len(kinds) > 0:
		return fault.New(fault.CronNotFound, "there is no cron or sweep %q", name).Try("List them with: ravi cron list")
	}
	return fault.New(fault.JobNotFound, "there is no job %q", name).Try("List them with: ravi status")
}

// FindTable finds a base by name or project/name. Where projects share a name,
// the one that is preferred wins.
func (w *World) FindTable(name string, preferred *Project) (*base.Table, error) {
	name = strings.TrimPrefix(name, "base.")
	if table := preferred.Table(name); table != nil {
		return table, nil
	}
	fullName := func(t *base.Table) string { return t.Project + "/" + t.Name }
	var found []*base.Table
	var names []string
	for _, table := range w.Tables {
		if name == table.Name || name == fullName(table) {
			found = append(found, table)
		}
		names = append(names, table.Name)
	}
	switch len(found) {
	case 0:
		return nil, fault.New(fault.BaseNotFound, "there is no base %q", name).
			Suggest(suggest.Nearest(name, names)).Try("List them with: ravi bases list")
	case 1:
		return found[0], nil
	}
	return nil, ambiguous(name, found, fullName)
}

func ambiguous[T any](name string, found []T, fullName func(T) string) error {
	var names []string
	for _, one := range found {
		names = append(names, fullName(one))
	}
	return fault.New(fault.Ambiguous, "%q could mean %s", name, strings.Join(names, " or ")).Suggest(names).Try("Use one of those names.")
}

// FindJobEver is FindJob that also knows removed jobs, whose runs outlast them.
func (w *World) FindJobEver(name string) (store.JobID, error) {
	job, err := w.FindJob(name)
	if err == nil {
		return job.ID, nil
	}
	for _, id := range slices.Sorted(maps.Keys(w.names)) {
		if known := w.names[id]; w.jobs[id] == nil && slices.Contains([]string{id.String(), known.Address, known.Project + "/" + known.Address}, name) {
			return id, nil
		}
	}
	return 0, err
}
