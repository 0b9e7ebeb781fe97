package compiler_test

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"ravi/compiler"
)

func TestLimits(t *testing.T) {
	const nesting, work = "limit of 100 levels", "limit of 4 million"
	nest := func(open, inner, shut string, depth int) string {
		return "locals {\n a = " + strings.Repeat(open, depth) + inner + strings.Repeat(shut, depth) + "\n}"
	}
	doubling := func(first, form string) string {
		lines := []string{"a0 = " + first}
		for i := 1; i < 60; i++ {
			lines = append(lines, fmt.Sprintf("a%d = %s", i, strings.ReplaceAll(form, "@", fmt.Sprint("local.a", i-1))))
		}
		return "locals {\n" + strings.Join(lines, "\n") + "\n}"
	}
	for name, c := range map[string]struct{ text, want string }{
		"100 levels":   {nest("[", "1", "]", 100), ""},
		"long or":      {nest("false || ", "true", "", 1000), ""},
		"101 levels":   {nest("[", "1", "]", 101), nesting},
		"brackets":     {nest("(", "1", ")", 20_000), nesting},
		"decoys":       {nest(`["]", `, "1", "]", 20_000), nesting},
		"negations":    {nest("!", "true", "", 20_000), nesting},
		"conditionals": {nest("true ? 1 : ", "2", "", 20_000), nesting},
		"splats":       {nest("", "[]", "[*]", 20_000), nesting},
		"sums":         {nest("1 + ", "1", "", 20_000), nesting},
		"directives":   {`locals { a = "` + strings.Repeat("%{if true}", 20_000) + `" }`, nesting},
		"blocks":       {strings.Repeat("a {\n", 20_000), nesting},
		"yaml":         {`locals { a = yamldecode(replace(format("%300000s", ""), " ", "[")) }`, work},
		"file":         {"#" + strings.Repeat(" ", 4<<20), "limit of 4 MiB"},
		"range":        {"locals { a = range(1e9) }", "1024"},
		"nested for":   {"locals { a = [for a in range(1000) : [for b in range(1000) : [for c in range(1000) : 1]]] }", work},
		"product":      {"locals { a = setproduct(range(1000), range(1000), range(1000)) }", work},
		"width":        {`locals { a = format("%2000000000s", "") }`, work},
		"exponent":     {`locals { a = "a${1e99999999}" }`, work},
		"text":         {doubling(`"abcdefgh"`, `"${@}${@}"`), work},
		"lists":        {doubling("1", "[@, @]"), work},
		"project":      {"locals { a = format(\"%3000000s\", \"\") }\nroutine \"r\" {\n for_each = range(1000)\n owner = local.a\n}", "limit of 100 million"},
		"jobs":         {"routine \"r\" {\n for_each = [for i in range(1000) : i]\n" + strings.Repeat("cron \"c\" {}\n", 101) + "}", "100,000 jobs"},
	} {
		t.Run(name, func(t *testing.T) {
			project, findings := compiler.Compile(oneFile(c.text), compiler.Options{})
			if c.want == "" && len(findings) > 0 || c.want != "" && (len(findings) != 1 || !strings.Contains(findings[0].Message, c.want)) {
				t.Errorf("want %q, got:\n%.500s", c.want, describe(project, findings))
			}
		})
	}
}

func TestShippedFilesHaveALimit(t *testing.T) {
	files := oneFile(`routine "r" { files = ["*.bin"] }`)
	content := make([]byte, 17<<20)
	files["a.bin"], files["b.bin"] = &fstest.MapFile{Data: content}, &fstest.MapFile{Data: content}
	if project, findings := compiler.Compile(files, compiler.Options{}); len(findings) != 1 || !strings.Contains(findings[0].Message, "limit of 32 MiB") {
		t.Errorf("got:\n%s", describe(project, findings))
	}
}
