package expr

import "slices"

// Index finds, among many filters, the few that an event may satisfy. It reads
// the event once, however many filters there are. It is safe for concurrent use.
type Index struct {
	// unguarded holds the filters that have no test to be indexed by.
	unguarded []int
	roots     []indexRoot
}

type indexRoot struct {
	name string
	node *indexNode
}

// indexNode holds the filters that are guarded by one path.
type indexNode struct {
	children map[string]*indexNode // by canonical key
	filters  [probeKinds]map[string][]int
	// prefixLengths has the distinct lengths of the keys of each kind of prefix.
	prefixLengths [probeKinds][]int
	// needText holds the filters that fail when the path has a list or an object.
	needText []int
}

// NewIndex indexes filters by their tests for equal values and prefixes. A nil
// filter matches everything.
func NewIndex(filters []*Expr) *Index {
	guards := make([][]guard, len(filters))
	shared := map[probeID]int{}
	for i, filter := range filters {
		guards[i] = guardsOf(filter)
		for _, p := range slices.Concat(guards[i]...) {
			shared[p.id()]++
		}
	}
	x := &Index{}
	for i := range filters {
		if len(guards[i]) == 0 {
			x.unguarded = append(x.unguarded, i)
			continue
		}
		for _, p := range rarest(guards[i], shared) {
			x.node(p.ref).add(p, i)
		}
	}
	return x
}

func (x *Index) node(ref *Expr) *indexNode {
	at := slices.IndexFunc(x.roots, func(root indexRoot) bool { return root.name == ref.Name })
	if at < 0 {
		at, x.roots = len(x.roots), append(x.roots, indexRoot{ref.Name, &indexNode{}})
	}
	node := x.roots[at].node
	for _, segment := range ref.Path {
		key := Canonical(segment)
		if node.children == nil {
			node.children = map[string]*indexNode{}
		}
		if node.children[key] == nil {
			node.children[key] = &indexNode{}
		}
		node = node.children[key]
	}
	return node
}

func (n *indexNode) add(p probe, filter int) {
	if n.filters[p.kind] == nil {
		n.filters[p.kind] = map[string][]int{}
	}
	n.filters[p.kind][p.key] = append(n.filters[p.kind][p.key], filter)
	if p.kind == nativePrefix {
		n.needText = append(n.needText, filter)
	}
	if (p.kind == nativePrefix || p.kind == daemonPrefix) && !slices.Contains(n.prefixLengths[p.kind], len(p.key)) {
		n.prefixLengths[p.kind] = append(n.prefixLengths[p.kind], len(p.key))
	}
}

// Candidates appends to into the positions, ascending, of the filters that may
// hold or may raise an error. All the others are false. Where there are several, it
// has the scope remember what they read, so that is then for one goroutine only.
func (x *Index) Candidates(s *Scope, into []int) []int {
	start := len(into)
	into = append(into, x.unguarded...)
	for _, root := range x.roots {
		into = root.node.find(s.named(root.name), into)
	}
	if len(into)-start > 1 {
		s.data = &memo{value: s.Data}
	}
	slices.Sort(into[start:])
	return into[:start+len(slices.Compact(into[start:]))]
}

func (n *indexNode) find(v Value, into []int) []int {
	if !v.Exists() {
		return into
	}
	into = n.findHere(v, into)
	switch {
	case n.children == nil:
	case v.Kind() == KindObject:
		v.scan(func(key string, value Value) bool {
			if child := n.children[Canonical(key)]; child != nil {
				into = child.find(value, into)
			}
			return true
		})
	case v.Kind() == KindList:
		for segment, child := range n.children {
			into = child.find(v.daemonGet(segment), into)
		}
	}
	return into
}

func (n *indexNode) findHere(v Value, into []int) []int {
	if filters := n.filters[nativeEqual]; filters != nil {
		into = append(into, filters[v.Key()]...)
	}
	if n.filters[daemonEqual] != nil || n.filters[daemonPrefix] != nil {
		text := v.daemonText()
		into = n.findPrefixes(daemonPrefix, text, append(into, n.filters[daemonEqual][text]...))
	}
	if n.needText == nil || v.Kind() == KindNull {
		return into
	}
	if text, ok := v.as(KindString); ok {
		return n.findPrefixes(nativePrefix, Canonical(text.String()), into)
	}
	return append(into, n.needText...)
}

func (n *indexNode) findPrefixes(kind probeKind, text string, into []int) []int {
	for _, length := range n.prefixLengths[kind] {
		if length <= len(text) {
			into = append(into, n.filters[kind][text[:length]]...)
		}
	}
	return into
}
