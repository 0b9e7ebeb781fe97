package store

import (
	"slices"
	"time"

	"ravi/runtime/action"
	"ravi/schema"
	"ravi/schema/expr"
)

// RunState is where a run is, or how it ended.
type RunState string

// The states of a run. A step has the same ones, but for Empty and Missed.
const (
	Queued    RunState = "queued"
	Running   RunState = "running"
	Succeeded RunState = "succeeded"
	Empty     RunState = "empty"
	Skipped   RunState = "skipped"
	Missed    RunState = "missed"
	Cancelled RunState = "cancelled"
	Failed    RunState = "failed"
	Unknown   RunState = "unknown"
)

// RunStates lists the states.
var RunStates = []RunState{Queued, Running, Succeeded, Empty, Skipped, Missed, Cancelled, Failed, Unknown}

// Standing says whether more may come of a run.
type Standing int

// The standings of a run.
const (
	Closed Standing = iota
	// Unfinished is queued, running, or failed on a row with nothing done.
	Unfinished
	// Unsettled needs a person, unless later work sets it going. It is never pruned.
	Unsettled
)

// Waiting says what keeps a queued run from starting.
type Waiting int

// The reasons to wait.
const (
	Ready Waiting = iota
	// Blocked waits for a timer, or for a run that is going.
	Blocked
	// Held waits for an unsettled run, which may take days.
	Held
)

// Run is one piece of work, over all its attempts.
type Run struct {
	ID       RunID    `json:"-"`
	Job      JobID    `json:"-"`
	State    RunState `json:"-"`
	Standing Standing `json:"-"`
	Waiting  Waiting  `json:"-"`
	// WaitsOn is the lock that the run waits for, or was woken by.
	WaitsOn string    `json:"-"`
	WakeAt  time.Time `json:"-"`
	// Identity is empty for work that cannot arrive twice.
	Identity string    `json:"-"`
	Row      RowID     `json:"-"`
	Event    EventID   `json:"-"`
	QueuedAt time.Time `json:"-"`

	// Key is the value of the job's idempotency_key, and Origin the identity
	// that the work would have had without one.
	Key    string `json:"key,omitempty"`
	Origin string `json:"origin,omitempty"`
	Group  string `json:"group,omitempty"`
	Cause  Cause  `json:"cause"`
	// Unplaced marks work whose filter, where, key or group could not be evaluated.
	Unplaced bool `json:"unplaced,omitempty"`
	Shadow   bool `json:"shadow,omitempty"`

	Attempt int `json:"attempt,omitempty"`
	// Project, Revision and Address name the definition that the latest attempt ran.
	Project   string    `json:"project,omitempty"`
	Revision  int       `json:"revision,omitempty"`
	Address   string    `json:"address,omitempty"`
	StartedAt time.Time `json:"started_at,omitzero"`
	EndedAt   time.Time `json:"ended_at,omitzero"`
	Error     string    `json:"error,omitempty"`
	// Note says why a run was empty, skipped, missed or cancelled.
	Note string `json:"note,omitempty"`
	// Count is the ticks that were missed, or the rows that were read.
	Count int64 `json:"count,omitempty"`

	Steps []StepRecord `json:"steps,omitempty"`
	// Try numbers the run's external tries; Runner is set while one is going.
	Try    int    `json:"try,omitempty"`
	Runner string `json:"runner,omitempty"`
	// Seen is the row as the run read it, with its own writes since.
	Seen       expr.Value `json:"seen,omitzero"`
	RowVersion int64      `json:"row_version,omitempty"`
	// Rows is what a batch claimed.
	Rows       []RowID `json:"rows,omitempty"`
	HasLocks   bool    `json:"has_locks,omitempty"`
	Cancelling bool    `json:"cancelling,omitempty"`
	// Forced says that a person asked for this attempt.
	Forced bool `json:"forced,omitempty"`

	// Sweeps counts the attempts that sweeps began, and SweepsToSkip how many pass before the next.
	Sweeps       int  `json:"sweeps,omitempty"`
	SweepsToSkip int  `json:"sweeps_to_skip,omitempty"`
	Parked       bool `json:"parked,omitempty"`
	// QuietUntil keeps sweeps off a row that an agent of the daemon may still be working on.
	QuietUntil time.Time `json:"quiet_until,omitzero"`

	Alert *Alert `json:"alert,omitempty"`

	// Saved is the run as the store last had it.
	Saved Saved `json:"-"`
}

