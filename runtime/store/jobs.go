package store

import (
	"database/sql"
	"time"
)

// JobName ties a job's id to its address. It outlasts the job, so that one which
// is declared again finds its keys.
type JobName struct {
	ID      JobID
	Project string
	Address string
}

// JobState is all that changes about a job between applies.
type JobState struct {
	ID JobID `json:"-"`
	// WakeAt is the earliest of the job's timers.
	WakeAt time.Time `json:"-"`
	// ReadySince is set while the job may have a run that can start.
	ReadySince  time.Time `json:"-"`
	NeedsWorker bool      `json:"-"`

	AddedBy   string    `json:"added_by,omitempty"`
	AddedAt   time.Time `json:"added_at"`
	ChangedAt time.Time `json:"changed_at"`

	Paused bool `json:"paused,omitempty"`
	// PausedAt and ResumedAt bound the latest pause.
	PausedAt  time.Time `json:"paused_at,omitzero"`
	ResumedAt time.Time `json:"resumed_at,omitzero"`

	// Since is when the topic or schedule was set: nothing before it counts.
	Since time.Time `json:"since"`
	// NextTick is in the past while a tick is owed.
	NextTick time.Time `json:"next_tick,omitzero"`
	// TickWaits says that the owed tick waits for a run, not for a timer.
	TickWaits bool  `json:"tick_waits,omitempty"`
	Scan      *Scan `json:"scan,omitempty"`
	// CoolUntil holds back the next start of a job with no groups.
	CoolUntil time.Time `json:"cool_until,omitzero"`

	LastAttempt time.Time `json:"last_attempt,omitzero"`
	LastSuccess time.Time `json:"last_success,omitzero"`
	LastOutcome RunState  `json:"last_outcome,omitempty"`
	LastRun     RunID     `json:"last_run,omitempty"`
	LastError   string    `json:"last_error,omitempty"`

	// ExpectFrom is where the wait for a good run counts from.
	ExpectFrom      time.Time `json:"expect_from"`
	ExpectAlertedAt time.Time `json:"expect_alerted_at,omitzero"`
	// QueueCheckAt is when to look whether a run has been queued for too long.
	QueueCheckAt time.Time `json:"queue_check_at,omitzero"`
	// DeafAt is when to say that the job's intake is down.
	DeafAt time.Time `json:"deaf_at,omitzero"`
	// Ailing says that the next good run is news.
	Ailing bool                   `json:"ailing,omitempty"`
	Alerts map[AlertKind]*Merging `json:"alerts,omitempty"`

	// Runs counts the stored runs by state, and Unsettled those that need a person.
	Runs      map[RunState]int64 `json:"runs,omitempty"`
	Unsettled int64              `json:"unsettled,omitempty"`
	Counters  Counters           `json:"counters,omitzero"`
	// SeenFrom and Heard give the events that missed the filter without a write
	// for each: the intake's Seen, less these two.
	SeenFrom int64 `json:"seen_from,omitempty"`
	Heard    int64 `json:"heard,omitempty"`
}

// Counters says, for the job's whole life, how much work came and why some of
// it was not run.
type Counters struct {
	Runs      int64 `json:"runs,omitempty"`
	Filtered  int64 `json:"filtered,omitempty"`
	NoRow     int64 `json:"noRow,omitempty"`
	Duplicate int64 `json:"duplicate,omitempty"`
	Invalid   int64 `json:"invalid,omitempty"`
	Paused    int64 `json:"paused,omitempty"`
	// Dropped fell inside a cooldown, and Merged gave way to a later event.
	Dropped int64 `json:"dropped,omitempty"`
	Merged  int64 `json:"merged,omitempty"`
	Missed  int64 `json:"missed,omitempty"`
	// Cancelled was queued when the job was removed, or cancelled by a person.
	Cancelled int64 `json:"cancelled,omitempty"`
	// Ignored is older than the job, or a trigger's own doing.
	Ignored int64 `json:"ignored,omitempty"`
}

