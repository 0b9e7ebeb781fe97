package main_test

import (
	"testing"
	"testing/fstest"

	"ravi/compiler"
	"ravi/runtime/sim"
)

const monthOfPublishing = `
test "a month" {
  mock "publishing.collect.scrape" { json = [{ url = "https://example.com/a", title = "Rain" }] }
  mock "publishing.ask.send" { json = { messageId = "M1" } }
  mock "publishing.remind.send" { json = { messageId = "M2" } }
  advance { by = "10d" }
  emit "ravi.inbound.reaction" { data = { targetMessageId = "M1", emoji = "👍", senderId = "42@lid" } }
  advance { by = "20d" }
  assert { condition = length(calls("publishing.collect.scrape")) == 2880 && length(calls("publishing.publish.post")) == 1 }
}`

// BenchmarkMonthOfPublishing compiles and plays 30 days of the reaction-approval example.
func BenchmarkMonthOfPublishing(b *testing.B) {
	files := fstest.MapFS{"month.test.hcl": {Data: []byte(monthOfPublishing)}}
	for _, name := range []string{"main.hcl", "scripts/candidates.sh"} {
		files[name] = &fstest.MapFile{Data: []byte(readFile(b, "../../examples/reaction-approval/"+name))}
	}
	for b.Loop() {
		suite, findings := compiler.CompileTests(files, compiler.Options{})
		if len(findings) > 0 {
			b.Fatal(findings)
		}
		if report, err := sim.Run(b.Context(), suite.Tests, sim.Options{}); err != nil || report.Passed != 1 {
			b.Fatalf("%v: %+v", err, report)
		}
	}
}
