package schema

import "time"

// IntakeKind says how the events of a topic reach the runner.
type IntakeKind string

// The kinds of intake.
const (
	// IntakeStream is a durable consumer on a stream that someone else owns.
	IntakeStream IntakeKind = "stream"
	// IntakeCapture is a stream of our own.
	IntakeCapture IntakeKind = "capture"
	// IntakeLive loses what is sent while no runner is up.
	IntakeLive IntakeKind = "live only"
)

// Impact is what a store knows that bears on a manifest before it is applied.
// Things are named by their new address or, where they are deleted, their last.
type Impact struct {
	// Jobs has the jobs that are new, changed or deleted.
	Jobs map[string]JobImpact `json:"jobs,omitempty"`
	// Stored counts the rows of each changed or deleted base, and the rows
	// that have a value in each of its fields.
	Stored map[string]int `json:"stored,omitempty"`
	// Misfits lists stored values that a changed field would not accept.
	// An apply is refused while there is one.
	Misfits []Misfit `json:"misfits,omitempty"`
	// Intake has each topic that a runner has heard, or can say how it would.
	Intake map[string]IntakeKind `json:"intake,omitempty"`
	// Twins is set for a new project: by the name of each other project, the
	// addresses of the enabled jobs that both have.
	Twins map[string][]string `json:"twins,omitempty"`
	// NoDaemon says that the last runner found no Ravi daemon to take prompts.
	NoDaemon bool `json:"noDaemon,omitempty"`
}

// JobImpact is what a store knows about one job.
type JobImpact struct {
	// MatchingRows is set where the job's where is new or changed, and needs
	// no event to be answered.
	MatchingRows *int      `json:"matchingRows,omitempty"`
	QueuedRuns   int       `json:"queuedRuns,omitempty"`
	FinishedRuns int       `json:"finishedRuns,omitempty"`
	AddedBy      string    `json:"addedBy,omitempty"`
	AddedAt      time.Time `json:"addedAt,omitzero"`
}

// Misfit counts the stored rows that break a field's new rules.
type Misfit struct {
	Address string `json:"address"`
	Rows    int    `json:"rows"`
	// Row and Reason describe the first of them. Reason may quote stored data.
	Row    string `json:"row"`
	Reason string `json:"reason"`
}
