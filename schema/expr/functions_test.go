package expr

import (
	"fmt"
	"regexp"
	"testing"

	"pgregory.net/rapid"
)

func TestTextFunctions(t *testing.T) {
	checkEval(t, sampleScope(t), []evalCase{
		{fn("startswith", "data.word", str(composed)), `true`},
		{fn("startswith", "data.word", `"cafe"`), `false`},
		{fn("endswith", "data.id", `"890"`), `true`},
		{fn("strcontains", `"👍🏽"`, `"👍"`), `true`},
		{fn("strcontains", "data.tags", `"a"`), `error: is a list, not text`},
		{fn("matches", "data.word", `"^caf.$"`), `true`},
		{fn("matches", "data.name", `"^n"`), `false`},
		{fn("matches", "data.name", `"("`), `error: missing closing )`},
		{fn("lower", `"AÇÃO"`), `"ação"`},
		{fn("upper", `"ação"`), `"AÇÃO"`},
		{fn("trimspace", `" a b\r\n"`), `"a b"`},
		{fn("trimprefix", str(decomposed+decomposed), str(composed)), `"` + decomposed + `"`},
		{fn("trimsuffix", `"a.pdf.pdf"`, `".pdf"`), `"a.pdf"`},
		{fn("replace", `"a.b.c"`, `"."`, `"$1"`), `"a$1b$1c"`},
		{fn("replace", `"ab 12"`, `"/([a-z]+) (\\d+)/"`, `"$2 $1"`), `"12 ab"`},
		{fn("replace", `"a/b"`, `"/"`, `"-"`), `"a-b"`},
		{fn("length", `"👍🏽e\u0301\r\n"`), `3`},
		{fn("substr", `"👍🏽abc"`, 0, 2), `"👍🏽a"`},
		{fn("substr", `"hello"`, -3, -1), `"llo"`},
		{fn("substr", `"hello"`, 9, 2), `""`},
		{fn("substr", `"hello"`, `1.5`, 2), `error: not a whole number`},
		{fn("split", `","`, `"a,,b"`), `["a","","b"]`},
		{fn("split", `","`, `""`), `[""]`},
		{fn("urlencode", `"a b/é"`), `"a+b%2F%C3%A9"`},
		{fn("sha256", `"abc"`), `"ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"`},
	})
}

func TestCollectionsAndConversions(t *testing.T) {
	checkEval(t, sampleScope(t), []evalCase{
		{fn("contains", op(OpList, 1, str(composed)), "data.word"), `true`},
		{fn("contains", `["7"]`, "data.n"), `false`},
		{fn("contains", "data.name", `"A"`), `error: use strcontains()`},
		{fn("length", "data.tags"), `2`},
		{fn("length", `{"a":1,"a":2}`), `1`},
		{fn("length", 5), `error: is not text, a list or an object`},
		{fn("join", `"-"`, "data.tags", `[1,true]`), `"a-b-1-true"`},
		{fn("join", `"-"`, `[null]`), `error: the item null is not text`},
		{fn("concat", "data.tags", `[]`, `[[1]]`), `["a","b",[1]]`},
		{fn("merge", "data.o", "data.none", `{"z":2,"k":3}`), `{"z":2,"a":[1,2],"k":3}`},
		{fn("tostring", `1e3`), `"1000"`},
		{fn("tonumber", `"007.50"`), `7.5`},
		{fn("tonumber", `"1,5"`), `error: "1,5" is not a number`},
		{fn("tonumber", `"NaN"`), `error: is not a number`},
		{fn("jsonencode", `{"z": 1.0, "a": ["<\u00e9"]}`), `"{\"a\":[\"\\u003cé\"],\"z\":1}"`},
		{fn("jsondecode", `" {\"a\": [1]}"`), `{"a":[1]}`},
		{fn("jsondecode", `"{"`), `error: not JSON`},
		{fn("lower"), `error: no function lower takes 0 arguments`},
	})
}

func TestNumbersAndLists(t *testing.T) {
	checkEval(t, sampleScope(t), []evalCase{
		{fn("ceil", `1.01`), `2`},
		{fn("ceil", `-0.5`), `0`},
		{fn("floor", `-1.5`), `-2`},
		{fn("floor", `9007199254740993.9`), `9007199254740993`},
		{fn("abs", `"-0.25"`), `0.25`},
		{fn("max", 3, `[9007199254740993, 9007199254740992]`), `9007199254740993`},
		{fn("min", `"10"`, 9), `9`},
		{fn("max", `[]`), `error: no number to choose from`},
		{fn("max", "data.tags"), `error: the item "a" is not a number`},
		{fn("sum", `[0.1, 0.2, "3"]`), `3.3`},
		{fn("sum", `[]`), `0`},
		{fn("sum", `[1, null]`), `error: the item null is not a number`},
		{fn("alltrue", `[]`), `true`},
		{fn("alltrue", `[true, null]`), `false`},
		{fn("anytrue", `[false, "true"]`), `true`},
		{fn("anytrue", `[1]`), `error: the item 1 is not true or false`},
		{fn("distinct", `[1, "1", 1.0, {"a":1}, {"a": 1}]`), `[1,"1",{"a":1}]`},
		{fn("sort", `["b", 9, 10]`), `["10","9","b"]`},
		{fn("reverse", "data.tags"), `["b","a"]`},
		{fn("flatten", `[1, [[2], []], {"a":[3]}]`), `[1,2,{"a":[3]}]`},
		{fn("slice", "data.tags", 1, 2), `["b"]`},
		{fn("slice", "data.tags", 0, 3), `error: a list of 2 has no slice from 0 to 3`},
		{fn("keys", `{"z":1,"a":2}`), `["a","z"]`},
		{fn("values", `{"z":1,"a":2}`), `[2,1]`},
		{fn("base64encode", `"é:x"`), `"w6k6eA=="`},
	})
}

