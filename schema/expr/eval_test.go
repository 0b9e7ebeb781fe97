package expr

import (
	"errors"
	"math/big"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestAbsentIsNotNull(t *testing.T) {
	checkEval(t, sampleScope(t), []evalCase{
		{op(OpEqual, "data.gone", `null`), `false`},
		{op(OpNotEqual, "data.gone", `"x"`), `false`},
		{op(OpNot, op(OpEqual, "data.gone", `"x"`)), `true`},
		{op(OpNot, "data.gone"), `true`},
		{op(OpNot, "data.none"), `true`},
		{op(OpEqual, "data.none", `null`), `true`},
		{op(OpNotEqual, "data.none", `"x"`), `true`},
		{op(OpNotEqual, "data.none.deep", `"x"`), `false`},
		{op(OpLess, "data.none", 1), `false`},
		{op(OpGreaterEqual, "data.none", 1), `false`},
		{op(OpNotEqual, fn("lower", "data.none"), `"x"`), `false`},
		{op(OpNotEqual, fn("tostring", "data.none"), `"x"`), `false`},
		{op(OpNotEqual, op(OpAdd, "data.none", 1), 0), `false`},
		{fn("startswith", "data.gone", `""`), `false`},
		{fn("contains", "data.tags", "data.none"), `false`},
		{op(OpOr, "data.gone", "data.yes"), `true`},
		{op(OpConditional, "data.gone", 1, 2), `2`},
		{op(OpConditional, "data.yes", 1, "data.gone"), `1`},
		{fn("has", "data.gone"), `false`},
		{fn("has", "data.none"), `true`},
		{fn("try", "data.gone", fn("tonumber", "data.name"), "data.none", 1), `null`},
		{fn("try", "data.gone", "data.lost"), `error: data.lost is absent`},
		{fn("coalesce", "data.gone", "data.none", `""`, fn("lower", "data.none"), 0, 1), `0`},
		{fn("coalesce", "data.none", `""`), `""`},
		{fn("coalesce", fn("tonumber", "data.name"), 1), `error: "Ana" is not a number`},
		{fn("tostring", "data.none"), `null`},
		{fn("lower", "data.none"), `error: data.none is null`},
		{op(OpTemplate, `"key:"`, "data.none"), `error: data.none is null`},
	})
}

func TestAbsentValuesNameTheirPath(t *testing.T) {
	for want, e := range map[string]*Expr{
		"data.o.a[5]":       op(OpList, 1, "data.o.a.5"),
		"row.id":            op(OpTemplate, `"k"`, fn("upper", "row.id")),
		"data.o[data.name]": op(OpObject, `"k"`, op(OpIndex, "data.o", "data.name")),
		"tag.x":             forEach("", "tag", "data.tags", true, "tag.x"),
	} {
		_, err := e.Eval(sampleScope(t))
		if absent, ok := errors.AsType[*AbsentError](err); !ok || absent.Path != want {
			t.Errorf("%s fails with %v, want the path %s", e, err, want)
		}
	}
}

func TestOperators(t *testing.T) {
	broken := op(OpLess, "data.tags", 1)
	checkEval(t, sampleScope(t), []evalCase{
		{op(OpEqual, "data.n", `"7"`), `false`},
		{op(OpEqual, "data.n", `7.0`), `true`},
		{op(OpEqual, "data.word", str(composed)), `true`},
		{op(OpEqual, "data.id", `123456789012345678901234567891`), `false`},
		{op(OpLess, "data.id", `123456789012345678901234567891`), `true`},
		{op(OpAdd, "data.id", 1), `123456789012345678901234567891`},
		{op(OpAdd, `0.1`, `0.2`), `0.3`},
		{op(OpMultiply, `"6"`, `1.5`), `9`},
		{op(OpDivide, 1, 8), `0.125`},
		{op(OpDivide, 1, 3), `0.3333333333333333`},
		{op(OpModulo, -7, 2), `-1`},
		{op(OpModulo, `5.5`, 2), `1.5`},
		{op(OpNegate, "data.n"), `-7`},
		{op(OpDivide, 1, 0), `error: 1 / 0: division by zero`},
		{op(OpAdd, `1e999999999`, 1), `error: more than 10000 digits`},
		{op(OpAdd, "data.name", 1), `error: data.name: "Ana" is not a number`},
		{op(OpGreater, `"10"`, `"9"`), `true`},
		{op(OpGreaterEqual, `"09:30"`, `"09:00"`), `true`},
		{op(OpLess, "data.name", 1), `error: cannot order "Ana" and 1`},
		{op(OpAnd, "data.yes", "data.name"), `error: "Ana" is not true or false`},
		{op(OpAnd, broken, false), `false`},
		{op(OpAnd, broken, true), `error: cannot order`},
		{op(OpOr, broken, true), `true`},
		{op(OpNot, broken), `error: cannot order`},
		{op(OpIndex, "data.tags", op(OpSubtract, "data.n", 6)), `"b"`},
		{op(OpTemplate, "topic", `1.50`, true, "data.nul", "data.word"), `"shop.order1.5truea\u0000b` + decomposed + `"`},
		{op(OpTemplate, `""`, "data.tags"), `error: use jsonencode()`},
		{op(OpObject, "data.name", 1, `"k"`, "data.none", `"Ana"`, 2), `{"Ana":2,"k":null}`},
	})
}

func TestIntegersKeepTheirDigits(t *testing.T) {
	integer := rapid.StringMatching(`-?[1-9][0-9]{0,60}`)
	rapid.Check(t, func(t *rapid.T) {
		a, b := integer.Draw(t, "a"), integer.Draw(t, "b")
		x, _ := new(big.Int).SetString(a, 10)
		y, _ := new(big.Int).SetString(b, 10)
		for _, c := range []evalCase{
			{op(OpAdd, a, b), new(big.Int).Add(x, y).String()},
			{op(OpSubtract, a, b), new(big.Int).Sub(x, y).String()},
			{op(OpModulo, a, b), new(big.Int).Rem(x, y).String()},
			{op(OpLess, a, b), Bool(x.Cmp(y) < 0).Raw()},
			{fn("tostring", a), `"` + a + `"`},
			{fn("jsondecode", fn("jsonencode", fn("tonumber", str(a)))), a},
		} {
			if got, err := c.e.Eval(&Scope{}); err != nil || got.Raw() != c.want {
				t.Fatalf("%s = %s, %v; want %s", c.e, got, err, c.want)
			}
		}
	})
}

func TestForExpressions(t *testing.T) {
	checkEval(t, sampleScope(t), []evalCase{
		{forEach("i", "tag", "data.tags", true, op(OpTemplate, "i", "tag")), `["0a","1b"]`},
		{forEach("", "tag", "data.tags", op(OpNotEqual, "tag", `"a"`), "tag"), `["b"]`},
		{forEach("k", "v", "data.o", true, "k"), `["a","z"]`},
		{forEach("i", "tag", "data.tags", true, "i", "tag"), `{"a":0,"b":1}`},
		{forEach("", "v", "data.tags", true, op(OpList, forEach("", "v", "data.o.a", true, "v"), "v")), `[[[1,2],"a"],[[1,2],"b"]]`},
		{forEach("", "tag", "data.tags", true, "tag", `"k"`), `error: two items have the key "k"`},
		{forEach("", "v", "data.name", true, "v"), `error: is not a list or an object`},
	})
}

func TestLookupsInALoopMatchThoseOutside(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := &Scope{Data: Raw(drawJSON(t, 2))}
		for _, key := range append(someScalars, `"b"`, `"length"`) {
			for _, e := range []*Expr{op(OpIndex, "data", key), fn("contains", "data", key), node("data.a")} {
				want, wantErr := e.Eval(s)
				got, err := forEach("", "v", `[1,2]`, true, e).Eval(s)
				if (err != nil) != (wantErr != nil) || err == nil && got != List(want, want) {
					t.Fatalf("%s on %s is %s, %v in a loop, and %s, %v outside", e, s.Data, got, err, want, wantErr)
				}
			}
		}
	})
}

