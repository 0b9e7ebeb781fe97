package sheet

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"regexp"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"ravi/schema"
	"ravi/schema/expr"
)

func read(text string, base *schema.Base) (rows []expr.Value, err error) {
	err = Read([]byte(text), base, func(_ int, row expr.Value) { rows = append(rows, row) })
	return rows, err
}

func people() *schema.Base {
	return &schema.Base{Name: "people", Fields: []schema.Field{
		{Name: "full_name", Type: schema.TextField},
		{Name: "score", Type: schema.NumberField},
		{Name: "state", Type: schema.TextField, Default: json.RawMessage(`"new"`)},
	}}
}

func TestSavedFormsReadAlike(t *testing.T) {
	const want = `[{"full_name":"Zoë\nSá","score":1.5},{"full_name":"Al","score":null}]`
	for name, text := range map[string]string{
		"plain":         "full_name,score\n\"Zoë\nSá\",1.5\nAl,\n",
		"CRLF":          "full_name,score\r\n\"Zoë\r\nSá\",1.5\r\nAl,",
		"CR":            "full_name,score\r\"Zoë\rSá\",1.5\rAl,\r",
		"semicolons":    " Full Name ;SCORE\n\"Zoë\nSá\";1.5\nAl;\n",
		"decimal comma": "full_name;score\n\"Zoë\nSá\";1,50\nAl;\n",
		"tabs":          "full_name\tscore\tstate\n\"Zoë\nSá\"\t1.5\t\nAl\t\t\n",
		"sep line":      "sep=:\nfull_name:score\n\"Zoë\nSá\":1.5\nAl:\n",
		"title":         "People, March\n,\n\nid, full_name, score,\nr_1, \"Zoë\nSá\", 1.5,\n,,,\n\nr_2, Al,\n",
	} {
		if rows, err := read(text, people()); err != nil || expr.List(rows...).Raw() != want {
			t.Errorf("%s: got %s, %v", name, expr.List(rows...).Raw(), err)
		}
	}
}

func TestRefusalsNameThePlace(t *testing.T) {
	for text, want := range map[string]string{
		"Title\nfull_name;score\nA;1,5,0\n":              `line 3, column 2: field "score" takes a number`,
		"full_name,score\nA,\"1,5\"\n":                   `line 2, column 2: field "score" takes a number`,
		"full_name;score\nA;1,234\n":                     "line 2, column 2: in a file with semicolons",
		"full_name,score\nTotal,0.1\nB,0.2\nTotal,0.3\n": "line 4, column 1: this line is the total",
		"full_name;score\nA;1.234\n":                     "line 2, column 2: in a file with semicolons",
		"full_name,score\n\"A\nB\",1\nC\n":               "line 4, column 2: the line has 1 of the header's 2",
		"full_name,score\nA,1,5\n":                       `line 2, column 3: "5" has no header`,
		"full_name,score\nA,\"1\n":                       "line 2, column 2: extraneous or missing",
		"full_name,scor\n":                               `line 1, column 2: base people has no field "scor"`,
		"score,Score\n":                                  "line 1, column 2: column 1 is field score already",
		"full_name\nZo\xeb\n":                            "line 2: the text is not UTF-8",
		"A,1\nB,2\n":                                     "line 1: no header names a field",
		"id,full_name\nid,full_name\n":                   "line 2, column 1: this is the header again",
	} {
		if _, err := read(text, people()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func drawValue(t *rapid.T, kind schema.FieldType) expr.Value {
	piece := rapid.OneOf(rapid.String(), rapid.SampledFrom([]string{"=", "+", "-", "@", "＝", "'", `"`, `\N`, ",", ";", " ", "\t", "\r", "\n", "\r\n", "1"}))
	text := expr.Text(strings.Join(rapid.SliceOfN(piece, 0, 4).Draw(t, "text"), ""))
	number := expr.Int(rapid.Int64().Draw(t, "number"))
	at := time.UnixMilli(rapid.Int64Range(0, 4e12).Draw(t, "time")).UTC()
	choices := map[schema.FieldType][]expr.Value{
		schema.TextField: {text}, schema.NumberField: {number, expr.Raw("-1.234")}, schema.CheckboxField: {expr.Bool(true)},
		schema.SelectField: {expr.Text("+1"), expr.Text("a")}, schema.ListField: {expr.List(text, text)},
		schema.DateField: {expr.Text(at.Format(time.DateOnly))}, schema.TimeField: {expr.Time(at)},
		schema.JSONField: {text, number, expr.Object(expr.Member{Key: "k", Value: text})},
	}
	return rapid.SampledFrom(append(choices[kind], expr.Null())).Draw(t, "value")
}

func TestExportHasNoFormulaAndImportsAsItWas(t *testing.T) {
	kinds := []schema.FieldType{"text", "text", "number", "checkbox", "select", "list", "date", "time", "json"}
	formula, number := regexp.MustCompile(`^(\s*[=+@＝-]|[\t\r])`), regexp.MustCompile(`^-[\d.]+$`)
	rapid.Check(t, func(t *rapid.T) {
		base, members := &schema.Base{}, []expr.Member{}
		for i, kind := range kinds {
			field := schema.Field{Name: string(rune('a' + i)), Type: kind, Options: []string{"+1", "a"}}
			if rapid.Bool().Draw(t, "has a default") {
				field.Default = json.RawMessage(`"any"`)
			}
			value, err := field.Check(drawValue(t, kind))
			if err != nil {
				t.Fatal(err)
			}
			base.Fields, members = append(base.Fields, field), append(members, expr.Member{Key: field.Name, Value: value})
		}
		var file bytes.Buffer
		row := expr.Object(members...)
		if w, err := NewWriter(&file, base); err != nil || w.Write("r_1", row) != nil || w.Flush() != nil {
			t.Fatal("it could not be written")
		}
		if rows, err := read(file.String(), base); err != nil || len(rows) != 1 || rows[0].Raw() != row.Raw() {
			t.Fatalf("%s became %q, and then %v, %v", row.Raw(), file.String(), rows, err)
		}
		if found := regexp.MustCompile(`[;\t\r\n][" ]*[=+@＝-]`).FindString(file.String()); found != "" {
			t.Fatalf("with another separator, %q starts a formula in %q", found, file.String())
		}
		lines, err := csv.NewReader(&file).ReadAll()
		if err != nil {
			t.Fatal(err)
		}
		for _, cell := range lines[1] {
			if formula.MatchString(cell) && !number.MatchString(cell) {
				t.Fatalf("%q is a formula", cell)
			}
		}
	})
}
