package base

import (
	"cmp"
	"slices"

	"ravi/schema"
	"ravi/schema/expr"
)

// ranking sorts matches, and holds little more than those that are wanted.
type ranking struct {
	order []schema.Order
	// wanted is how many of the first to keep, or zero for all.
	wanted  int
	entries []ranked
	// isCut says that the first wanted entries are sorted, and that no row after them can come back.
	isCut bool
}

type ranked struct {
	Match
	keys []expr.Value
}

func (r *ranking) add(match Match) {
	entry := ranked{match, make([]expr.Value, len(r.order))}
	for i, by := range r.order {
		if entry.keys[i] = match.Read.Get(by.Field); by.Field == "id" {
			entry.keys[i] = expr.Int(int64(match.Row.ID))
		}
	}
	if r.isCut && r.compare(entry, r.entries[r.wanted-1]) > 0 {
		return
	}
	if r.entries = append(r.entries, entry); r.wanted > 0 && len(r.entries)/2 >= r.wanted {
		slices.SortFunc(r.entries, r.compare)
		r.entries, r.isCut = r.entries[:r.wanted], true
	}
}

func (r *ranking) compare(a, b ranked) int {
	for i, by := range r.order {
		if c := expr.Compare(a.keys[i], b.keys[i]); c != 0 && by.Descending {
			return -c
		} else if c != 0 {
			return c
		}
	}
	return cmp.Compare(a.Row.ID, b.Row.ID)
}

func (r *ranking) sorted() (matches []Match) {
	slices.SortFunc(r.entries, r.compare)
	for _, entry := range r.entries {
		matches = append(matches, entry.Match)
	}
	return matches
}
