package expr

import "time"

// Scope holds what the run-time names stand for.
type Scope struct {
	Data, Topic, Headers, Row, Rows, Step, Run, Alert, Result Value
	// Other is an object of any further names, such as those of a test.
	Other Value

	Now time.Time
	// Zone is the job's zone; nil is UTC.
	Zone *time.Location
	// Secret resolves secret.NAME. Without it, reading a secret is an error.
	Secret func(name string) (string, error)
	// Limit, where set, bounds the work of an evaluation.
	Limit *Limit

	// data is set once several filters are about to read Data.
	data *memo
}

func (s *Scope) zone() *time.Location {
	if s.Zone == nil {
		return time.UTC
	}
	return s.Zone
}

// named returns the value of a run-time name other than secret.
func (s *Scope) named(name string) Value {
	switch name {
	case "data":
		return s.Data
	case "topic":
		return s.Topic
	case "headers":
		return s.Headers
	case "row":
		return s.Row
	case "rows":
		return s.Rows
	case "step":
		return s.Step
	case "run":
		return s.Run
	case "alert":
		return s.Alert
	case "result":
		return s.Result
	case "now":
		return Time(s.Now)
	case "today":
		return Text(s.Now.In(s.zone()).Format(time.DateOnly))
	}
	return s.Other.Get(name)
}

// at returns a path under a run-time name.
func (s *Scope) at(name string, path []string) Value {
	if name == "data" && s.data != nil && s.data.value == s.Data {
		return s.data.get(path)
	}
	return s.named(name).Get(path...)
}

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