// Count counts a verdict.
func (c *Counters) Count(kind VerdictKind) {
	switch kind {
	case Started:
		c.Runs++
	case Duplicate:
		c.Duplicate++
	case NoRow:
		c.NoRow++
	case Paused:
		c.Paused++
	case Dropped:
		c.Dropped++
	case Merged:
		c.Merged++
	case Ignored:
		c.Ignored++
	}
}

// Scan is a tick that is still reading rows.
type Scan struct {
	Cause Cause `json:"cause"`
	// Target is the job whose rows are being read, and After the last of them.
	Target  JobID `json:"target,omitempty"`
	After   RowID `json:"after,omitempty"`
	Read    int64 `json:"read,omitempty"`
	Matched int64 `json:"matched,omitempty"`
	// Started counts the runs and attempts that came of the matches.
	Started int64 `json:"started,omitempty"`
	Failed  bool  `json:"failed,omitempty"`
	// MovedAt is when it last read a page, and ResumeAt when it tries the next.
	MovedAt  time.Time `json:"moved_at"`
	ResumeAt time.Time `json:"resume_at"`
}

// JobNames returns every job that was ever applied.
func (tx *Tx) JobNames() []JobName {
	return list(tx, func(rows *sql.Rows) (n JobName, err error) {
		err = rows.Scan(&n.ID, &n.Project, &n.Address)
		return n, err
	}, `SELECT id, project, address FROM jobs`)
}

// AddJob records a job's name; SaveJob then gives it its state.
func (tx *Tx) AddJob(n JobName) {
	tx.exec(`INSERT INTO jobs (id, project, address, needs_worker, state) VALUES ($1, $2, $3, 0, $4)`,
		n.ID, n.Project, n.Address, []byte("{}"))
}

// RenameJob gives a job another address.
func (tx *Tx) RenameJob(n JobName) {
	tx.exec(`UPDATE jobs SET project = $2, address = $3 WHERE id = $1`, n.ID, n.Project, n.Address)
}

const jobColumns = `SELECT id, wake_at, ready_since, needs_worker, state FROM jobs `

func scanJob(rows *sql.Rows) (*JobState, error) {
	s := &JobState{}
	return s, rows.Scan(&s.ID, timeColumn{&s.WakeAt}, timeColumn{&s.ReadySince}, &s.NeedsWorker, jsonColumn{s})
}

// Job returns a job's state, which is blank for an unknown id.
func (tx *Tx) Job(id JobID) *JobState {
	if s := first(tx, scanJob, jobColumns+`WHERE id = $1`, id); s != nil {
		return s
	}
	return &JobState{ID: id}
}

// Jobs returns the state of every job.
func (tx *Tx) Jobs() []*JobState { return list(tx, scanJob, jobColumns) }

// SaveJob writes a job's state.
func (tx *Tx) SaveJob(s *JobState) {
	tx.exec(`UPDATE jobs SET wake_at = $2, ready_since = $3, needs_worker = $4, state = $5 WHERE id = $1`,
		s.ID, micros(s.WakeAt), micros(s.ReadySince), flag(s.NeedsWorker), tx.encode(s))
}

// DueJobs returns jobs with a timer that has run out, the longest due first.
func (tx *Tx) DueJobs(now time.Time, limit int) []JobID {
	return list(tx, column[JobID], `SELECT id FROM jobs WHERE wake_at <= $1 ORDER BY wake_at, id LIMIT $2`, micros(now), limit)
}

// ReadyJobs returns jobs that may have a run to start, the longest waiting first.
func (tx *Tx) ReadyJobs(needsWorker bool, limit int) []JobID {
	return list(tx, column[JobID], `SELECT id FROM jobs WHERE needs_worker = $1 AND ready_since IS NOT NULL
		ORDER BY ready_since, id LIMIT $2`, flag(needsWorker), limit)
}

// NextWake returns the earliest timer of any job or run, or the zero time.
func (tx *Tx) NextWake() time.Time {
	return first(tx, scanTime, `SELECT min(at) FROM (
		SELECT min(wake_at) AS at FROM jobs WHERE wake_at IS NOT NULL UNION ALL
		SELECT min(wake_at) FROM runs WHERE wake_at IS NOT NULL) AS timers`)
}
