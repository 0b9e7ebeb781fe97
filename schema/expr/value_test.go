package expr

import (
	"encoding/json"
	"maps"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"
)

func TestGetTakesKeysLiterally(t *testing.T) {
	v := Raw(`{"a.b": 1, "a": {"b": 2}, "*": 3, "#": 4, "@this": 5, "": 6, "0": 7, "\u006b": 8,
		"list": [10, [11]], "twice": 1, "twice": 9, "` + decomposed + `": 12}`)
	for want, paths := range map[string][][]string{
		"1": {{"a.b"}}, "2": {{"a", "b"}}, "3": {{"*"}}, "4": {{"#"}}, "5": {{"@this"}}, "6": {{""}}, "7": {{"0"}},
		"8": {{"k"}}, "9": {{"twice"}}, "10": {{"list", "0"}}, "11": {{"list", "1", "0"}}, "12": {{composed}, {decomposed}},
		"": {{"a*"}, {"list", "#"}, {"list", "2"}, {"list", "-1"}, {"list", "01"}, {"list", "99999999999999999999"}, {"*", "x"}},
	} {
		for _, path := range paths {
			if got := v.Get(path...).Raw(); got != want {
				t.Errorf("Get(%q) = %q, want %q", path, got, want)
			}
		}
	}
}

func TestMembersAndGetAgreeWithTheStandardLibrary(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		v := Raw(drawObject(t, 2))
		var want map[string]Value
		if err := json.Unmarshal([]byte(v.Raw()), &want); err != nil {
			t.Fatal(err)
		}
		if got := maps.Collect(v.Members()); !maps.Equal(got, want) || len(v.members()) != len(want) {
			t.Fatalf("Members() = %v, want %v", v.members(), want)
		}
		for key, value := range want {
			if got := v.Get(key); got != value {
				t.Fatalf("Get(%q) = %v, want %v", key, got, value)
			}
		}
	})
}

func TestTextPassesThroughUnchanged(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.String().Draw(t, "text") + "\x00<" + decomposed
		var decoded string
		err := json.Unmarshal([]byte(Text(text).Raw()), &decoded)
		if got := Object(Member{text, List(Text(text))}).Get(text, "0").String(); err != nil || decoded != text || got != text {
			t.Fatalf("%q came back as %q and %q, %v", text, got, decoded, err)
		}
	})
}

func TestConstructors(t *testing.T) {
	at := time.Date(2027, 3, 1, 9, 0, 0, 0, time.FixedZone("", -3*3600))
	got := Object(Member{"gone", Value{}}, Member{"at", Time(at)}, Member{"l", List(Int(-1), Bool(true), Value{}, Text("<\xff"))})
	if want := `{"at":"2027-03-01T12:00:00.000Z","l":[-1,true,null,"<\ufffd"]}`; got.Raw() != want {
		t.Errorf("got %s, want %s", got.Raw(), want)
	}
	encoded, err := json.Marshal(struct {
		Set, Null Value
		Gone      Value `json:",omitzero"`
	}{Set: Raw("9007199254740993")})
	if want := `{"Set":9007199254740993,"Null":null}`; err != nil || string(encoded) != want {
		t.Errorf("got %s, %v; want %s", encoded, err, want)
	}
}

func TestParse(t *testing.T) {
	nested := func(depth int) string { return strings.Repeat("[", depth) + strings.Repeat("]", depth) }
	for _, good := range []string{nested(100), " 1\r\n", "\uFEFF{}", `["\"` + strings.Repeat("[", 200) + `"]`} {
		if v, err := Parse([]byte(good)); err != nil || !json.Valid([]byte(v.Raw())) {
			t.Errorf("Parse(%.20q) = %v, %v", good, v, err)
		}
	}
	for bad, want := range map[string]string{
		nested(101): "more than 100 deep at line 1, column 101", nested(1 << 20): "more than 100 deep",
		"{\n \"é\": x}": "line 2, column 7", "": "unexpected end", "1 2": "line 1, column 3",
	} {
		if _, err := Parse([]byte(bad)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Parse(%.20q) fails with %v, want %q", bad, err, want)
		}
	}
}

func TestCompareOrdersValues(t *testing.T) {
	// The values of one line are equal, and the lines rise.
	lines := [][]string{
		{`null`}, {`false`}, {`true`}, {`-1e400`}, {`-12`}, {`-2`}, {`0`, `-0`, `0.0e9`}, {`1e-400`}, {`0.5`, `5E-1`},
		{`2`, `2.00`}, {`12`}, {`9007199254740992`}, {`9007199254740993`}, {`1e50`, `1` + strings.Repeat("0", 50)},
		{`""`}, {`"2"`}, {`"a"`, `"\u0061"`}, {`"` + composed + `"`, `"` + decomposed + `"`},
		{`[1,2]`, `[ 1.0, 2 ]`}, {`[2,1]`}, {`{"a":1,"b":2}`, `{"b":2,"a":0,"a":1}`},
	}
	for i, line := range lines {
		for j, other := range lines {
			for _, a := range line {
				for _, b := range other {
					if got := Compare(Raw(a), Raw(b)); got != max(-1, min(1, i-j)) {
						t.Errorf("Compare(%s, %s) = %d", a, b, got)
					}
				}
			}
		}
	}
}

func TestKeyEqualAndCompareAgree(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		values := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) Value { return Raw(drawJSON(t, 2)) }), 12, 12).Draw(t, "values")
		for _, a := range values {
			for _, b := range values {
				if same := a.Key() == b.Key(); Equal(a, b) != same || (Compare(a, b) == 0) != same || Compare(a, b) != -Compare(b, a) {
					t.Fatalf("%s and %s: keys %s and %s, Equal %v, Compare %d", a.Raw(), b.Raw(), a.Key(), b.Key(), Equal(a, b), Compare(a, b))
				}
			}
		}
	})
}

func FuzzParse(f *testing.F) {
	for _, seed := range append(someScalars, `{"a":[1,{"b":"\ud83d"}],"a":2}`, `[1,]`, "\"\xff\"") {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, raw []byte) {
		v, err := Parse(raw)
		if err != nil {
			if _, deep := tooDeep(raw); json.Valid(raw) && !deep {
				t.Fatalf("valid JSON was refused: %v", err)
			}
			return
		}
		for _, written := range []string{v.Raw(), v.Key(), tidy(v).Raw(), v.Compact().Raw()} {
			if !json.Valid([]byte(written)) {
				t.Fatalf("%q is not JSON", written)
			}
		}
		if !Equal(v, v.Compact()) {
			t.Fatalf("%s differs from its compact form", v.Raw())
		}
	})
}
