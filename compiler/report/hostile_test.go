package report_test

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/hashicorp/hcl/v2"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	gmtext "github.com/yuin/goldmark/text"
	"pgregory.net/rapid"

	"ravi/compiler/lint"
	"ravi/compiler/plan"
	"ravi/compiler/report"
	"ravi/compiler/source"
	"ravi/schema"
)

// hostile gives text that is made of what each format acts on.
func hostile() *rapid.Generator[string] {
	pieces := rapid.SampledFrom([]string{
		"`", "``", "```", "````", "~~~", "\n", "\n\n", "\r", " ", "    ", "\t", `\`, `\n`, `"`, "(", ")", ".", ":", ",", "|", "-", "---", "=", "*", "**", "_", "$",
		"</details>", "<details>", "<!--", "-->", "<img src=x>", "[a](b)", "![a](b)", "[^1]", "[ ]", "&#64;", "&lt;", "# ", "> ", "1.", "2)", "word", "a-b", "é",
		"@everyone", "@org/team", "#12", "GH-12", ":smile:", "www.example.com", "https://example.com", "a@example.com", "/close",
		"::", "::error::x", "::stop-commands::x", "##", "[", "##[error]", "%0A", "%", "{0}",
		"\x1b[2J", "\x00", "\x7f", "\u0085", "\u009b", "\u00a0", "\u200b", "\u200d", "\u2028", "\u202e", "\ufeff", "\xff", "👍🏽",
	})
	return rapid.Map(rapid.SliceOfN(rapid.OneOf(pieces, pieces, pieces, rapid.StringN(1, 2, -1)), 1, 7), func(parts []string) string {
		return strings.Join(parts, "")
	})
}

// filled returns a review with text from next wherever a project can put its own.
func filled(next func() string) *report.Review {
	file, line := next(), next()
	at := hcl.Range{Filename: file, Start: hcl.InitialPos, End: hcl.Pos{Line: 1, Column: 2, Byte: len(line)}}
	finding := func(level schema.Level) source.Finding {
		return source.Finding{Rule: "some-rule", Level: level, Address: next(), Message: "It " + next(), Fix: "Try " + next(), Range: at}
	}
	change := func(action plan.Action, risk plan.Risk) plan.Change {
		return plan.Change{
			Address: next(), Kind: "cron", Action: action, From: next(),
			Fields: []plan.Field{{Path: next(), Before: next(), After: next()}, {Path: "message", Before: `"a\nb"`, After: `"a\n` + next() + `"`}},
			Notes: []plan.Note{
				{Risk: risk, Text: "Reaches `" + next() + "`.", Private: next()},
				{Risk: plan.Info, Text: next() + " x", File: next(), Diff: plan.Hunks("::a::\nb\n", "::a::\n"+next())},
			},
		}
	}
	return &report.Review{
		Plan: &plan.Plan{
			Project: next(), Notes: []plan.Note{{Risk: plan.Caution, Text: "So " + next()}},
			Changes: []plan.Change{change(plan.Delete, plan.Danger), change(plan.Update, plan.Caution), change(plan.Create, plan.Info)},
		},
		Findings: []source.Finding{finding(schema.LevelError), finding(schema.LevelWarning)},
		Sources:  &source.Map{Files: map[string][]byte{file: []byte(line + next())}},
		Against:  next(), PathPrefix: next(),
	}
}

func hostileReview(t *rapid.T) *report.Review {
	return filled(func() string { return hostile().Draw(t, "text") })
}

// outline parses Markdown as GitHub does. It returns the tree without its text
// and its code spans, and the text that lies outside code.
func outline(markdown string) (tree, prose string) {
	content := []byte(markdown)
	parser := goldmark.New(goldmark.WithExtensions(extension.GFM, extension.Footnote)).Parser()
	var nodes, words strings.Builder
	_ = ast.Walk(parser.Parse(gmtext.NewReader(content)), func(n ast.Node, entering bool) (ast.WalkStatus, error) {
		switch n := n.(type) {
		case *ast.CodeSpan:
			words.WriteString(" ")
			return ast.WalkSkipChildren, nil
		case *ast.Text:
			if entering {
				words.Write(n.Value(content))
			}
		case *ast.HTMLBlock:
			html := regexp.MustCompile(`\d+ lines?|dir=[\w%+.~-]* project=[\w%+.~-]*`).ReplaceAll(n.Lines().Value(content), nil)
			fmt.Fprintf(&nodes, "%q\n", html)
		default:
			fmt.Fprintln(&nodes, entering, n.Kind())
			words.WriteString("\n")
		}
		return ast.WalkContinue, nil
	})
	return nodes.String(), words.String()
}

