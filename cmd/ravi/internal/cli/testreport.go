package cli

import (
	"fmt"
	"io"
	"strings"

	"ravi/internal/phrase"
	"ravi/runtime/sim"
)

func writeTests(w io.Writer, played sim.Report) {
	if len(played.Tests) == 0 {
		fmt.Fprintln(w, "There are no tests. Write some in a *.test.hcl file.")
		return
	}
	for _, test := range played.Tests {
		verdict, extent := "ok  ", ""
		if !test.Passed {
			verdict = "FAIL"
		}
		if test.Chaos != nil {
			extent = fmt.Sprintf(" (histories: %d, failing: %d)", test.Chaos.Histories, test.Chaos.Failing)
		}
		fmt.Fprintf(w, "%s %s%s\n%s", verdict, printableLine(test.Name), extent, explainTest(test))
	}
	fmt.Fprintln(w)
	writeUnreached(w, "job", played.Unreached.Jobs)
	writeUnreached(w, "step", played.Unreached.Steps)
	fmt.Fprintf(w, "%d passed, %d failed.\n", played.Passed, played.Failed)
}

func writeUnreached(w io.Writer, kind string, addresses []string) {
	const most = 20
	if len(addresses) == 0 {
		return
	}
	rest := ""
	if len(addresses) > most {
		rest = fmt.Sprintf(", and %d more that --json lists", len(addresses)-most)
	}
	fmt.Fprintf(w, "No test reached %s: %s%s\n", phrase.Count(len(addresses), kind),
		printableLine(strings.Join(addresses[:min(most, len(addresses))], ", ")), rest)
}

// explainTest says why a test failed. The timeline is that of its first failure.
func explainTest(test sim.Result) string {
	var out strings.Builder
	line := func(format string, args ...any) {
		fmt.Fprintln(&out, "    "+printableLine(fmt.Sprintf(format, args...)))
	}
	tell := func(moments []sim.Moment) {
		for _, m := range moments {
			mark, again := " ", ""
			if m.Upset {
				mark = "!"
			}
			if m.Again > 0 {
				again = fmt.Sprintf(" (and %s later)", phrase.Count(m.Again, "time"))
			}
			line("%s %s  %s%s", mark, m.At.Format("Jan _2 15:04:05"), m.Text, again)
		}
	}
	for i, failure := range test.Failures {
		line("%s:%d: %s", failure.File, failure.Line, failure.Message)
		if i == 0 {
			tell(failure.Timeline)
		}
	}
	if test.Chaos != nil && test.Chaos.Fault != nil {
		found := test.Chaos.Fault
		line("%s:%d: when %s,", test.File, test.Line, found.Upset)
		line("%s.", found.Problem)
		tell(found.History)
		line("Fix: %s", found.Fix)
	}
	return out.String()
}
