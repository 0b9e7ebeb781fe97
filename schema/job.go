package schema

import (
	"bytes"
	"reflect"
	"time"

	"ravi/schema/expr"
)

// JobKind says what starts a job.
type JobKind string

// The kinds of job.
const (
	Trigger JobKind = "trigger"
	Cron    JobKind = "cron"
	Sweep   JobKind = "sweep"
)

// CatchUp says which of the ticks that could not start on time still run.
type CatchUp string

// The values of catch_up.
const (
	CatchUpLatest CatchUp = "latest"
	CatchUpAll    CatchUp = "all"
	CatchUpNone   CatchUp = "none"
)

// CooldownMode says what becomes of an event inside a cooldown.
type CooldownMode string

// The values of on_cooldown.
const (
	CooldownQueue  CooldownMode = "queue"
	CooldownLatest CooldownMode = "latest"
	CooldownDrop   CooldownMode = "drop"
)

// Job says when to start and which steps to run. What it inherits from its
// routine and project is filled in. Any other zero value means the default, and
// an attribute written out with its default value compiles to zero as well.
type Job struct {
	// Address is "<routine address>.<label>".
	Address string  `json:"address"`
	Routine string  `json:"routine"`
	Kind    JobKind `json:"kind"`
	// Name is the display name, where it differs from the address.
	Name        string `json:"name,omitempty"`
	Description string `json:"description,omitempty"`
	Owner       string `json:"owner,omitempty"`
	Disabled    bool   `json:"disabled,omitempty"`
	Shadow      bool   `json:"shadow,omitempty"`
	// Timezone is empty where none is set, which reads as UTC.
	Timezone string `json:"timezone,omitempty"`

	Topic  string     `json:"topic,omitempty"`
	Filter *expr.Expr `json:"filter,omitempty"`

	Schedule string    `json:"schedule,omitempty"`
	Every    Duration  `json:"every,omitempty"`
	At       time.Time `json:"at,omitzero"` // in UTC
	CatchUp  CatchUp   `json:"catch_up,omitempty"`
	// DeleteAfterRun removes the job after its first good run. Only a command sets it.
	DeleteAfterRun bool `json:"delete_after_run,omitempty"`
	// Covers holds the addresses of a sweep's triggers.
	Covers []string `json:"covers,omitempty"`

	Base string `json:"base,omitempty"`
	// View names the view that Where and OrderBy were copied from.
	View    string     `json:"view,omitempty"`
	Where   *expr.Expr `json:"where,omitempty"`
	OrderBy []Order    `json:"order_by,omitempty"`
	Batch   bool       `json:"batch,omitempty"`

	IdempotencyKey *expr.Expr `json:"idempotency_key,omitempty"`
	// Concurrency is zero for the default; see Limit.
	Concurrency int          `json:"concurrency,omitempty"`
	Group       *expr.Expr   `json:"group,omitempty"`
	Cooldown    Duration     `json:"cooldown,omitempty"`
	OnCooldown  CooldownMode `json:"on_cooldown,omitempty"`
	Debounce    Duration     `json:"debounce,omitempty"`
	Deadline    Duration     `json:"deadline,omitempty"`
	Expect      Duration     `json:"expect,omitempty"`

	OnError []AlertTarget `json:"on_error,omitempty"`
	// Waive holds the job's own waivers; its routine has more.
	Waive   Waivers  `json:"waive,omitempty"`
	Steps   []Step   `json:"steps,omitempty"`
	Shipped Shipment `json:"shipped,omitzero"`
}

// SessionTargetPrefix starts a target of on_error that names a session.
const SessionTargetPrefix = "notify-session:"

// AlertTarget is a session of the Ravi daemon or a notifier, never both.
type AlertTarget struct {
	Session  string `json:"session,omitempty"`
	Notifier string `json:"notifier,omitempty"`
}

// String returns the target as on_error spells it.
func (t AlertTarget) String() string {
	if t.Notifier != "" {
		return NotifierAddress(t.Notifier)
	}
	return SessionTargetPrefix + t.Session
}

// Shipment is the files that travel with a job: its scripts and its routine's
// files.
type Shipment struct {
	// Dir is the declaring file's folder within the project, to which
	// $RAVI_FILES points. It is empty at the top, and when there are no files.
	Dir   string `json:"dir,omitempty"`
	Files []File `json:"files,omitempty"` // sorted by path
}

// File is one shipped file.
type File struct {
	// Path is relative to the project, with slashes.
	Path string `json:"path"`
	// Hash is the Digest of the content.
	Hash string `json:"hash"`
}

// Equal reports whether two jobs are the same once stored.
func (j *Job) Equal(other *Job) bool {
	if reflect.DeepEqual(j, other) {
		return true
	}
	// An empty list and none differ in memory only.
	a, errA := Marshal(j)
	b, errB := Marshal(other)
	return errA == nil && errB == nil && bytes.Equal(a, b)
}

// DisplayName returns the name that people know the job by.
func (j *Job) DisplayName() string {
	if j.Name != "" {
		return j.Name
	}
	return j.Address
}

// IsRowTrigger reports whether the job wakes when a row changes.
func (j *Job) IsRowTrigger() bool { return j.Kind == Trigger && j.Topic == "" }

// Repeats reports whether the job is a sweep that repeats the triggers it covers.
func (j *Job) Repeats() bool { return j.Kind == Sweep && len(j.Steps) == 0 }

// Grouping returns what puts the job's runs into groups: its group, else a
// prompt's session that differs from run to run and is known before any step.
func (j *Job) Grouping() *expr.Expr {
	if j.Group != nil {
		return j.Group
	}
	for _, step := range j.Steps {
		if p := step.Prompt; p != nil && p.Session != nil && p.Session.Op != expr.OpLiteral && !p.Session.Reads("step") {
			return p.Session
		}
	}
	return nil
}

// Limit returns how many runs of the job may go at once.
func (j *Job) Limit() int {
	const withGroups = 8
	switch {
	case j.Concurrency > 0:
		return j.Concurrency
	case j.Grouping() != nil:
		return withGroups
	}
	return 1
}
