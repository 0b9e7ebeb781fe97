package api

import (
	"slices"
	"strings"

	"ravi/runtime/store"
	"ravi/schema"
	"ravi/schema/fault"
	"ravi/schema/suggest"
)

// RevisionsRequest asks for the revisions of one project or, with none named, of all.
type RevisionsRequest struct {
	Project string `json:"project,omitempty"`
	Page
}

// Revisions lists applies, newest first.
var Revisions = Op[RevisionsRequest, List[*store.Revision]]{name: "revisions", role: RoleRead,
	do: func(c *call, in RevisionsRequest) (List[*store.Revision], error) {
		var all []*store.Revision
		err := c.Store.Read(c.ctx, func(tx *store.Tx) error {
			for _, current := range tx.CurrentRevisions() {
				if in.Project == "" || in.Project == current.Project {
					all = append(all, tx.Revisions(current.Project)...)
				}
			}
			if in.Project != "" && len(all) == 0 {
				_, err := findProject(tx, in.Project)
				return err
			}
			return nil
		})
		slices.SortStableFunc(all, func(a, b *store.Revision) int { return b.At.Compare(a.At) })
		return pageOf(all, in.Page, asItIs), err
	}}

// findProject returns a project's current revision. With no name it takes the
// only project that came from files.
func findProject(tx *store.Tx, name string) (*store.Revision, error) {
	var names []string
	var found []*store.Revision
	for _, current := range tx.CurrentRevisions() {
		names = append(names, current.Project)
		if current.Project == name || name == "" && current.Project != schema.AdHocProject {
			found = append(found, current)
		}
	}
	switch {
	case len(found) == 1:
		return found[0], nil
	case len(found) > 1:
		return nil, fault.New(fault.Ambiguous, "the store holds %s", strings.Join(names, ", ")).Suggest(names).Try("Name one with --project.")
	case name == "":
		return nil, fault.New(fault.ProjectNotFound, "no project was applied to this store").Try("Apply one with: ravi apply")
	}
	return nil, fault.New(fault.ProjectNotFound, "there is no project %q", name).Suggest(suggest.Nearest(name, names)).Try("List them with: ravi revisions")
}

// RevisionRequest names a revision. Number zero is the one before the current.
type RevisionRequest struct {
	Project string `json:"project,omitempty"`
	Number  int    `json:"number,omitempty"`
}

// Earlier is a revision, ready to be applied again.
type Earlier struct {
	Number int    `json:"number"`
	Commit string `json:"commit,omitempty"`
	// Current is the revision that Bundle's moves lead back from.
	Current int           `json:"current"`
	Bundle  schema.Bundle `json:"bundle"`
}

// RevisionBundle returns an earlier revision, with the moves that lead back to
// it, so that a rollback repeats no finished work.
var RevisionBundle = Op[RevisionRequest, Earlier]{name: "revision", role: RolePlan, do: func(c *call, in RevisionRequest) (earlier Earlier, err error) {
	err = c.Store.Read(c.ctx, func(tx *store.Tx) error {
		current, err := findProject(tx, in.Project)
		if err != nil {
			return err
		}
		if earlier.Number = in.Number; in.Number == 0 {
			earlier.Number = current.Number - 1
		}
		if in.Number == 0 && current.Number == 1 {
			return fault.New(fault.RevisionNotFound, "%s is at its first revision, so there is none to go back to", current.Project)
		}
		if earlier.Number < 1 || earlier.Number > current.Number {
			return fault.New(fault.RevisionNotFound, "%s has revisions 1 to %d, and no revision %d", current.Project, current.Number, earlier.Number).
				Try("List them with: ravi revisions")
		}
		earlier.Current = current.Number
		for _, revision := range tx.Revisions(current.Project) {
			if revision.Number == earlier.Number {
				earlier.Commit = revision.Commit
			}
		}
		m, err := wayBack(tx, current, earlier.Number)
		if err == nil {
			earlier.Bundle = bundleOf(tx, m, &schema.Manifest{})
		}
		return err
	})
	return earlier, err
}}

func wayBack(tx *store.Tx, current *store.Revision, number int) (*schema.Manifest, error) {
	target, err := schema.Decode(tx.Manifest(current.Project, number))
	if err != nil || number == current.Number {
		return target, err
	}
	// origins maps each address that was moved since to the one it had then.
	origins, before := schema.Renames{}, target
	for next := number + 1; next <= current.Number; next++ {
		after, err := schema.Decode(tx.Manifest(current.Project, next))
		if err != nil {
			return nil, err
		}
		for from, to := range schema.Renamed(before, after) {
			origins[to] = origins.To(from)
			delete(origins, from)
		}
		before = after
	}
	target.Moves, target.HandEdits = nil, nil
	for now, then := range origins {
		if now != then {
			target.Moves = append(target.Moves, schema.Move{From: now, To: then})
		}
	}
	target.Sort()
	return target, nil
}
