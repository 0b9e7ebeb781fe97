package plan

import (
	"maps"
	"slices"
)

// twinNotes warns where a new project looks like one that runs, renamed.
func (d *differ) twinNotes() []Note {
	var project Change
	for _, other := range slices.Sorted(maps.Keys(d.Impact.Twins)) {
		project.note(NoteTwin, Caution, "The project `%s` already runs %s, so with `%s` beside it that work runs twice. "+
			"A project cannot be renamed: keep the old name, or first apply `%[1]s` with no routines. Its rows and keys do not carry over.",
			other, someNames(slices.Sorted(slices.Values(d.Impact.Twins[other]))), d.current.Project)
	}
	return project.Notes
}
