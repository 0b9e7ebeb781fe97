package compiler

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"ravi/schema"
	"ravi/schema/suggest"
)

var addressForm = regexp.MustCompile(strings.ReplaceAll(
	`^(?:base\.LABEL(\.LABEL)?|LABEL(?:\["(?:[^"\\]|\\.)+"\])?(\.LABEL)?)$`, "LABEL", `[\pL\pN\pM_-]+`))

// addressKind returns what an address names, or "" where it is none.
func addressKind(address string) string {
	match := addressForm.FindStringSubmatch(address)
	switch {
	case strings.HasPrefix(address, schema.AdHocProject+"/"):
		return "job"
	case match == nil:
		return ""
	case match[1] != "":
		return "field"
	case strings.HasPrefix(address, "base."):
		return "base"
	case match[2] != "":
		return "job"
	}
	return "routine"
}

func (u *unit) moves(project *Project) {
	if len(u.declared["moved"]) == 0 {
		return
	}
	var readers []*reader
	targets := map[string]string{}
	for _, block := range u.declared["moved"] {
		r := u.open(u.language.Block("moved"), block, "")
		if move, ok := r.move(targets); ok {
			targets[move.From] = move.To
			readers, u.manifest.Moves = append(readers, r), append(u.manifest.Moves, move)
		}
	}
	// With an error elsewhere, an address that seems to be missing may not be.
	complete := !u.partial && len(u.broken) == 0
	current := u.addresses(project)
	for i, move := range u.manifest.Moves {
		if holds(current, move.From) {
			readers[i].refuse("from", move.From+" is still declared, so it has not moved", "Rename its block too, or remove this one.")
		} else if complete && !arrives(move.To, targets, current) {
			readers[i].refuse("to", fmt.Sprintf("there is no %s %s", addressKind(move.To), move.To),
				cmp.Or(suggest.DidYouMean(move.To, current), "If it has been deleted since, remove this block."))
		}
	}
	u.manifest.Sort()
}

func (r *reader) move(targets map[string]string) (schema.Move, bool) {
	const forms = `Write "routine", "routine[\"key\"]", "routine.job", "base.name" or "base.name.field".`
	move := schema.Move{From: r.filled("from"), To: r.filled("to")}
	from, to := addressKind(move.From), addressKind(move.To)
	switch {
	case move.From == "" || move.To == "":
	case from == "":
		r.refuse("from", fmt.Sprintf("%q is not an address", move.From), forms)
	case to == "" || strings.HasPrefix(move.To, schema.AdHocProject+"/"):
		r.refuse("to", fmt.Sprintf("%q is not an address in this project", move.To), forms)
	case from != to:
		r.refuse("to", fmt.Sprintf("a %s cannot move to the address of a %s", from, to), "")
	case targets[move.From] != "":
		r.refuse("from", fmt.Sprintf("%s has already moved to %s", move.From, targets[move.From]), "Keep one moved block for it.")
	default:
		return move, true
	}
	return move, false
}

// addresses returns all that can be moved, sorted.
func (u *unit) addresses(project *Project) []string {
	addresses := append(u.manifest.Addresses(), project.Broken...)
	for _, routine := range u.manifest.Routines {
		addresses = append(addresses, routine.Address)
	}
	return sortedSet(addresses)
}

// arrives reports whether an address, after the moves that follow, names
// something: itself, or the routines of a for_each.
func arrives(address string, targets map[string]string, current []string) bool {
	for range len(targets) + 1 {
		i, _ := slices.BinarySearch(current, address+"[")
		if holds(current, address) || i < len(current) && strings.HasPrefix(current[i], address+"[") {
			return true
		}
		address = schema.Moved(address, targets)
	}
	return false
}