func BenchmarkLookupsInALoop(b *testing.B) {
	for _, n := range []int64{1000, 100_000} {
		var ids []Value
		for id := range n {
			ids = append(ids, Int(id))
		}
		s := &Scope{Data: Object(Member{"ids", List(ids...)})}
		e := forEach("i", "id", "data.ids", fn("contains", "data.ids", "id"), op(OpIndex, "data.ids", "i"))
		b.Run(Int(n).Raw(), func(b *testing.B) {
			for b.Loop() {
				if got, err := e.Eval(s); err != nil || got.countItems() != n {
					b.Fatal(got.Brief(), err)
				}
			}
		})
	}
}

func TestEscapes(t *testing.T) {
	escape := func(manner string, operand any) *Expr { return named(OpEscape, manner, operand) }
	checkEval(t, sampleScope(t), []evalCase{
		{escape(EscapeURL, str("a b+/?#&=%é-._~")), `"a%20b%2B%2F%3F%23%26%3D%25%C3%A9-._~"`},
		{escape(EscapeURL, "data.n"), `"7"`},
		{escape(EscapeURL, `"."`), `error: would change the path`},
		{escape(EscapeURL, `".."`), `error: would change the path`},
		{escape(EscapeJSON, str("a\n\"b\"")), `"\"a\\n\\\"b\\\"\""`},
		{escape(EscapeJSON, "data.o"), `"{\"z\":1,\"a\":[1,2]}"`},
		{escape(EscapeJSON, "data.none"), `"null"`},
		{escape(EscapeToken, "data.n"), `"7"`},
		{escape(EscapeToken, `"a.b"`), `error: not one plain token`},
		{escape(EscapeToken, `">"`), `error: not one plain token`},
		{escape(EscapeToken, `"a\r\nb"`), `error: not one plain token`},
		{escape(EscapeToken, `""`), `error: it is empty`},
	})
}

