package flow

import (
	"fmt"
	"strings"
	"unicode"
)

// Mermaid returns the graph as a flowchart, with a box around each routine.
func (g Graph) Mermaid() string {
	// Names are no use as Mermaid's ids, which have keywords and no escapes.
	ids := make(map[string]string, len(g.Nodes))
	var routines []string
	members := map[string][]Node{}
	for i, n := range g.Nodes {
		ids[n.ID] = fmt.Sprint("n", i+1)
		if members[n.Routine] == nil && n.Routine != "" {
			routines = append(routines, n.Routine)
		}
		members[n.Routine] = append(members[n.Routine], n)
	}
	var out strings.Builder
	out.WriteString("flowchart LR\n")
	for _, n := range members[""] {
		fmt.Fprintf(&out, "  %s%s\n", ids[n.ID], n.shape())
	}
	for i, routine := range routines {
		fmt.Fprintf(&out, "  subgraph r%d [\"%s\"]\n", i+1, escape(routine))
		for _, n := range members[routine] {
			fmt.Fprintf(&out, "    %s%s\n", ids[n.ID], n.shape())
		}
		out.WriteString("  end\n")
	}
	for _, e := range g.Edges {
		arrow := "-->"
		if e.Relation == Covers || e.Relation == Feeds || e.Relation == Matches {
			arrow = "-.->"
		}
		fmt.Fprintf(&out, "  %s %s|%s| %s\n", ids[e.From], arrow, e.Relation, ids[e.To])
	}
	return out.String()
}

func (n Node) shape() string {
	label := string(n.Kind) + " " + n.Label
	if n.Disabled {
		label += ", off"
	}
	switch n.Kind {
	case Schedule:
		return `(["` + escape(n.Label) + `"])`
	case Topic:
		return `>"` + escape(n.Label) + `"]`
	case Base:
		return `[("` + escape(n.Label) + `")]`
	case Host, Session, Agent, Webhook:
		return `{{"` + escape(label) + `"}}`
	}
	return `["` + escape(label) + `"]`
}

// escape writes as an entity whatever Mermaid, or the Markdown and HTML in its
// labels, could act on.
func escape(label string) string {
	var out strings.Builder
	inWord := false
	for i, r := range label {
		isLetter := unicode.IsLetter(r) || unicode.IsDigit(r)
		switch {
		// Mermaid reads "direction LR" anywhere in a line, between quotes too.
		case r == ' ' && !strings.HasSuffix(label[:i], "direction"), isLetter, strings.ContainsRune(".,/-", r), r == '_' && inWord:
			out.WriteRune(r)
		default:
			fmt.Fprintf(&out, "#%d;", r)
		}
		inWord = isLetter
	}
	return out.String()
}
