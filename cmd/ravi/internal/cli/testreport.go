package cli

import (
	"encoding/xml"
	"fmt"
	"io"
	"strings"

	"ravi/compiler/source"
	"ravi/internal/phrase"
	"ravi/runtime/sim"
	"ravi/schema/scenario"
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

type junitSuite struct {
	Name     string      `xml:"name,attr"`
	Tests    int         `xml:"tests,attr"`
	Failures int         `xml:"failures,attr"`
	Cases    []junitCase `xml:"testcase"`
}

type junitCase struct {
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	File    string        `xml:"file,attr"`
	Line    int           `xml:"line,attr"`
	Failure *junitFailure `xml:"failure"`
}

type junitFailure struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// asFailedTests gives compile errors the only shape that JUnit has for them.
func asFailedTests(findings []source.Finding) sim.Report {
	report := sim.Report{Failed: len(findings)}
	for _, f := range findings {
		place := scenario.Place{File: f.Range.Filename, Line: f.Range.Start.Line}
		report.Tests = append(report.Tests, sim.Result{
			Name: f.Message, Place: place, Failures: []sim.Failure{{Place: place, Message: strings.TrimSpace(f.Message + ". " + f.Fix)}},
		})
	}
	return report
}

func writeJUnit(w io.Writer, played sim.Report) error {
	suite := junitSuite{Name: "ravi", Tests: len(played.Tests), Failures: played.Failed}
	for _, test := range played.Tests {
		one := junitCase{Name: printableLine(test.Name), Class: test.File, File: test.File, Line: test.Line}
		switch {
		case len(test.Failures) > 0:
			one.Failure = &junitFailure{printableLine(test.Failures[0].Message), explainTest(test)}
		case !test.Passed:
			one.Failure = &junitFailure{printableLine(test.Chaos.Fault.Problem), explainTest(test)}
		}
		suite.Cases = append(suite.Cases, one)
	}
	encoded, err := xml.MarshalIndent(struct {
		XMLName xml.Name   `xml:"testsuites"`
		Suite   junitSuite `xml:"testsuite"`
	}{Suite: suite}, "", "  ")
	if err == nil {
		_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, encoded)
	}
	return err
}
