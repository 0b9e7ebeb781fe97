package report

import (
	"io"
	"net/url"
	"path"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/hashicorp/hcl/v2"

	"ravi/compiler/plan"
	"ravi/compiler/source"
	"ravi/schema"
)

const sarifSchema = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"

// Rule describes a rule to a code scanner.
type Rule struct {
	ID      string
	Level   schema.Level
	Summary string
	// Reason says why the rule matters.
	Reason string
}

type (
	sarifLog struct {
		Schema  string     `json:"$schema"`
		Version string     `json:"version"`
		Runs    []sarifRun `json:"runs"`
	}
	sarifRun struct {
		Tool struct {
			Driver sarifDriver `json:"driver"`
		} `json:"tool"`
		ColumnKind string        `json:"columnKind"`
		Results    []sarifResult `json:"results"`
	}
	sarifDriver struct {
		Name    string      `json:"name"`
		Version string      `json:"version,omitempty"`
		Rules   []sarifRule `json:"rules"`
	}
	sarifRule struct {
		ID            string    `json:"id"`
		Short         sarifText `json:"shortDescription,omitzero"`
		Full          sarifText `json:"fullDescription,omitzero"`
		Help          sarifText `json:"help,omitzero"`
		Configuration struct {
			Level schema.Level `json:"level"`
		} `json:"defaultConfiguration"`
	}
	sarifText struct {
		Text string `json:"text"`
	}
	sarifResult struct {
		RuleID    string          `json:"ruleId"`
		RuleIndex int             `json:"ruleIndex"`
		Level     schema.Level    `json:"level"`
		Message   sarifText       `json:"message"`
		Locations []sarifLocation `json:"locations"`
	}
	sarifLocation struct {
		Physical struct {
			Artifact struct {
				URI string `json:"uri"`
			} `json:"artifactLocation"`
			Region sarifRegion `json:"region,omitzero"`
		} `json:"physicalLocation"`
		Logical []sarifLogical `json:"logicalLocations,omitempty"`
	}
	sarifLogical struct {
		Name string `json:"fullyQualifiedName"`
	}
	sarifRegion struct {
		StartLine   int `json:"startLine"`
		StartColumn int `json:"startColumn,omitempty"`
		EndLine     int `json:"endLine,omitempty"`
		EndColumn   int `json:"endColumn,omitempty"`
	}
)

// sarifEscapes keeps text from reading as a placeholder or a link.
var sarifEscapes = strings.NewReplacer("{", "{{", "}", "}}", "[", `\[`, "]", `\]`)

// SARIF writes the findings as SARIF 2.1.0. A finding's rule need not be among rules.
func (r *Review) SARIF(w io.Writer, version string, rules []Rule) error {
	run := sarifRun{ColumnKind: "utf16CodeUnits", Results: []sarifResult{}}
	rules = slices.Clone(rules)
	for _, f := range append(r.sorted(), r.replayFindings()...) {
		index := slices.IndexFunc(rules, func(rule Rule) bool { return rule.ID == f.Rule })
		if index < 0 {
			index, rules = len(rules), append(rules, Rule{ID: f.Rule, Level: f.Level})
		}
		run.Results = append(run.Results, sarifResult{
			RuleID: f.Rule, RuleIndex: index, Level: f.Level,
			Message:   sarifText{sarifEscapes.Replace(withFix(f))},
			Locations: []sarifLocation{r.sarifLocation(f)},
		})
	}
	run.Tool.Driver = sarifDriver{Name: "ravi", Version: version, Rules: make([]sarifRule, len(rules))}
	for i, rule := range rules {
		summary, reason := sarifText{sarifEscapes.Replace(rule.Summary)}, sarifText{sarifEscapes.Replace(rule.Reason)}
		run.Tool.Driver.Rules[i] = sarifRule{ID: rule.ID, Short: summary, Full: reason, Help: reason}
		run.Tool.Driver.Rules[i].Configuration.Level = rule.Level
	}
	encoded, err := schema.Marshal(sarifLog{Schema: sarifSchema, Version: "2.1.0", Runs: []sarifRun{run}})
	if err == nil {
		// The same JSON, with nothing that a workflow's log reads as a command.
		_, err = io.WriteString(w, strings.ReplaceAll(string(encoded), "##[", `##\u005b`)+"\n")
	}
	return err
}

// replayFindings gives the notes of a replay the shape of findings, which is all that SARIF holds.
func (r *Review) replayFindings() (findings []source.Finding) {
	const levelNote = "note"
	if r.Plan == nil {
		return nil
	}
	for _, note := range r.Plan.Notes {
		if note.Kind != plan.NoteReplay {
			continue
		}
		f := source.Finding{Rule: string(note.Kind), Level: levelNote, Address: note.Address, Message: note.Text}
		if block := r.sources().Blocks[note.Address]; block != nil {
			f.Range = block.Header
		}
		findings = append(findings, f)
	}
	return findings
}

func (r *Review) sarifLocation(f source.Finding) sarifLocation {
	var location sarifLocation
	if f.Address != "" {
		location.Logical = []sarifLogical{{f.Address}}
	}
	// GitHub refuses a result with no location, so the directory stands in.
	uri := url.URL{Path: path.Clean(r.PathPrefix)}
	if f.Range.Filename != "" {
		uri.Path = r.path(f.Range.Filename)
	}
	if path.IsAbs(uri.Path) {
		uri.Scheme = "file"
	}
	location.Physical.Artifact.URI = uri.String()
	if at := f.Range; at.Start.Line > 0 {
		file := r.sources().Files[at.Filename]
		location.Physical.Region = sarifRegion{at.Start.Line, utf16Column(file, at.Start), at.End.Line, utf16Column(file, at.End)}
	}
	return location
}

// utf16Column counts a column as SARIF does; HCL counts what a reader sees as
// one character. It is zero where the file is not at hand.
func utf16Column(file []byte, at hcl.Pos) int {
	if file == nil || at.Byte > len(file) || at.Line == 0 {
		return 0
	}
	return 1 + len(utf16.Encode([]rune(string(lineUpTo(file, at.Byte)))))
}
