package cli

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"ravi/runtime/api"
	"ravi/runtime/store"
	"ravi/schema/fault"
)

func (a *app) statusCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "status",
		Short:   "Show how each job is doing",
		Long:    "Show how each job is doing. It exits 1 when something needs a person, or no runner is up.",
		Example: "  ravi status",
		Args:    takes(0, 0),
		RunE:    func(*cobra.Command, []string) error { return a.status() },
	}
}

type statusResult struct {
	api.Report
	Total int `json:"total"`
}

func (a *app) status() error {
	report, err := call(a, api.Status, api.None{})
	if err != nil {
		return err
	}
	result, text := statusResult{report, len(report.Jobs)}, func(w io.Writer) { writeStatus(w, report) }
	if len(report.Problems) == 0 {
		return a.print(result, text)
	}
	first := report.Problems[0]
	refusal := fault.New(fault.NeedsPerson, "%s", problemText(first)).Try(first.Fix)
	if first.Kind == api.NoRunner {
		refusal.Code = fault.Unavailable
	}
	if more := len(report.Problems) - 1; more > 0 {
		refusal.Message += fmt.Sprintf(" (and %d more)", more)
	}
	if a.json {
		return fail(refusal, result, nil)
	}
	// The text has said it already, at its top.
	return cmp.Or[error](a.print(result, text), exitWith(exitError))
}

func problemText(p api.Problem) string {
	if p.Job == "" {
		return p.Message
	}
	return p.Job + ": " + p.Message
}

func writeStatus(w io.Writer, report api.Report) {
	writeProblems(w, "Needs a person:", report.Problems)
	writeProblems(w, "Good to know:", report.Notices)
	for _, r := range report.Runners {
		switch {
		case r.Name == "":
			fmt.Fprintf(w, "The runner has been up since %s (pid %d).\n", clock(r.UpSince), r.PID)
			if r.URL != "" {
				fmt.Fprintf(w, "It listens at %s.\n", printableLine(r.URL))
			}
		case r.Leads:
			fmt.Fprintf(w, "A runner on %s has been up since %s (pid %d), and takes the events.\n", printableLine(r.Host), clock(r.UpSince), r.PID)
		default:
			fmt.Fprintf(w, "A runner on %s has been up since %s (pid %d).\n", printableLine(r.Host), clock(r.UpSince), r.PID)
		}
	}
	if len(report.Projects) == 0 {
		fmt.Fprintln(w, "Nothing is applied here yet: ravi apply")
		return
	}
	for _, p := range report.Projects {
		fmt.Fprintln(w, printableLine(fmt.Sprintf("Project %s is at revision %d, applied by %s at %s.", p.Project, p.Number, p.Author, clock(p.At))))
	}
	fmt.Fprintln(w)
	writeTable(w, report.Jobs, statusColumns(len(report.Projects) > 1)...)
}

func writeProblems(w io.Writer, title string, problems []api.Problem) {
	if len(problems) == 0 {
		return
	}
	fmt.Fprintln(w, title)
	for _, p := range problems {
		fmt.Fprintf(w, "  - %s\n", printableLine(problemText(p)))
		if p.Fix != "" {
			fmt.Fprintf(w, "    Next: %s\n", printableLine(p.Fix))
		}
	}
	fmt.Fprintln(w)
}

func statusColumns(withProject bool) []column[api.JobSummary] {
	type job = api.JobSummary
	return []column[job]{
		{"job", func(j job) string {
			if withProject {
				return j.Project + "/" + j.Address
			}
			return j.Address
		}},
		{"kind", func(j job) string { return orDash(string(j.Kind)) }},
		{"state", func(j job) string { return string(j.State) }},
		{"last attempt", func(j job) string {
			return orDash(strings.TrimSpace(clock(j.LastAttempt) + " " + string(j.LastOutcome)))
		}},
		{"last success", func(j job) string { return orDash(clock(j.LastSuccess)) }},
		{"next tick", func(j job) string { return orDash(clock(j.NextTick)) }},
		{"queued", func(j job) string { return strconv.FormatInt(j.Queued, 10) }},
		{"running", func(j job) string { return strconv.FormatInt(j.Running, 10) }},
		{"intake", func(j job) string { return orDash(string(j.Intake)) }},
		{"counters", func(j job) string { return orDash(countersText(j.Counters)) }},
	}
}

func countersText(c store.Counters) string {
	counts := []string{
		counted("runs", c.Runs), counted("filtered", c.Filtered), counted("no-row", c.NoRow), counted("duplicate", c.Duplicate),
		counted("invalid", c.Invalid), counted("paused", c.Paused), counted("dropped", c.Dropped), counted("merged", c.Merged),
		counted("missed", c.Missed), counted("cancelled", c.Cancelled), counted("ignored", c.Ignored),
	}
	return strings.Join(slices.DeleteFunc(counts, func(count string) bool { return count == "" }), " ")
}

func counted(name string, n int64) string {
	if n == 0 {
		return ""
	}
	return fmt.Sprintf("%s=%d", name, n)
}
