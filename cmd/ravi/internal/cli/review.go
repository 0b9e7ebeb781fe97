package cli

import (
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"ravi/compiler/gitfs"
	"ravi/compiler/lint"
	"ravi/compiler/plan"
	"ravi/compiler/report"
	"ravi/schema/fault"
	"ravi/schema/suggest"
)

// The formats of a review.
const (
	formatText     = "text"
	formatJSON     = "json"
	formatMarkdown = "markdown"
	formatSARIF    = "sarif"
	formatGitHub   = "github"
)

// reviewFlags is what validate, plan and apply share.
type reviewFlags struct {
	variables variableFlags
	strict    bool
	format    string
}

func (f *reviewFlags) add(command *cobra.Command) {
	f.variables.add(command)
	command.Flags().BoolVar(&f.strict, "strict", false, "fail on warnings too")
}

func (a *app) addReviewFormat(command *cobra.Command, format *string) {
	a.addFormat(command, format, "text, json, markdown (a pull-request comment), sarif or github (workflow annotations)",
		formatText, formatJSON, formatMarkdown, formatSARIF, formatGitHub)
}

// addFormat declares --format, and checks it before the command runs.
func (a *app) addFormat(command *cobra.Command, format *string, help string, formats ...string) {
	command.Flags().StringVar(format, "format", formatText, "print in this `format`: "+help)
	command.PreRunE = func(*cobra.Command, []string) error {
		switch {
		case !slices.Contains(formats, *format):
			return usage("there is no format %q; the formats are %s", *format, strings.Join(formats, ", ")).Suggest(suggest.Nearest(*format, formats))
		case *format == formatJSON:
			a.json = true
			return nil
		}
		if a.json {
			return exclusive(command, "json", "format")
		}
		return nil
	}
}

// reviewed is a review, and how it is to be printed.
type reviewed struct {
	report.Review
	format string
	// dir is the project's, and empty where the review comes from no files.
	dir string
}

func (p *project) reviewed(format string) *reviewed {
	return &reviewed{report.Review{Project: p.Manifest.Project, Findings: p.findings, Sources: p.Sources}, format, p.dir}
}

// reviewResult is a review as JSON.
type reviewResult struct {
	Project string `json:"project"`
	*plan.Plan
	Against  string           `json:"against,omitempty"`
	Findings []report.Finding `json:"findings"`
	// DryRun and Held are there on exit 3.
	DryRun bool       `json:"dryRun,omitempty"`
	Held   *plan.Plan `json:"plan,omitempty"`
}

func (r *reviewed) result(refusal *fault.Error) reviewResult {
	result := reviewResult{Project: r.Project, Plan: r.Plan, Against: r.Against, Findings: r.JSONFindings()}
	if r.Applied > 0 {
		applied := *r.Plan
		applied.Revision, result.Plan = r.Applied, &applied
	}
	if refusal != nil && refusal.Code == fault.NeedsExecute {
		result.DryRun, result.Held = true, r.Plan
	}
	return result
}

// printReview prints a review, and ends the command with refusal, which may be nil.
func (a *app) printReview(r *reviewed, refusal *fault.Error) error {
	r.PathPrefix = a.pathPrefix(r)
	write := func(w io.Writer) { _ = a.writeReview(w, r) } // w keeps its own error
	if refusal != nil {
		return fail(refusal, r.result(refusal), write)
	}
	return a.print(r.result(nil), write)
}

// pathPrefix returns the project's directory as the reader knows it: a code
// host from the top of the repository, and a person as they typed it.
func (a *app) pathPrefix(r *reviewed) string {
	if slices.Contains([]string{formatMarkdown, formatSARIF, formatGitHub}, r.format) {
		if prefix, err := gitfs.Prefix(a.command.Context(), r.dir); err == nil {
			return prefix
		}
	}
	if dir := filepath.ToSlash(filepath.Clean(r.dir)); dir != "." {
		return dir
	}
	return ""
}

func (a *app) writeReview(w io.Writer, r *reviewed) error {
	switch r.format {
	case formatMarkdown:
		return r.Markdown(w)
	case formatGitHub:
		return r.Annotations(w)
	case formatSARIF:
		var rules []report.Rule
		for _, rule := range lint.Rules() {
			rules = append(rules, report.Rule{ID: rule.ID, Level: rule.Level, Summary: rule.Summary, Reason: rule.Reason})
		}
		return r.SARIF(w, thisBuild().Version, rules)
	}
	return r.Text(w, a.isFancy(a.Stdout))
}