func TestTimes(t *testing.T) {
	checkEval(t, sampleScope(t), []evalCase{
		{node("now"), `"2027-03-02T01:30:00.000Z"`},
		{node("today"), `"2027-03-01"`},
		{op(OpLessEqual, `"2027-03-01"`, "today"), `true`},
		{op(OpLessEqual, `"2027-03-02"`, "today"), `false`},
		{op(OpLessEqual, "now", "today"), `true`},
		{op(OpLess, `"2027-03-02T09:00:00+09:00"`, "now"), `true`},
		{op(OpLess, `"2027-03-01T23:00:00-03:00"`, "now"), `false`},
		{op(OpLess, `"01/02/2027"`, "today"), `error: both must be a date`},
		{fn("age", `"2027-03-01T22:29:58.5-03:00"`), `1.5`},
		{fn("age", "today"), `81000`},
		{fn("age", `"2027-03-01T09:00:00"`), `error: a time with its offset`},
		{fn("duration", `"1d1h"`), `90000`},
		{fn("timeadd", "now", `"-1d"`), `"2027-03-01T01:30:00.000Z"`},
		{fn("timeadd", `"2027-03-01T09:00:00-03:00"`, `"90m"`), `"2027-03-01T10:30:00-03:00"`},
		{fn("timeadd", "today", `"-1d"`), `"2027-02-28"`},
		{fn("timeadd", "today", `"9h"`), `"2027-03-01T09:00:00-03:00"`},
		{fn("timeadd", `"9999-12-31"`, `"1d"`), `error: outside the years`},
		{fn("formatdate", `"EEE, DD MMM YYYY hh:mm:ss ZZZ"`, "now"), `"Mon, 01 Mar 2027 22:30:00 -0300"`},
		{fn("formatdate", `"H 'o''clock' aa, D/M/YY h Z"`, `"2027-03-01T12:00:00Z"`), `"9 o'clock am, 1/3/27 9 -03:00"`},
		{fn("formatdate", `"DD hh:mm"`, `"2018-11-04"`), `"04 01:00"`},
		{fn("formatdate", `"yyyy"`, "now"), `error: "yyyy" is not a part of a date`},
		{fn("formatdate", `"'at"`, "now"), `error: never closed`},
	})
}

func TestArity(t *testing.T) {
	for name, want := range map[string]string{"substr": "3 3 true", "join": "2 -1 true", "try": "1 -1 true", "file": "0 0 false"} {
		if got := fmt.Sprint(Arity(name)); got != want {
			t.Errorf("Arity(%s) = %s, want %s", name, got, want)
		}
	}
}

func TestFunctionsGiveJSONOrAnErrorForAnyArguments(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		for _, name := range FunctionNames() {
			least, _, _ := Arity(name)
			e := fn(name)
			for range least {
				e.Args = append(e.Args, node(drawJSON(t, 1)))
			}
			if v, err := e.Eval(&Scope{}); err == nil {
				if _, err := Parse([]byte(v.Raw())); err != nil {
					t.Fatalf("%s = %q: %v", e, v.Raw(), err)
				}
			}
		}
	})
}

func TestPatternCacheIsBounded(t *testing.T) {
	cache := patternCache{compiled: map[string]*regexp.Regexp{}}
	for n := range maxCachedPatterns + 20 {
		first, err := cache.compile(fmt.Sprint(n))
		if again, _ := cache.compile(fmt.Sprint(n)); err != nil || again != first {
			t.Fatalf("pattern %d was compiled twice, %v", n, err)
		}
	}
	if len(cache.compiled) != maxCachedPatterns {
		t.Errorf("%d patterns are cached", len(cache.compiled))
	}
}

func TestSlug(t *testing.T) {
	for text, want := range map[string]string{"[Tarefas · Fila]": "tarefas-fila", "Ação_2": "a-o-2", "👍": "", "abcdefghijklmnop": "abcdefghijkl"} {
		if got := Slug(text, 12); got != want {
			t.Errorf("Slug(%q) = %q, want %q", text, got, want)
		}
	}
}
