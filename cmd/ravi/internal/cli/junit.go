package cli

import (
	"encoding/xml"
	"fmt"
	"io"
	"strings"

	"ravi/compiler/source"
	"ravi/runtime/sim"
	"ravi/schema/scenario"
)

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
