package base_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"ravi/runtime/base"
	"ravi/runtime/store"
	"ravi/runtime/store/storetest"
	"ravi/schema"
	"ravi/schema/expr"
)

var spec = &schema.Base{Name: "things", Fields: []schema.Field{
	{Name: "done", Type: schema.CheckboxField},
	{Name: "name", Type: schema.TextField},
	{Name: "size", Type: schema.NumberField},
	{Name: "tags", Type: schema.ListField},
}}

// withTable runs work on a new table that indexes every field.
func withTable(t *testing.T, s *store.Store, work func(base.Writer, *base.Table)) {
	t.Helper()
	if err := s.Write(t.Context(), func(tx *store.Tx) error {
		table := &base.Table{Base: store.Base{Name: spec.Name, Indexed: spec.FieldNames()}, Spec: spec}
		tx.SaveBase(&table.Base)
		work(base.Writer{Tx: tx, Now: time.Unix(1, 0)}, table)
		return nil
	}); err != nil {
		t.Fatal(err)
	}
}

func TestIndexFindsWhatAScanFinds(t *testing.T) {
	long := `"` + strings.Repeat("long", 100) + `"`
	texts := []string{`"caf\u00e9"`, `"cafe\u0301"`, `"1"`, `""`, `"\u0000"`, long, `null`}
	values := map[string][]string{
		"done": {`true`, `false`, `null`},
		"name": texts,
		"size": {`1`, `1.0`, `1e0`, `9007199254740992`, `9007199254740993`, `null`},
		"tags": {`[]`, `["1","1"]`, `["caf\u00e9",` + long + `]`, `["cafe\u0301","1"]`, `null`},
	}
	s := storetest.New(t)
	rapid.Check(t, func(rt *rapid.T) {
		withTable(t, s, func(w base.Writer, table *base.Table) {
			var rows []*store.Row
			for range rapid.IntRange(1, 12).Draw(rt, "writes") {
				field := rapid.SampledFrom(spec.FieldNames()).Draw(rt, "field")
				set := expr.Raw(fmt.Sprintf(`{%q:%s}`, field, rapid.SampledFrom(values[field]).Draw(rt, "value")))
				var err error
				if i := rapid.IntRange(0, len(rows)).Draw(rt, "row"); i < len(rows) {
					_, err = w.Update(table, rows[i], base.Patch{Set: set})
				} else {
					rows = append(rows, nil)
					rows[i], _, err = w.Insert(table, set, schema.ConflictFail)
				}
				if err != nil {
					rt.Fatal(err)
				}
			}
			field := rapid.SampledFrom(spec.FieldNames()).Draw(rt, "tested field")
			wanted := expr.Raw(rapid.SampledFrom(slices.Concat(values[field], texts)).Draw(rt, "wanted"))
			where := &expr.Expr{Op: expr.OpEqual, Args: []*expr.Expr{expr.Ref("row", field), expr.Ref("data")}}
			if field == "tags" && rapid.Bool().Draw(rt, "contains") {
				where.Op, where.Name = expr.OpCall, "contains"
			}
			query, unindexed := base.Query{Where: where, Scope: expr.Scope{Data: wanted}}, *table
			unindexed.Indexed = nil
			if got, want := ids(table.All(w.Tx, query)), ids(unindexed.All(w.Tx, query)); !slices.Equal(got, want) {
				rt.Errorf("%s with %s finds %v by index, and %v by scan", where, wanted.Raw(), got, want)
			}
		})
	})
}

func ids(found base.Found) (ids []store.RowID) {
	for _, match := range found.Matches {
		ids = append(ids, match.Row.ID)
	}
	return ids
}

func TestLookupReadsOnlyTheRowsItFinds(t *testing.T) {
	withTable(t, storetest.New(t), func(w base.Writer, table *base.Table) {
		for i := range 600 {
			if _, _, err := w.Insert(table, expr.Raw(fmt.Sprintf(`{"name":"asked","tags":["m%d"]}`, i)), schema.ConflictFail); err != nil {
				t.Fatal(err)
			}
		}
		asked := &expr.Expr{Op: expr.OpEqual, Args: []*expr.Expr{expr.Ref("row", "name"), expr.Literal(expr.Text("asked"))}}
		where := expr.Both(asked, &expr.Expr{Op: expr.OpCall, Name: "contains", Args: []*expr.Expr{expr.Ref("row", "tags"), expr.Ref("data")}})
		if found := table.All(w.Tx, base.Query{Where: where, Scope: expr.Scope{Data: expr.Text("m300")}}); found.Read != 1 || len(found.Matches) != 1 {
			t.Errorf("it read %d rows to find %d", found.Read, len(found.Matches))
		}
		if found := table.All(w.Tx, base.Query{Where: asked}); len(found.Matches) != 600 {
			t.Errorf("over several pages it found %d of 600", len(found.Matches))
		}
	})
}

func TestRowLimit(t *testing.T) {
	withTable(t, storetest.New(t), func(w base.Writer, table *base.Table) {
		row := func(size int) expr.Value {
			return expr.Raw(`{"name":"` + strings.Repeat("x", size-len(`{"name":""}`)) + `"}`)
		}
		if _, _, err := w.Insert(table, row(base.MaxRow), schema.ConflictFail); err != nil {
			t.Error(err)
		}
		if _, _, err := w.Insert(table, row(base.MaxRow+1), schema.ConflictFail); err == nil || !strings.Contains(err.Error(), "256 KiB") {
			t.Errorf("one byte over the limit gave %v", err)
		}
	})
}

func TestASortedSliceIsThatPartOfTheWhole(t *testing.T) {
	s := storetest.New(t)
	rapid.Check(t, func(rt *rapid.T) {
		withTable(t, s, func(w base.Writer, table *base.Table) {
			var want []*store.Row
			for _, size := range rapid.SliceOfN(rapid.IntRange(0, 9), 0, 30).Draw(rt, "sizes") {
				row, _, err := w.Insert(table, expr.Raw(fmt.Sprintf(`{"size":%d}`, size)), schema.ConflictFail)
				if err != nil {
					rt.Fatal(err)
				}
				want = append(want, row)
			}
			slices.SortStableFunc(want, func(a, b *store.Row) int { return strings.Compare(b.Values.Raw(), a.Values.Raw()) })
			from, limit := rapid.IntRange(0, len(want)).Draw(rt, "from"), rapid.IntRange(1, 5).Draw(rt, "limit")
			got, total, err := table.Slice(w.Tx, base.Query{OrderBy: []schema.Order{{Field: "size", Descending: true}}}, from, limit)
			isSame := func(a, b *store.Row) bool { return a.ID == b.ID }
			if err != nil || total != len(want) || !slices.EqualFunc(got, want[from:min(from+limit, len(want))], isSame) {
				rt.Errorf("it has %d of %d rows, and other ones: %v", len(got), total, err)
			}
		})
	})
}
