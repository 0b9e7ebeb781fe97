package main_test

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"

	"ravi/cmd/ravi/internal/ravitest"
	"ravi/schema/expr"
)

// story does each act on a real runner, and writes it down as a block of a test.
type story struct {
	*ravitest.Home
	t      *testing.T
	blocks strings.Builder
	isDown bool
}

func (s *story) act(block string, args ...string) {
	s.t.Helper()
	s.blocks.WriteString(block + "\n")
	if s.Run(args...); !s.isDown {
		awaitIdle(s.t, s.Home)
	}
}

func (s *story) pay(id, data string) {
	s.t.Helper()
	s.act(fmt.Sprintf("emit \"shop.paid\" {\nid = %q\ndata = %s\n}", id, data), "emit", "shop.paid", "--id", id, "--data", data)
}

// expect adds an assertion that a list of the test has what the runner's has, in these fields.
func (s *story) expect(list string, items []expr.Value, fields map[string]string) {
	for i, item := range items {
		for inTest, inJSON := range fields {
			want := cmp.Or(item.Get(strings.Split(inJSON, ".")...).Raw(), "null")
			fmt.Fprintf(&s.blocks, "assert { condition = jsonencode(%s[%d].%s) == %q }\n", list, i, inTest, want)
		}
	}
	fmt.Fprintf(&s.blocks, "assert { condition = length(%s) == %d }\n", list, len(items))
}

func TestTestAndServeGiveTheSameRunsAndRows(t *testing.T) {
	t.Parallel()
	s := &story{Home: ravitest.New(t, map[string]string{"main.hcl": readFile(t, "testdata/shop.hcl")}), t: t}
	s.blocks.WriteString("mock \"sales.ship.label\" { real = true }\n")
	runner := s.Serve("--apply", ".")
	s.act("row \"gift\" {\nbase = base.orders\nvalues = { order = \"G\", held = true }\n}", "bases", "rows", "add", "orders", "--set", "order=G", "--set", "held=true")
	s.pay("1", `{"order": "A", "total": 5}`)
	s.pay("2", `{"order": "A", "total": 5}`)
	s.pay("3", `{"order": "free", "total": 0}`)
	s.pay("4", `{"order": "jam", "total": 7}`)
	s.pay("5", `{"order": "G", "total": 9}`)
	s.act(`row "gift" { values = { held = false } }`, "bases", "rows", "update", "orders", "r_1", "--set", "held=false", "--last-write-wins")
	runner.Stop()
	s.isDown = true
	s.blocks.WriteString("outage {\nfor = \"1s\"\n")
	s.pay("6", `{"order": "B", "total": 2}`)
	s.pay("7", `{"order": "C", "total": 3}`)
	s.blocks.WriteString("}\n")
	s.Serve()
	awaitIdle(t, s.Home)

	for job, count := range map[string]int{"sales.record": 5, "sales.ship": 5} {
		runs := slices.Collect(s.JSON("runs", "list", "--job", job).Get("items").Items())
		if slices.Reverse(runs); len(runs) != count {
			t.Fatalf("%s has %d runs, not %d", job, len(runs), count)
		}
		s.expect(fmt.Sprintf("runs(%q)", job), runs,
			map[string]string{"state": "state", "cause": "cause", "key": "key", "row": "row", "attempt": "attempt", "error": "error"})
	}
	s.expect("rows(base.orders)", slices.Collect(s.JSON("bases", "rows", "query", "orders").Get("items").Items()),
		map[string]string{"id": "id", "version": "version", "order": "values.order", "held": "values.held", "label": "values.label"})

	s.Write("main.test.hcl", "test \"the same story\" {\n"+s.blocks.String()+"}\n")
	wantResult(t, s.Try("", "test"), 0, "1 passed")
	s.Write("main.test.hcl", "test \"another story\" {\n"+strings.Replace(s.blocks.String(), "real = true", `stdout = "other"`, 1)+"}\n")
	wantResult(t, s.Try("", "test"), 1, "FAIL another story")
}