// active matches what GitHub acts on outside code: mentions, references, emoji
// codes, entities and mathematics.
var active = regexp.MustCompile(`[@#$&<>]|GH-\d|:[a-z]+:`)

func TestMarkdownKeepsItsShapeWhateverTheText(t *testing.T) {
	want, _ := outline(render(t, filled(func() string { return "plain" }), "markdown"))
	rapid.Check(t, func(t *rapid.T) {
		review := hostileReview(t)
		for _, file := range review.Sources.Files {
			if lint.Mask(nil)(string(file)) != string(file) {
				t.Skip("a line that looks like a secret is rightly left out")
			}
		}
		markdown := render(t, review, "markdown")
		tree, prose := outline(markdown)
		if tree != want {
			t.Fatalf("the text has changed the structure:\n%s", markdown)
		}
		if found := active.FindString(prose); found != "" {
			t.Fatalf("%q is outside code:\n%s", found, markdown)
		}
	})
}

func TestCompactMarkdownKeepsItsShapeWhateverTheText(t *testing.T) {
	deletions := crowd{deletions: 2000}.review().Plan.Changes
	crowded := func(next func() string) *report.Review {
		r := filled(next)
		r.Plan.Changes = append(r.Plan.Changes, deletions...)
		return r
	}
	plain := render(t, crowded(func() string { return "plain" }), "markdown")
	if !strings.Contains(plain, "only names are listed") {
		t.Fatal("the review is not large enough")
	}
	want, _ := outline(plain)
	rapid.Check(t, func(t *rapid.T) {
		markdown := render(t, crowded(func() string { return hostile().Draw(t, "text") }), "markdown")
		if tree, _ := outline(markdown); tree != want {
			t.Fatalf("the text has changed the structure:\n%s", markdown)
		}
	})
}

var ansi = regexp.MustCompile("\x1b\\[[0-9;]+m")

func TestNoTextControlsATerminalOrAWorkflow(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		review := hostileReview(t)
		for _, format := range []string{"text", "colour", "markdown", "github"} {
			out := render(t, review, format)
			if strings.Contains(out, "##[") && format != "github" {
				t.Fatalf("%s has a workflow command: %q", format, out)
			}
			if format == "colour" {
				out = ansi.ReplaceAllString(out, "")
			}
			controls := func(r rune) bool {
				return r != '\n' && unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
			}
			if !utf8.ValidString(out) || strings.ContainsFunc(out, controls) {
				t.Fatalf("%s has a control character: %q", format, out)
			}
			for line := range strings.Lines(out) {
				if format != "github" && strings.HasPrefix(strings.TrimSpace(line), "::") {
					t.Fatalf("%s has a workflow command: %q", format, line)
				}
			}
		}
	})
}

func TestAnnotationsHaveOnlyTheirOwnProperties(t *testing.T) {
	escaped := regexp.MustCompile(`%(25|0A|3A|2C)`)
	command := regexp.MustCompile(`^::(error|warning|notice) (file=[^,:]+,line=1,endLine=1,col=1,endColumn=2,)?title=[^,:]+::.`)
	rapid.Check(t, func(t *rapid.T) {
		var levels []string
		for line := range strings.Lines(render(t, hostileReview(t), "github")) {
			match := command.FindStringSubmatch(line)
			if match == nil || strings.Contains(escaped.ReplaceAllString(line, ""), "%") {
				t.Fatalf("not a well-formed command: %q", line)
			}
			levels = append(levels, match[1])
		}
		if got := strings.Join(levels, " "); got != "error warning notice warning notice" {
			t.Fatalf("the commands are %s", got)
		}
	})
}

func TestSARIFIsValidWhateverTheText(t *testing.T) {
	published := sarifSchema(t)
	rapid.Check(t, func(t *rapid.T) {
		out := render(t, hostileReview(t), "sarif")
		var log any
		must(t, json.Unmarshal([]byte(out), &log))
		must(t, published.Validate(log))
		if strings.Contains(out, "##[") {
			t.Fatalf("a workflow command: %s", out)
		}
	})
}
