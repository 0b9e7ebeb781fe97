package expr

import (
	"fmt"
	"slices"
	"strings"
)

// Why names the clause that keeps e from holding, with the values that it saw.
// It is "" when e holds.
func (e *Expr) Why(s *Scope) string {
	holds, err := e.Test(s)
	switch {
	case err != nil:
		return err.Error()
	case holds:
		return ""
	}
	clause := e
	for _, conjunct := range e.Conjuncts() {
		if holds, err := conjunct.Test(s); !holds && err == nil {
			clause = conjunct
			break
		}
	}
	text, isFilter := clause.FilterText()
	if !isFilter {
		text = clause.String()
	}
	seen := clause.valuesSeen(s)
	switch {
	case len(seen) == 0:
		return text + " is false"
	case clause.Op == OpRef:
		return seen[0]
	}
	return text + " is false: " + strings.Join(seen, ", ")
}

// valuesSeen describes each path that e reads from the scope.
func (e *Expr) valuesSeen(s *Scope) []string {
	var seen []string
	hidden := []string{"secret"}
	daemonRefs := map[*Expr]bool{}
	for node := range e.Nodes() {
		switch {
		case node.Op == OpFor:
			hidden = append(hidden, node.Path...)
		case node.Op == OpTextTest:
			daemonRefs[node.Args[0]] = true
		case node.Op == OpRef && !slices.Contains(hidden, node.Name):
			v := s.named(node.Name).Get(node.Path...)
			if daemonRefs[node] {
				v = s.named(node.Name).daemonGet(node.Path...)
			}
			if line := fmt.Sprintf("%s is %s", node, briefWithLength(v)); !slices.Contains(seen, line) {
				seen = append(seen, line)
			}
		}
	}
	return seen
}

// briefWithLength also counts the items of a list that is too long to show whole.
func briefWithLength(v Value) string {
	if brief := v.Brief(); v.Kind() != KindList || strings.HasSuffix(brief, "]") {
		return brief
	}
	return fmt.Sprintf("a list of %d: %s", v.countItems(), v.Brief())
}
