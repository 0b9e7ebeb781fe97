package expr

import (
	"strings"
	"testing"
	"unicode/utf8"
)

func TestMessageTemplates(t *testing.T) {
	long := strings.Repeat("x", 299)
	for _, c := range []struct{ template, data, want string }{
		{"{{topic}}: {{ data.a.1.b }}!", `{"a": [0, {"b": "hi"}]}`, "t.x: hi!"},
		{"{{ data.gone }} {{row.id}} {{data}} {{}} {{data.a", `{"a": 1}`, "{{ data.gone }} {{row.id}} {{data}} {{}} {{data.a"},
		{"[{{data.a}}] {{data.b}} {{data.c}}", `{"a": null, "b": {"k": [1, true]}, "c": 9007199254740993}`, `[] {"k":[1,true]} 9007199254740993`},
		{`{"k":{{data.a}}}`, `{"a": 1.0}`, `{"k":1}`},
		{"{{data.a}}", `{"a": "{{data.b}}", "b": "no"}`, "{{data.b}}"},
		{"a\n{{data.a}}", `{"a": "1\r\n2\n3\u20284"}`, "a\n1 2 3 4"},
		{"{{data.a}} {{data.b}}", `{"a": "out", "b": 1, "data": {"a": "in"}}`, "in {{data.b}}"},
		{"{{data.a}}", `{"a": "out", "data": null}`, "out"},
		{"{{data.a}}", `{"a": "` + long + `é"}`, long + "é"},
		{"{{data.a}}", `{"a": "` + long + `éx"}`, long + "é..."},
		{"{{data.a}}", `{"a": "` + long + `👍"}`, long + "..."},
	} {
		got, err := ParseTemplate(c.template, InMessage).Eval(&Scope{Data: Raw(c.data), Topic: Text("t.x")})
		if err != nil || got.String() != c.want {
			t.Errorf("%q on %.60s = %q, %v; want %q", c.template, c.data, got, err, c.want)
		}
	}
}

func TestSessionTemplates(t *testing.T) {
	long := strings.Repeat("X ", 400)
	s := &Scope{Data: Raw(`{"id": 7, "long": "` + long + `", "none": null, "empty": "", "data": {"id": 8}}`)}
	checkEval(t, s, []evalCase{
		{ParseTemplate("chat-{{data.id}}", InSession), `"chat-7"`},
		{ParseTemplate("{{data.long}}", InSession), `"` + long + `"`},
		{ParseTemplate("chat-{{data.gone}}", InSession), `error: data.gone is absent`},
		{ParseTemplate("chat-{{data.none}}", InSession), `error: data.none is absent`},
		{ParseTemplate("chat-{{data.empty}}", InSession), `error: data.empty is absent`},
	})
}

func FuzzTemplate(f *testing.F) {
	for _, seed := range []string{"plain", "a {{topic}} b {{ data.a.0 }}", "{{{data.a}}}", "{{x}} {{data.}} }}{{"} {
		f.Add(seed, "line\nbreak")
	}
	f.Fuzz(func(t *testing.T, template, value string) {
		if !utf8.ValidString(template) {
			return
		}
		e := ParseTemplate(template, InMessage)
		if text, ok := e.TemplateText(); !ok || text != template {
			t.Fatalf("it reads back as %q", text)
		}
		if got, err := e.Eval(&Scope{}); err != nil || got.String() != template {
			t.Fatalf("with nothing to fill in, it gives %q, %v", got, err)
		}
		got, err := e.Eval(&Scope{Topic: Text(value), Data: Object(Member{"a", Text(value)})})
		if err != nil || strings.Count(got.String(), "\n") > strings.Count(template, "\n") {
			t.Fatalf("a value added a line: %q, %v", got, err)
		}
	})
}