func TestSecrets(t *testing.T) {
	checkEval(t, &Scope{}, []evalCase{{node("secret.TOKEN"), "error: secret.TOKEN cannot be read here"}})
	s := &Scope{Secret: func(name string) (string, error) {
		if name != "TOKEN" {
			return "", errors.New("no secret " + name)
		}
		return "hunter2", nil
	}}
	checkEval(t, s, []evalCase{
		{op(OpTemplate, `"Bearer "`, "secret.TOKEN"), `"Bearer hunter2"`},
		{node("secret.OTHER"), "error: no secret OTHER"},
	})
	for _, e := range []*Expr{
		fn("tonumber", fn("substr", "secret.TOKEN", 0, 6)),
		forEach("", "v", op(OpList, "secret.TOKEN"), true, fn("age", "v")),
	} {
		if _, err := e.Eval(s); err == nil || strings.Contains(err.Error(), "hunter") {
			t.Errorf("%s fails with %v, want an error that does not quote the secret", e, err)
		}
	}
}

func TestResultsAreBounded(t *testing.T) {
	const tooLarge = "error: over the limit of 32 MiB"
	s := &Scope{Data: Text(strings.Repeat("x", 1<<20)), Rows: Raw("[" + strings.Repeat("0,", 99) + "0]")}
	many := make([]any, 33)
	for i := range many {
		many[i] = "data"
	}
	checkEval(t, s, []evalCase{
		{op(OpTemplate, many...), tooLarge},
		{op(OpList, many...), tooLarge},
		{forEach("", "v", "rows", true, "data"), tooLarge},
		{fn("join", "data", "rows"), tooLarge},
		{fn("replace", "data", `"x"`, "data"), tooLarge},
		{fn("replace", "data", `"/x+/"`, str(strings.Repeat("$0", 1000))), tooLarge},
	})
	nested := forEach("", "a", "rows", true, forEach("", "b", "rows", false, "b"))
	ev := evaluator{scope: s, turns: maxTurns - 5000}
	if _, err := ev.eval(nested); !errors.Is(err, errTooManyTurns) {
		t.Errorf("%s fails with %v, want it stopped", nested, err)
	}
}

func TestWhy(t *testing.T) {
	for want, e := range map[string]*Expr{
		``:                                 op(OpEqual, "data.n", 7),
		`data.n > 9 is false: data.n is 7`: op(OpAnd, "data.yes", op(OpGreater, "data.n", 9), "data.gone"),
		`data.gone is absent`:              node("data.gone"),
		`data.name: "Ana" is not a number`: op(OpLess, op(OpAdd, "data.name", 1), 1),
		`data.tags.length == "3" is false: data.tags.length is 2`:                     daemon(t, `data.n == "7" && data.tags.length == "3"`),
		`data.a || data.a || data.none is false: data.a is absent, data.none is null`: op(OpOr, "data.a", "data.a", "data.none"),
	} {
		if got := e.Why(sampleScope(t)); got != want {
			t.Errorf("Why(%s) = %q, want %q", e, got, want)
		}
	}
}

func TestCommonFiltersDoNotAllocate(t *testing.T) {
	s := &Scope{Data: Raw(`{"kind": "order", "total": 12, "tags": ["a", "b"], "who": {"name": "Ana"}}`)}
	e := op(OpAnd, op(OpEqual, "data.kind", `"order"`), op(OpGreater, "data.total", 10), fn("contains", "data.tags", `"b"`),
		fn("startswith", "data.who.name", `"A"`), op(OpNot, op(OpEqual, "data.gone", 1)), daemon(t, `data.total == "12"`))
	allocations := testing.AllocsPerRun(100, func() {
		if holds, err := e.Test(s); !holds {
			t.Fatal(e.Why(s), err)
		}
	})
	if allocations > 0 {
		t.Errorf("%v allocations for each event", allocations)
	}
}