// Saved is what a stored run counts as. Its State is empty for a new run.
type Saved struct {
	State    RunState
	Standing Standing
	Waiting  Waiting
	WaitsOn  string
}

func (r *Run) markSaved() { r.Saved = Saved{r.State, r.Standing, r.Waiting, r.WaitsOn} }

// CauseKind is what started a run.
type CauseKind string

// The causes of a run.
const (
	ByEvent  CauseKind = "event"
	ByRow    CauseKind = "row"
	ByTick   CauseKind = "tick"
	BySweep  CauseKind = "sweep"
	ByPerson CauseKind = "manual"
	ByAlert  CauseKind = "alert"
)

// Cause says what started a run, and when.
type Cause struct {
	Kind CauseKind `json:"kind"`
	// What is the subject, the sweep's address or the person.
	What string    `json:"what,omitempty"`
	At   time.Time `json:"at"`
	// Parent is the run whose write or event led here, through Depth runs in all.
	Parent RunID `json:"parent,omitempty"`
	Depth  int   `json:"depth,omitempty"`
}

// StepRecord is how far one step has got.
type StepRecord struct {
	Label     string          `json:"label"`
	Kind      schema.StepKind `json:"kind"`
	State     RunState        `json:"state"`
	StartedAt time.Time       `json:"started_at,omitzero"`
	EndedAt   time.Time       `json:"ended_at,omitzero"`
	Error     string          `json:"error,omitempty"`
	// Tries counts the starts of an external step. Failures, Doubts and
	// Interruptions count how those of this attempt ended.
	Tries         int    `json:"tries,omitempty"`
	Failures      int    `json:"failures,omitempty"`
	Doubts        int    `json:"doubts,omitempty"`
	Interruptions int    `json:"interruptions,omitempty"`
	Verifying     bool   `json:"verifying,omitempty"`
	Receipt       string `json:"receipt,omitempty"`
	// Output is an external step's result, and Result an internal one's.
	Output action.Output `json:"output,omitzero"`
	Result expr.Value    `json:"result,omitzero"`
	// Would is what the step would have done, in a shadow run.
	Would expr.Value `json:"would,omitzero"`
}

// AlertKind is what an alert is about.
type AlertKind string

// The kinds of alert.
const (
	AlertFailed    AlertKind = "failed"
	AlertUnknown   AlertKind = "unknown"
	AlertMissed    AlertKind = "missed"
	AlertLate      AlertKind = "late"
	AlertRecovered AlertKind = "recovered"
)

// Alert is what a notifier's run delivers.
type Alert struct {
	Kind  AlertKind `json:"kind"`
	Job   JobID     `json:"job"`
	Run   RunID     `json:"run,omitempty"`
	Error string    `json:"error,omitempty"`
	Count int64     `json:"count"`
	// Details holds the lines that follow the first in a notice to a session.
	Details string `json:"details,omitempty"`
}

// Merging is a job's alerts of one kind since the last that went out.
type Merging struct {
	SentAt time.Time `json:"sent_at"`
	// Next is the latest of those held back, with the count of them all.
	Next *Alert `json:"next,omitempty"`
}

// Step returns the record of a step that the run has reached, or nil.
func (r *Run) Step(label string) *StepRecord {
	return r.findStep(func(s StepRecord) bool { return s.Label == label })
}

// Unfinished returns the step that is going, failed or is in doubt, or nil.
func (r *Run) Unfinished() *StepRecord {
	return r.findStep(func(s StepRecord) bool { return !s.Finished() })
}

// HadEffect reports whether a step has had, or may have had, its effect.
func (r *Run) HadEffect() bool {
	return r.findStep(func(s StepRecord) bool { return s.State == Succeeded || s.State == Unknown || s.State == Running }) != nil
}

// TriedExternal reports whether an external step was ever started.
func (r *Run) TriedExternal() bool { return r.Try > 0 }

func (r *Run) findStep(wanted func(StepRecord) bool) *StepRecord {
	if i := slices.IndexFunc(r.Steps, wanted); i >= 0 {
		return &r.Steps[i]
	}
	return nil
}

// Finished reports whether a retry passes over the step.
func (s *StepRecord) Finished() bool { return s.State == Succeeded || s.State == Skipped }
