// Package plan compares two manifests and says what the difference means.
package plan

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"ravi/internal/phrase"
	"ravi/schema"
)

// Plan is what an apply would change.
type Plan struct {
	Project string `json:"project"`
	// Revision is the one that the plan starts from: zero before the first apply.
	Revision int     `json:"revision"`
	Summary  Summary `json:"summary"`
	// Changes has the most dangerous first.
	Changes []Change `json:"changes"`
	// Notes are about the whole project. They are no change.
	Notes []Note `json:"notes,omitempty"`
	// Brake lists the reasons why an apply needs --execute.
	Brake []Reason `json:"brake,omitempty"`
	// Replay is set by AddReplay.
	Replay *schema.Replay `json:"replay,omitempty"`
}

// Empty reports whether an apply would change nothing.
func (p *Plan) Empty() bool { return len(p.Changes) == 0 }

// Summary counts the changes by action.
type Summary struct {
	Create int `json:"create"`
	Update int `json:"update"`
	Delete int `json:"delete"`
	Move   int `json:"move"`
}

// String gives the counts that are not zero: "1 to create, 2 to update".
func (s Summary) String() string {
	return s.spell("to create", "to update", "to delete", "to move")
}

// Done is String for a plan that has been applied: "1 created, 2 updated".
func (s Summary) Done() string { return s.spell("created", "updated", "deleted", "moved") }

func (s Summary) spell(verbs ...string) string {
	var parts []string
	for i, n := range []int{s.Create, s.Update, s.Delete, s.Move} {
		if n > 0 {
			parts = append(parts, fmt.Sprint(n, " ", verbs[i]))
		}
	}
	if parts == nil {
		return "no changes"
	}
	return strings.Join(parts, ", ")
}

// Action is what becomes of a thing.
type Action string

// The actions. A thing that moves and changes too is an Update with a From.
const (
	Create Action = "create"
	Update Action = "update"
	Delete Action = "delete"
	Move   Action = "move"
)

// Kind is the type of a block: one of these, or a schema.JobKind.
type Kind string

// The kinds of block that are not jobs.
const (
	KindProject  Kind = "project"
	KindRoutine  Kind = "routine"
	KindBase     Kind = "base"
	KindField    Kind = "field"
	KindTopic    Kind = "topic"
	KindWebhook  Kind = "webhook"
	KindAgent    Kind = "agent"
	KindNotifier Kind = "notifier"
)

// IsJob reports whether the kind is trigger, cron or sweep.
func (k Kind) IsJob() bool {
	return k == Kind(schema.Trigger) || k == Kind(schema.Cron) || k == Kind(schema.Sweep)
}

// Change is what happens to one block.
type Change struct {
	Address string `json:"address"`
	Kind    Kind   `json:"kind"`
	Action  Action `json:"action"`
	// From is the address before a move.
	From string `json:"from,omitempty"`
	// Drift says that the change undoes an edit by hand.
	Drift  bool    `json:"drift"`
	Fields []Field `json:"fields,omitempty"`
	// Next has the coming ticks of a new or changed schedule, in the job's zone.
	Next []time.Time `json:"next,omitempty"`
	// Notes has the most dangerous first.
	Notes []Note `json:"notes,omitempty"`
}

// Risk returns how closely the change should be read.
func (c *Change) Risk() Risk {
	switch {
	case c.deletesJob():
		return Danger
	case len(c.Notes) > 0:
		return c.Notes[0].Risk
	}
	return Info
}

func (c *Change) deletesJob() bool { return c.Action == Delete && c.Kind.IsJob() }

func (c *Change) note(kind NoteKind, risk Risk, format string, args ...any) {
	c.Notes = append(c.Notes, Note{Kind: kind, Risk: risk, Text: fmt.Sprintf(format, args...)})
}

// touches reports whether the change sets, alters or removes one of the paths.
func (c *Change) touches(paths ...string) bool {
	return slices.ContainsFunc(c.Fields, func(f Field) bool { return slices.Contains(paths, f.Path) })
}

// Field is one attribute that differs. Its values are HCL, and empty where it
// is not set.
type Field struct {
	Path   string `json:"path"`
	Before string `json:"before,omitempty"`
	After  string `json:"after,omitempty"`
}

// IsFile reports whether the values are the digests of a shipped file, which a
// note describes better.
func (f Field) IsFile() bool { return strings.HasPrefix(f.Path, filesPath+"[") }

// Risk is how closely something should be read.
type Risk string

// The risks. Danger needs --execute, or stops an apply.
const (
	Danger  Risk = "danger"
	Caution Risk = "caution"
	Info    Risk = "info"
)

func (r Risk) rank() int { return slices.Index([]Risk{Danger, Caution, Info}, r) }

// NoteKind says what a note is about.
type NoteKind string

// The kinds of note.
const (
	NoteDeletes  NoteKind = "deletes-job"
	NoteHides    NoteKind = "hides-data"
	NoteRepeats  NoteKind = "repeats-work"
	NoteMisfit   NoteKind = "misfit"
	NoteRename   NoteKind = "rename"
	NoteOrigin   NoteKind = "origin"
	NoteDrift    NoteKind = "drift"
	NoteSchedule NoteKind = "schedule"
	NoteZone     NoteKind = "zone"
	NoteRows     NoteKind = "rows"
	NoteReach    NoteKind = "reach"
	NoteFile     NoteKind = "file"
	NoteWaiver   NoteKind = "waiver"
	NoteLint     NoteKind = "lint"
	NoteMode     NoteKind = "mode"
	NoteSteps    NoteKind = "steps"
	NoteGuard    NoteKind = "guard"
	NoteIntake   NoteKind = "live-only"
	NoteTwin     NoteKind = "twin"
	NoteNoDaemon NoteKind = "no-daemon"
)

// Note says one thing that a change means.
type Note struct {
	Kind NoteKind `json:"kind"`
	Risk Risk     `json:"risk"`
	// Address is the job that a note of a replay is about.
	Address string `json:"address,omitempty"`
	// Text is whole sentences, with names between backticks.
	Text string `json:"text"`
	// Diff has the hunks of File, a shipped file that changes, in the unified format.
	File string `json:"file,omitempty"`
	Diff string `json:"diff,omitempty"`
	// Private may quote stored rows and events: it is not for a pull request.
	Private string `json:"private,omitempty"`

	// pending is set until the changes are in order and the note can be written.
	pending fileChange
}

// Reason is one reason for the brake: NoteDeletes, NoteHides or NoteRepeats.
type Reason struct {
	Kind    NoteKind `json:"kind"`
	Address string   `json:"address"`
}

// BrakeText sums up the brake, to follow "this plan": "deletes 2 jobs and hides
// stored data". It is empty where there is no brake.
func (p *Plan) BrakeText() string {
	counts := map[NoteKind]int{}
	for _, reason := range p.Brake {
		counts[reason.Kind]++
	}
	var parts []string
	if n := counts[NoteDeletes]; n > 0 {
		parts = append(parts, "deletes "+phrase.Count(n, "job"))
	}
	if counts[NoteHides] > 0 {
		parts = append(parts, "hides stored data")
	}
	if counts[NoteRepeats] > 0 {
		parts = append(parts, "may repeat finished work")
	}
	return phrase.And(parts)
}
