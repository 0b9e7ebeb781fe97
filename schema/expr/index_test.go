package expr

import (
	"fmt"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func drawFilter(t *rapid.T, depth int) *Expr {
	ref := Ref("data", rapid.SliceOfN(rapid.SampledFrom(someKeys), 1, 2).Draw(t, "path")...)
	constant := node(drawJSON(t, 1))
	text := str(constant.value().daemonText())
	tests := []*Expr{
		op(OpEqual, ref, constant), op(OpEqual, constant, ref), op(OpNotEqual, ref, constant), op(OpLess, ref, constant),
		fn("startswith", ref, constant), fn("startswith", constant, ref), fn("contains", constant, ref), fn("contains", ref, constant),
		named(OpTextTest, "==", ref, text), named(OpTextTest, "!=", ref, text), named(OpTextTest, textStartsWith, ref, text),
	}
	if depth == 0 || rapid.Bool().Draw(t, "leaf") {
		return rapid.SampledFrom(tests).Draw(t, "test")
	}
	a, b := drawFilter(t, depth-1), drawFilter(t, depth-1)
	return rapid.SampledFrom([]*Expr{op(OpAnd, a, b), op(OpOr, a, b), op(OpNot, a)}).Draw(t, "junction")
}

func TestIndexNeverMissesAFilter(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		filters := []*Expr{nil}
		for range 40 {
			filters = append(filters, drawFilter(t, 2))
		}
		index := NewIndex(filters)
		for range 20 {
			s := &Scope{Data: Raw(drawObject(t, 2))}
			candidates := index.Candidates(s, nil)
			if !slices.IsSorted(candidates) || len(slices.Compact(slices.Clone(candidates))) != len(candidates) {
				t.Fatalf("the candidates %v do not rise", candidates)
			}
			for i, filter := range filters {
				holds, err := filter.Test(s)
				if (holds || err != nil) && !slices.Contains(candidates, i) {
					t.Fatalf("%s on %s gives %v, %v, and is no candidate", filter, s.Data, holds, err)
				}
				if afresh, _ := filter.Test(&Scope{Data: s.Data}); afresh != holds {
					t.Fatalf("%s on %s gives %v, and %v from what the scope remembers", filter, s.Data, afresh, holds)
				}
			}
		}
	})
}

const crowdedEvent = `{"eventId": "3EB0C41F77A2", "kind": "message", "chat": {"id": "c0-", "size": 12},
	"text": "a line of ordinary length", "senderId": "204857311906@lid", "flag0": true}`

// crowds makes, for each style of filter, n that differ. Only the first holds.
func crowds(t testing.TB, n int) map[string][]*Expr {
	styles := map[string][]*Expr{}
	for i := range n {
		id, isMessage := fmt.Sprintf(`"c%d-"`, i), op(OpEqual, "data.kind", `"message"`)
		for style, filter := range map[string]*Expr{
			"native":       op(OpAnd, isMessage, fn("strcontains", "data.text", `"line"`), op(OpEqual, "data.chat.id", id)),
			"daemon":       daemon(t, `data.kind == "message" && data.chat.id == `+id),
			"contains":     fn("contains", `["x", `+id+`]`, "data.chat.id"),
			"either":       op(OpOr, op(OpAnd, isMessage, op(OpEqual, "data.chat.id", id)), op(OpEqual, "data.senderId", id)),
			"prefix":       fn("startswith", "data.chat.id", id),
			"daemonPrefix": daemon(t, `data.chat.id startsWith `+id),
			"ownPath":      op(OpEqual, fmt.Sprint("data.flag", i), true),
		} {
			styles[style] = append(styles[style], filter)
		}
	}
	return styles
}

func TestIndexLeavesOneOfAThousand(t *testing.T) {
	for style, filters := range crowds(t, 1000) {
		got := NewIndex(filters).Candidates(&Scope{Data: Raw(crowdedEvent)}, []int{-1})
		if !slices.Equal(got, []int{-1, 0}) {
			t.Errorf("%s: %d candidates, want only the first", style, len(got)-1)
		}
	}
}

func BenchmarkFilters(b *testing.B) {
	for _, n := range []int{1, 1000} {
		for style, filters := range crowds(b, n) {
			b.Run(fmt.Sprint(style, "/", n), func(b *testing.B) {
				index, s := NewIndex(filters), &Scope{Data: Raw(crowdedEvent)}
				var candidates []int
				b.ReportAllocs()
				for b.Loop() {
					candidates = index.Candidates(s, candidates[:0])
					for _, i := range candidates {
						if holds, err := filters[i].Test(s); !holds {
							b.Fatal(filters[i], err)
						}
					}
				}
			})
		}
	}
}
