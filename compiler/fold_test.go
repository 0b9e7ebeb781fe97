package compiler_test

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"ravi/compiler"
	"ravi/schema/expr"
)

// compileValue compiles an expression where every run-time form is allowed.
func compileValue(text string) (e *expr.Expr, findings string) {
	project, found := compiler.Compile(oneFile(inTrigger("publish \"s\" {\n topic = \"out\"\n data = ["+text+"]\n}")), compiler.Options{})
	if len(found) > 0 {
		return nil, describe(project, found)
	}
	list := project.Manifest.Jobs[0].Steps[0].Publish.Data
	if value, constant := list.Constant(); constant {
		return expr.Literal(value.Get("0")), ""
	}
	return list.Args[0], ""
}

func inTrigger(steps string) string {
	return "routine \"r\" {\ntrigger \"t\" {\ntopic = \"in\"\n" + steps + "\n}\n}\n"
}

func TestFolding(t *testing.T) {
	for text, want := range map[string]string{
		`duration("24h") / 2`:                                              `43200`,
		`age("2027-01-01T00:00:00Z")`:                                      `(call age "2027-01-01T00:00:00Z")`,
		`data.a[0]["b c"].d`:                                               `data.a.0.b c.d`,
		`data[lower("KEY")][data.i].x`:                                     `(index (index data.key data.i) "x")`,
		`(true ? data.a : data.b).c`:                                       `data.a.c`,
		`"a${1 + 1}${"b${data.x}"}c"`:                                      `(template "a2b" data.x "c")`,
		`data.a == 1 && true && (data.b || data.c) && !data.d`:             `(&& (== data.a 1) (|| data.b data.c) (! data.d))`,
		`false && {}.a`:                                                    `false`,
		`try({}.a, data.b, 1, 2)`:                                          `(call try data.b 1)`,
		`[can({}.a), can(1), has({ a = 1 }.a)]`:                            `[false,true,true]`,
		`[for n in [1, 2, 3] : data.a[n] if n > 1]`:                        `(list data.a.2 data.a.3)`,
		`[for n in [1, 2] : n if n > data.a]`:                              `(for  n [1,2] (> n data.a) n)`,
		`{ for k, v in data.a : k => v }`:                                  `(for k v data.a true v k)`,
		`{ for w in ["ab", "ac", "b"] : substr(w, 0, 1) => w...}`:          `{"a":["ab","ac"],"b":["b"]}`,
		`[{ a = 1 }, { a = 2 }][*].a`:                                      `[1,2]`,
		`merge({ b = data.b }, null, { a = 1 })`:                           `(object "a" 1 "b" data.b)`,
		`merge(data.a, { a = 1 })`:                                         `(call merge data.a {"a":1})`,
		`max(0, data.ids...)`:                                              `(call max 0 data.ids)`,
		`distinct([1, "1", 1])`:                                            `[1,"1"]`,
		`length(flatten([[trigger.t], distinct([trigger.t, trigger.t])]))`: `2`,
		`max([1, 5]...)`:                                                   `5`,
		`lookup({ a = 1 }, "b", data.c)`:                                   `data.c`,
		`format("%s-%03d", "a", 7)`:                                        `"a-007"`,
		`[alltrue([true, false]), anytrue([false, true])]`:                 `[false,true]`,
		`base64decode(base64encode("é"))`:                                  `"é"`,
		`jsondecode("{\"é\":1,\"e\\u0301\":1}")`:                           `{"é":1}`,
		`jsondecode("12345678901234567890123")`:                            `12345678901234567890123`,
		`contains(toset(["a"]), "a") && toset(["a"]) == ["a"]`:             `true`,
	} {
		if e, findings := compileValue(text); e == nil {
			t.Errorf("%s: %s", text, findings)
		} else if got := form(e); got != want {
			t.Errorf("%s gives %s, want %s", text, got, want)
		}
	}
}

// constants has each leaf as HCL and as JSON, by the letter of its kind.
var constants = map[byte][][2]string{
	'T': {{`"a"`, `"a"`}, {`""`, `""`}, {`" É,👍🏽<"`, `" É,👍🏽<"`}, {`"12"`, `"12"`}, {`"$${x}\n"`, `"${x}\n"`}},
	'N': {{"0", "0"}, {"3", "3"}, {"0.1", "0.1"}, {"9007199254740993", "9007199254740993"}},
	'B': {{"true", "true"}, {"false", "false"}},
	'L': {{"[]", "[]"}, {`["b", "a"]`, `["b","a"]`}},
	'O': {{"{}", "{}"}, {`{ a = "x", b = null }`, `{"a":"x","b":null}`}},
}

