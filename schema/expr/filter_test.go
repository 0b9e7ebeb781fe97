package expr

import (
	"encoding/json"
	"errors"
	"os"
	"reflect"
	"strings"
	"testing"
)

type filterCase struct {
	Filter     string
	Data, Want Value
}

func filterCases(t testing.TB) (cases []filterCase) {
	t.Helper()
	raw, err := os.ReadFile("testdata/filters.json")
	if err == nil {
		err = json.Unmarshal(raw, &cases)
	}
	if err != nil || len(cases) == 0 {
		t.Fatal("no cases: ", err)
	}
	return cases
}

func TestFiltersAnswerAsTheDaemonDoes(t *testing.T) {
	for _, c := range filterCases(t) {
		got := Text("invalid")
		if e, err := ParseFilter(c.Filter); err == nil {
			holds, err := e.Test(&Scope{Data: c.Data})
			if err != nil {
				t.Errorf("%s: %v", c.Filter, err)
			}
			got = Bool(holds)
		}
		if got != c.Want {
			t.Errorf("%s on %s is %s, want %s", c.Filter, c.Data, got, c.Want)
		}
	}
}

func TestFilterErrorsNameThePlace(t *testing.T) {
	for filter, want := range map[string]SyntaxError{
		`data.n == 42`:            {10, `expected a value in quotes, as "42" or "true", found "42"`},
		`data.n > "3"`:            {7, `expected ==, !=, startsWith, endsWith or includes, found ">"`},
		`data.a == "1" and x`:     {14, `expected &&, || or the end of the filter, found "and"`},
		`(data.a == "1"`:          {14, `expected &&, || or ), but the filter ends`},
		`data.a == "1`:            {10, `this quote is never closed`},
		`stage == "x"`:            {0, `expected a path such as data.name, found "stage"`},
		strings.Repeat("(", 1e6):  {101, `the filter is nested more than 100 deep`},
		strings.Repeat("!", 1000): {101, `the filter is nested more than 100 deep`},
	} {
		_, err := ParseFilter(filter)
		if got, ok := errors.AsType[*SyntaxError](err); !ok || *got != want {
			t.Errorf("%.30s fails with %v, want %v", filter, err, want.Error())
		}
	}
}

func TestNativeExpressionsHaveNoFilterText(t *testing.T) {
	for _, e := range []*Expr{nil, op(OpEqual, "data.a", `"1"`), op(OpNot, op(OpAnd, daemon(t, `data.a == "1"`), "data.b"))} {
		if text, ok := e.FilterText(); ok {
			t.Errorf("%s has the filter text %q", e, text)
		}
	}
}

func FuzzFilter(f *testing.F) {
	for _, c := range filterCases(f) {
		f.Add(c.Filter, c.Data.Raw())
	}
	f.Add(strings.Repeat("!", maxNesting)+`data.a == "1"`, "{}")
	f.Fuzz(func(t *testing.T, filter, data string) {
		e, err := ParseFilter(filter)
		if syntax, ok := errors.AsType[*SyntaxError](err); err != nil && (!ok || syntax.Offset > len(filter)) {
			t.Fatalf("the error has no place: %v", err)
		}
		if e == nil {
			return
		}
		for _, quote := range []string{`"`, `'`} {
			text, _ := e.filterText(quote)
			if again, err := ParseFilter(text); err != nil || !reflect.DeepEqual(again, e) {
				t.Fatalf("%s reads back as %s, %v", text, again, err)
			}
		}
		s := &Scope{}
		s.Data, _ = Parse([]byte(data))
		holds, err := e.Test(s)
		if err != nil || holds != (e.Why(s) == "") || holds && len(NewIndex([]*Expr{e}).Candidates(s, nil)) != 1 {
			t.Fatalf("Test gives %v, %v, and Why or the index disagrees", holds, err)
		}
	})
}
