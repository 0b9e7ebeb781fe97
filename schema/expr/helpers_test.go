package expr

import (
	"fmt"
	"strings"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/tidwall/gjson"
	"pgregory.net/rapid"
)

const (
	composed   = "caf\u00e9"
	decomposed = "cafe\u0301"
)

// node reads a test's shorthand: an expression, a JSON literal or a dotted path.
func node(operand any) *Expr {
	if e, ok := operand.(*Expr); ok {
		return e
	}
	text := fmt.Sprint(operand)
	if gjson.Valid(text) {
		return Literal(Raw(text))
	}
	path := strings.Split(text, ".")
	return Ref(path[0], path[1:]...)
}

func op(o Op, operands ...any) *Expr {
	e := &Expr{Op: o}
	for _, operand := range operands {
		e.Args = append(e.Args, node(operand))
	}
	return e
}

func named(o Op, name string, operands ...any) *Expr {
	e := op(o, operands...)
	e.Name = name
	return e
}

func fn(name string, args ...any) *Expr { return named(OpCall, name, args...) }

func str(text string) *Expr { return Literal(Text(text)) }

func forEach(key, value string, args ...any) *Expr {
	e := op(OpFor, args...)
	e.Path = []string{key, value}
	return e
}

func daemon(t testing.TB, filter string) *Expr {
	t.Helper()
	e, err := ParseFilter(filter)
	if err != nil {
		t.Fatal(err)
	}
	return e
}

// sampleScope is 22:30 on 1 March in São Paulo, when it is 2 March in UTC.
func sampleScope(t testing.TB) *Scope {
	t.Helper()
	zone, err := time.LoadLocation("America/Sao_Paulo")
	if err != nil {
		t.Fatal(err)
	}
	return &Scope{
		Data: Raw(`{"name": "Ana", "none": null, "n": 7, "yes": true, "id": 123456789012345678901234567890,
			"tags": ["a", "b"], "o": {"z": 1, "a": [1, 2]}, "word": "` + decomposed + `", "nul": "a\u0000b"}`),
		Topic: Text("shop.order"),
		Now:   time.Date(2027, 3, 2, 1, 30, 0, 0, time.UTC),
		Zone:  zone,
	}
}

// evalCase wants a value as JSON, or "error: " and a part of the message.
type evalCase struct {
	e    *Expr
	want string
}

func checkEval(t *testing.T, s *Scope, cases []evalCase) {
	t.Helper()
	for _, c := range cases {
		got, err := c.e.Eval(s)
		if part, wantsError := strings.CutPrefix(c.want, "error: "); wantsError {
			if err == nil || !strings.Contains(err.Error(), part) {
				t.Errorf("%.200s = %s, %v; want an error with %q", c.e, got.Brief(), err, part)
			}
		} else if err != nil || got.Compact().Raw() != c.want {
			t.Errorf("%.200s = %s, %v; want %s", c.e, got.Raw(), err, c.want)
		}
	}
}

// The generators draw from few keys and scalars, so that values often meet.
var (
	someKeys    = []string{"a", "b", "0", "length", composed, decomposed}
	someScalars = []string{
		`null`, `true`, `false`, `0`, `-0`, `1`, `1.0`, `10e-1`, `-1`, `12`, `0.5`, `1e50`, `1` + strings.Repeat("0", 50),
		`9007199254740992`, `9007199254740993`, `""`, `"1"`, `"a"`, `"\u0061"`, `"ab"`, `"true"`, `"null"`, `"a\nb"`,
		`"` + composed + `"`, `"` + decomposed + `"`, `"cafe"`, `"2027-03-01"`,
	}
)

func drawJSON(t *rapid.T, depth int) string {
	switch shape := rapid.IntRange(0, 3).Draw(t, "shape"); {
	case depth == 0 || shape < 2:
		return rapid.SampledFrom(someScalars).Draw(t, "scalar")
	case shape == 2:
		return drawObject(t, depth)
	}
	items := make([]string, rapid.IntRange(0, 2).Draw(t, "items"))
	for i := range items {
		items[i] = drawJSON(t, depth-1)
	}
	return "[" + strings.Join(items, " , ") + "]"
}

func drawObject(t *rapid.T, depth int) string {
	members := make([]string, rapid.IntRange(0, 5).Draw(t, "members"))
	for i := range members {
		members[i] = `"` + rapid.SampledFrom(someKeys).Draw(t, "key") + `": ` + drawJSON(t, depth-1)
	}
	return "{" + strings.Join(members, ",") + "}"
}
