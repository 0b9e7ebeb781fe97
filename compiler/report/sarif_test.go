package report_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/tidwall/gjson"

	"ravi/compiler/report"
	"ravi/compiler/source"
	"ravi/schema"
)

func sarifSchema(t *testing.T) *jsonschema.Schema {
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat()
	published, err := compiler.Compile("testdata/sarif-schema-2.1.0.json")
	must(t, err)
	return published
}

func TestSARIF(t *testing.T) {
	review := pointingAt("a = \"👍🏽e\u0301\" + «bad» + 1")
	review.PathPrefix = "c:/as rotinas #1/ação"
	review.Findings[0].Message = "Reads {0} of [x](1)."
	review.Findings = append(review.Findings, source.Finding{Rule: source.CompileRule, Level: schema.LevelError, Message: "No project block."})
	rules := []report.Rule{{ID: "other", Level: schema.LevelWarning}, {ID: "some-rule", Level: schema.LevelWarning, Summary: "Short.", Reason: "Long."}}

	var out strings.Builder
	must(t, review.SARIF(&out, "1.2.3", rules))
	for _, log := range []string{out.String(), render(t, new(report.Review), "sarif")} {
		var decoded any
		must(t, json.Unmarshal([]byte(log), &decoded))
		must(t, sarifSchema(t).Validate(decoded))
	}
	const place = "results.1.locations.0.physicalLocation."
	for path, want := range map[string]string{
		"results.#.ruleIndex":           "[2,1]",
		"tool.driver.rules.#.id":        `["other","some-rule","compile"]`,
		"tool.driver.rules.1.help.text": "Long.",
		"results.1.level":               "error",
		"results.1.message.text":        "Reads {{0}} of \\[x\\](1).\nFix: Mend it.",
		place + "artifactLocation.uri":  "./c:/as%20rotinas%20%231/a%C3%A7%C3%A3o/main.hcl",
		place + "region":                `{"startLine":2,"startColumn":16,"endLine":2,"endColumn":19}`,
	} {
		if got := gjson.Get(out.String(), "runs.0."+path).String(); got != want {
			t.Errorf("%s is %s, want %s", path, got, want)
		}
	}
}
