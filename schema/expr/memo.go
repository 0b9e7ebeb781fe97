package expr

// memo remembers the paths that were read from a value, so that the many filters
// of one event do not each scan its payload.
type memo struct {
	value    Value
	children map[string]*memo
}

func (m *memo) get(path []string) Value {
	for _, segment := range path {
		child := m.children[segment]
		if child == nil {
			if child = (&memo{value: m.value.Get(segment)}); m.children == nil {
				m.children = map[string]*memo{}
			}
			m.children[segment] = child
		}
		m = child
	}
	return m.value
}

// at returns a path under a run-time name.
func (s *Scope) at(name string, path []string) Value {
	if name == "data" && s.data != nil && s.data.value == s.Data {
		return s.data.get(path)
	}
	return s.named(name).Get(path...)
}
