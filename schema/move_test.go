package schema

import (
	"maps"
	"strings"
	"testing"
)

// manifestOf reads job addresses, and base.name.field for a base with one field.
func manifestOf(addresses string, moves ...Move) *Manifest {
	m := &Manifest{Moves: moves}
	for address := range strings.FieldsSeq(addresses) {
		if parts := strings.Split(address, "."); parts[0] == "base" {
			m.Bases = append(m.Bases, Base{Name: parts[1], Fields: []Field{{Name: parts[2]}}})
		} else {
			m.Jobs = append(m.Jobs, Job{Address: address})
		}
	}
	return m
}

func TestRenamed(t *testing.T) {
	for _, c := range []struct {
		name, before, after string
		moves               []Move
		want                Renames
	}{
		{"a job", "r.a r.b", "r.c r.b", []Move{{"r.a", "r.c"}}, Renames{"r.a": "r.c"}},
		{"a routine, not its namesake", "r.a rr.a", "s.a sr.a", []Move{{"r", "s"}}, Renames{"r.a": "s.a"}},
		{"every instance", `r["x"].a`, `s["x"].a`, []Move{{"r", "s"}}, Renames{`r["x"].a`: `s["x"].a`}},
		{"into for_each", "r.a", `r["x.y"].a`, []Move{{"r", `r["x.y"]`}}, Renames{"r.a": `r["x.y"].a`}},
		{"out of for_each", `r["x.y"].a`, "r.a", []Move{{`r["x.y"]`, "r"}}, Renames{`r["x.y"].a`: "r.a"}},
		{"the most specific move", "r.a r.b", "s.a t.b", []Move{{"r", "s"}, {"r.b", "t.b"}}, Renames{"r.a": "s.a", "r.b": "t.b"}},
		{"a chain", "r.a", "s.b", []Move{{"r", "s"}, {"s.a", "s.b"}}, Renames{"r.a": "s.b"}},
		{"a base and its field", "base.p.f", "base.q.g", []Move{{"base.p", "base.q"}, {"base.q.f", "base.q.g"}}, Renames{"base.p": "base.q", "base.p.f": "base.q.g"}},
		{"two into one", "r.a r.b", "r.c", []Move{{"r.a", "r.c"}, {"r.b", "r.c"}}, Renames{"r.a": "r.c"}},
		{"already applied", "r.b", "r.b", []Move{{"r.a", "r.b"}}, nil},
		{"the source stays", "r.a", "r.a r.b", []Move{{"r.a", "r.b"}}, nil},
		{"the target was there", "r.a r.b", "r.b", []Move{{"r.a", "r.b"}}, nil},
		{"a cycle", "r.a", "r.c", []Move{{"r.a", "r.b"}, {"r.b", "r.a"}}, nil},
	} {
		got := Renamed(manifestOf(c.before), manifestOf(c.after, c.moves...))
		if !maps.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", c.name, got, c.want)
		}
	}
}

func TestRenamesTo(t *testing.T) {
	if renames := (Renames{"r.a": "r.b"}); renames.To("r.a") != "r.b" || renames.To("r.c") != "r.c" {
		t.Errorf("r.a is at %s, and r.c at %s", renames.To("r.a"), renames.To("r.c"))
	}
	if got := Renamed(nil, manifestOf("r.b", Move{"r.a", "r.b"})); len(got) != 0 {
		t.Errorf("a first apply renames %v", got)
	}
}