// forms has the ways to build a value of each kind. <K> stands for one of kind K.
var forms = map[byte][]string{
	'T': {`"a${<T>}${<N>}"`, `"%{if <B>}y${<B>}%{else}n%{endif}"`, `"%{for v in <L>}${v};%{endfor}"`, "upper(<T>)", "trimspace(<T>)", "substr(<T>, 1, 2)",
		"join(<T>, <L>)", "jsonencode(<O>)", "tostring(<N>)", "replace(<T>, <T>, <T>)", "urlencode(<T>)", "sha256(<T>)", "coalesce(<T>, <T>)",
		"try(<O>.a, <T>)", "try(<L>[<N>], <T>)", "(<B> ? <T> : <T>)"},
	'N': {"(<N> + <N>)", "(<N> - <N>)", "(<N> * <N>)", "(<N> / <N>)", "(<N> % <N>)", "(-<N>)", "length(<T>)", "length(<L>)", "length(<O>)",
		"ceil(<N>)", "floor(<N>)", "abs(<N>)", "min(<N>, <N>)", "max([<N>, <N>]...)", "sum([<N>, <N>])"},
	'B': {"(<B> && <B>)", "(<B> || <B> || <B>)", "(!<B>)", "(<N> < <N>)", "(<T> == <T>)", "(<N> != <T>)", "(<L> == <L>)", "(<O> == <O>)",
		"contains(<L>, <T>)", "startswith(<T>, <T>)", "has(<O>.b)", "has(<L>[1])", "alltrue([<B>, <B>])", "anytrue([<B>, <B>])"},
	'L': {"[<T>, <T>]", "concat(<L>, <L>)", `split(",", <T>)`, "[for v in <L> : lower(v) if <B>]", "[for k, v in <O> : k]", `[for i, v in <L> : "${i}${v}"]`, "([<O>][*].a)",
		"sort(<L>)", "distinct(<L>)", "reverse(<L>)", "flatten([<L>, <T>])", "slice(<L>, 0, 1)", "keys(<O>)", "values(<O>)"},
	'O': {"{ b = <N>, a = <T> }", "merge(<O>, <O>)", "{ (<T>) = <B> }", "{ for v in <L> : v => <N> }", "jsondecode(jsonencode(<O>))"},
}

// written is one expression three ways: with constants for leaves, with paths
// into data, and with some of each.
type written struct{ constant, runTime, mixed string }

func drawExpression(t *rapid.T, kind byte, depth int, data *[]string) written {
	if depth == 0 || rapid.IntRange(0, 4).Draw(t, "leaf") == 4 {
		leaf := rapid.SampledFrom(constants[kind]).Draw(t, "constant")
		path := fmt.Sprintf("data[%d]", len(*data))
		*data = append(*data, leaf[1])
		return written{leaf[0], path, rapid.SampledFrom([]string{leaf[0], path}).Draw(t, "time")}
	}
	text := rapid.SampledFrom(forms[kind]).Draw(t, "form")
	var w written
	for i := 0; i < len(text); i++ {
		part := written{text[i : i+1], text[i : i+1], text[i : i+1]}
		if text[i] == '<' && text[i+2] == '>' {
			part = drawExpression(t, text[i+1], depth-1, data)
			i += 2
		}
		w = written{w.constant + part.constant, w.runTime + part.runTime, w.mixed + part.mixed}
	}
	return w
}

func anyKind(t *rapid.T) byte { return rapid.SampledFrom([]byte("TNBLO")).Draw(t, "kind") }

func TestFoldingAgreesWithTheRunner(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var data []string
		w := drawExpression(t, anyKind(t), 3, &data)
		folded, _ := compileValue(w.constant)
		if folded == nil {
			t.Skip("it has no value, as with a division by zero")
		}
		want, constant := folded.Constant()
		if !constant {
			t.Fatalf("%s did not fold", w.constant)
		}
		for _, text := range []string{w.runTime, w.mixed} {
			e, findings := compileValue(text)
			if e == nil && text == w.mixed {
				// A constant with no value is refused, even in a branch that the data would not take.
				continue
			}
			if e == nil {
				t.Fatalf("%s: %s", text, findings)
			}
			got, err := e.Eval(&expr.Scope{Data: expr.Raw("[" + strings.Join(data, ",") + "]")})
			if err != nil || got.Key() != want.Key() {
				t.Fatalf("%s folds to %s, but %s gives %s, %v", w.constant, want.Raw(), text, got.Raw(), err)
			}
		}
	})
}

func TestPrintedExpressionsCompileBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		e, _ := compileValue(drawExpression(t, anyKind(t), 3, new([]string)).mixed)
		if e == nil {
			t.Skip("it has no value, as with a division by zero")
		}
		if again, findings := compileValue(e.String()); again == nil || form(again) != form(e) {
			t.Fatalf("%s printed as %s compiles to %s%s", form(e), e, again, findings)
		}
	})
}
