package schema

import (
	"strings"
	"testing"

	"ravi/schema/expr"
)

// fieldCase wants the stored JSON, or "error: " and a part of the message.
type fieldCase struct {
	kind        FieldType
	given, want string
}

func checkField(t *testing.T, read func(*Field, string) (expr.Value, error), cases []fieldCase) {
	t.Helper()
	for _, c := range cases {
		f := &Field{Name: "f", Type: c.kind, Options: []string{"asked", "caf\u00e9", "Yes", "YES"}}
		got, err := read(f, c.given)
		if part, wantsError := strings.CutPrefix(c.want, "error: "); wantsError {
			if err == nil || !strings.Contains(err.Error(), part) || !strings.Contains(err.Error(), `field "f"`) {
				t.Errorf("%s %q gives %s, %v; want an error with %q", c.kind, c.given, got, err, part)
			}
			continue
		}
		if again, _ := f.Check(got); err != nil || got.Raw() != c.want || again != got {
			t.Errorf("%s %q gives %s, %v, and then %s; want %s", c.kind, c.given, got.Raw(), err, again.Raw(), c.want)
		}
	}
}

func TestFieldCheck(t *testing.T) {
	checkField(t, func(f *Field, raw string) (expr.Value, error) { return f.Check(expr.Raw(raw)) }, []fieldCase{
		{TextField, "\"cafe\u0301\"", "\"cafe\u0301\""},
		{TextField, `null`, `null`},
		{TextField, `12`, `error: use tostring()`},
		{NumberField, `9007199254740993`, `9007199254740993`},
		{NumberField, `"12"`, `error: use tonumber()`},
		{CheckboxField, `null`, `false`},
		{CheckboxField, `"true"`, `error: takes true or false`},
		{SelectField, `"cafe\u0301"`, "\"caf\u00e9\""},
		{SelectField, `"Asked"`, `error: Did you mean "asked"?`},
		{ListField, `null`, `[]`},
		{ListField, `[ "a", "b" ]`, `["a","b"]`},
		{ListField, `["a", 1]`, `error: one item is 1: use tostring()`},
		{ListField, `"a"`, `error: takes a list of text`},
		{DateField, `"2028-02-29"`, `"2028-02-29"`},
		{DateField, `"2027-02-29"`, `error: YYYY-MM-DD`},
		{TimeField, `"2027-03-01T22:00:00.1239-03:00"`, `"2027-03-02T01:00:00.123Z"`},
		{TimeField, `"9999-12-31T23:00:00-03:00"`, `error: a time with its offset`},
		{JSONField, `{"a": [1.0]}`, `{"a":[1.0]}`},
		{ApprovalField, `"pending"`, `"pending"`},
		{ApprovalField, `"asked"`, `error: one of pending, approved, rejected`},
	})
}

func TestFieldParse(t *testing.T) {
	checkField(t, (*Field).Parse, []fieldCase{
		{TextField, ` 007 `, `" 007 "`},
		{TextField, ``, `null`},
		{TextField, "caf\xe9", `error: not UTF-8`},
		{NumberField, ` +01.50 `, `1.5`},
		{NumberField, ` `, `null`},
		{NumberField, `1,234`, `error: write it as 1234.5`},
		{CheckboxField, ` YES`, `true`},
		{CheckboxField, `0`, `false`},
		{CheckboxField, `maybe`, `error: takes true or false`},
		{SelectField, " CAFE\u0301 ", "\"caf\u00e9\""},
		{SelectField, `Yes`, `"Yes"`},
		{SelectField, `yes`, `error: one of asked`},
		{ApprovalField, `Pending`, `"pending"`},
		{ListField, `a , "b, c",,d`, `["a","b, c","d"]`},
		{ListField, `12" pipe, b`, `error: write it as`},
		{ListField, `"open, b`, `error: write it as`},
		{ListField, `["a,b"]`, `["a,b"]`},
		{ListField, `[a]`, `error: not JSON`},
		{ListField, ``, `[]`},
		{DateField, ` 2027-02-01`, `"2027-02-01"`},
		{DateField, `01/02/2027`, `error: YYYY-MM-DD`},
		{TimeField, `2027-03-01 09:00:00-03:00`, `"2027-03-01T12:00:00.000Z"`},
		{DateField, `2027/02/01`, `"2027-02-01"`},
		{TimeField, `2027-03-01T09:00:00-0300`, `"2027-03-01T12:00:00.000Z"`},
		{TimeField, `2027-03-01 09:00:00.25+00`, `"2027-03-01T09:00:00.250Z"`},
		{TimeField, `2027-03-01T09:00Z`, `"2027-03-01T09:00:00.000Z"`},
		{TimeField, `2027-03-01T09:00:00`, `error: a time with its offset`},
		{TimeField, `next week`, `error: not "next week"`},
		{JSONField, `{"a": 1}`, `{"a":1}`},
		{JSONField, `hello`, `error: not JSON`},
	})
}
