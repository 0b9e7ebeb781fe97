package schema

import (
	"slices"
	"strings"
)

// Move says that a routine, job, base or field has a new address:
// `routine`, `routine["key"]`, `routine.job`, `base.name` or `base.name.field`.
// A From that starts with "adhoc/" takes over an unmanaged job.
type Move struct {
	From string `json:"from"`
	To   string `json:"to"`
}

const adHocPrefix = AdHocProject + "/"

// IsTakeover reports whether the move is that of an unmanaged job.
func (m Move) IsTakeover() bool { return strings.HasPrefix(m.From, adHocPrefix) }

// Takeover is a move that brings an unmanaged job into a project.
type Takeover struct {
	Move
	// Job is the unmanaged job, as it is.
	Job *Job
}

// Takeovers returns the moves of after that take a job from adHoc: those whose
// target is a job that continues none of before. Before and adHoc may be nil.
func Takeovers(before, after, adHoc *Manifest, renames Renames) (takeovers []Takeover) {
	if adHoc == nil || after.Project == AdHocProject {
		return nil
	}
	continued := map[string]bool{}
	for _, to := range renames {
		continued[to] = true
	}
	for _, move := range after.Moves {
		job := adHoc.Job(strings.TrimPrefix(move.From, adHocPrefix))
		isNew := after.Job(move.To) != nil && !continued[move.To] && (before == nil || before.Job(move.To) == nil)
		if move.IsTakeover() && job != nil && isNew {
			takeovers, continued[move.To] = append(takeovers, Takeover{move, job}), true
		}
	}
	return takeovers
}

// BaseAddress returns the address of a base.
func BaseAddress(name string) string { return "base." + name }

// FieldAddress returns the address of a field.
func FieldAddress(base, field string) string { return "base." + base + "." + field }

// NotifierAddress returns the address of a notifier, which is also how on_error names it.
func NotifierAddress(name string) string { return "notifier." + name }

// Renames maps the address that a job, base or field had to the one it has now.
type Renames map[string]string

// Renamed works out what the moves of after do to the jobs, bases and fields of
// before. Chains are followed. A move counts only where its source is gone and
// its target is new, so a moved block that stays in the files does nothing.
func Renamed(before, after *Manifest) Renames {
	renames := Renames{}
	if before == nil || len(after.Moves) == 0 {
		return renames
	}
	old, current := before.Addresses(), after.Addresses()
	moves := make(map[string]string, len(after.Moves))
	for _, move := range after.Moves {
		moves[move.From] = move.To
	}
	taken := map[string]bool{}
	for _, from := range old {
		to := from
		// The bound ends a cycle of moves.
		for range after.Moves {
			next := Moved(to, moves)
			if _, found := slices.BinarySearch(current, to); found || next == to {
				break
			}
			to = next
		}
		_, exists := slices.BinarySearch(current, to)
		_, existed := slices.BinarySearch(old, to)
		if exists && !existed && !taken[to] {
			renames[from], taken[to] = to, true
		}
	}
	return renames
}

// To returns where an address of the earlier manifest is now.
func (r Renames) To(address string) string {
	if to, moved := r[address]; moved {
		return to
	}
	return address
}

// Moved applies the most specific move that holds address or one of its parents.
func Moved(address string, moves map[string]string) string {
	for end := len(address); end > 0; end = strings.LastIndexAny(address[:end], ".[") {
		if to, found := moves[address[:end]]; found {
			return to + address[end:]
		}
	}
	return address
}

// Addresses returns those of the jobs, bases and fields, sorted.
func (m *Manifest) Addresses() []string {
	addresses := make([]string, 0, len(m.Jobs))
	for i := range m.Jobs {
		addresses = append(addresses, m.Jobs[i].Address)
	}
	for _, base := range m.Bases {
		addresses = append(addresses, BaseAddress(base.Name))
		for _, field := range base.Fields {
			addresses = append(addresses, FieldAddress(base.Name, field.Name))
		}
	}
	slices.Sort(addresses)
	return addresses
}
