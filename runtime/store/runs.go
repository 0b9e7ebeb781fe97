package store

import (
	"database/sql"
	"fmt"
	"time"
)

const runColumns = `SELECT id, job, state, standing, waiting, waits_on, wake_at, identity, row_id, event, queued_at, detail FROM runs `

func scanRun(rows *sql.Rows) (*Run, error) {
	r := &Run{}
	err := rows.Scan(&r.ID, &r.Job, &r.State, &r.Standing, &r.Waiting, textColumn{&r.WaitsOn}, timeColumn{&r.WakeAt},
		textColumn{&r.Identity}, &r.Row, &r.Event, timeColumn{&r.QueuedAt}, jsonColumn{r})
	r.markSaved()
	return r, err
}

// SaveRun writes a new or changed run.
func (tx *Tx) SaveRun(r *Run) {
	query := `UPDATE runs SET state = $3, standing = $4, waiting = $5, waits_on = $6, wake_at = $7,
		identity = $8, row_id = $9, event = $10, queued_at = $11, detail = $12 WHERE id = $1 AND job = $2`
	if r.Saved.State == "" {
		query = `INSERT INTO runs VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12)`
	}
	tx.exec(query, int64(r.ID), int64(r.Job), string(r.State), int64(r.Standing), int64(r.Waiting), orNull(r.WaitsOn),
		micros(r.WakeAt), orNull(r.Identity), int64(r.Row), int64(r.Event), micros(r.QueuedAt), tx.encode(r))
	r.markSaved()
}

// Run returns a run, or nil.
func (tx *Tx) Run(id RunID) *Run { return first(tx, scanRun, runColumns+`WHERE id = $1`, int64(id)) }

// RunByIdentity returns the job's latest run of a piece of work, or nil.
func (tx *Tx) RunByIdentity(job JobID, identity string) *Run {
	return first(tx, scanRun, runColumns+`WHERE job = $1 AND identity = $2 ORDER BY id DESC LIMIT 1`, int64(job), identity)
}

// OpenRun returns the oldest of a job's runs on a row that is not closed, or nil.
func (tx *Tx) OpenRun(job JobID, row RowID) *Run {
	return first(tx, scanRun, runColumns+`WHERE job = $1 AND row_id = $2 AND standing > 0 ORDER BY id LIMIT 1`, int64(job), int64(row))
}

// HasQueuedRun reports whether a job has a run that has yet to start on a row.
// The || keeps the planner off the index of queues, which may be long.
func (tx *Tx) HasQueuedRun(job JobID, row RowID, except RunID) bool {
	return first(tx, column[bool], `SELECT 1 FROM runs WHERE job = $1 AND row_id = $2 AND standing > 0 AND id <> $3
		AND state || '' = 'queued' LIMIT 1`, job, row, except)
}

// QueueHead returns the oldest of a job's queued runs that wait in one way, or nil.
func (tx *Tx) QueueHead(job JobID, waiting Waiting) *Run {
	return first(tx, scanRun, runColumns+`WHERE state = 'queued' AND job = $1 AND waiting = $2 ORDER BY id LIMIT 1`, int64(job), int64(waiting))
}

// FirstWaiter returns the oldest run that waits for a lock, of the first job
// after the one given that has any, or nil.
func (tx *Tx) FirstWaiter(lock string, after JobID) *Run {
	return first(tx, scanRun, runColumns+`WHERE waits_on = $1 AND job > $2 AND waiting > 0 ORDER BY job, id LIMIT 1`, lock, int64(after))
}

// DueRun returns the run whose timer ran out first, or nil.
func (tx *Tx) DueRun(now time.Time) *Run {
	return first(tx, scanRun, runColumns+`WHERE wake_at <= $1 ORDER BY wake_at, id LIMIT 1`, micros(now))
}

// RunningIDs returns the runs that are going. Here and in UnsettledRuns, the test
// that looks needless is the condition of a partial index, which SQLite must see to use it.
func (tx *Tx) RunningIDs() []RunID {
	return list(tx, column[RunID], `SELECT id FROM runs WHERE state <> 'succeeded' AND state = 'running' ORDER BY id`)
}

// UnsettledRuns returns the oldest of a job's runs that need a person.
func (tx *Tx) UnsettledRuns(job JobID, limit int) []*Run {
	return list(tx, scanRun, runColumns+`WHERE job = $1 AND standing > 0 AND standing = 2 ORDER BY row_id, id LIMIT $2`, job, limit)
}

// RewindTimers moves the timers of runs, and the marks that lie ahead, back by
// as much as the clock went back.
func (tx *Tx) RewindTimers(now time.Time, by time.Duration) {
	tx.exec(`UPDATE runs SET wake_at = wake_at - $1 WHERE wake_at IS NOT NULL`, by.Microseconds())
	tx.exec(`UPDATE marks SET at = at - $1, expires_at = expires_at - $1 WHERE at > $2`, by.Microseconds(), micros(now))
}

// RunFilter picks runs. Its zero fields pick all.
type RunFilter struct {
	Job          *JobID
	State        RunState
	Row          RowID
	Event        EventID
	Since, Until time.Time
}

func (f RunFilter) where() (clause string, args []any) {
	clause = `WHERE 1 = 1`
	add := func(test string, arg any) {
		args = append(args, arg)
		clause += fmt.Sprintf(` AND %s $%d`, test, len(args))
	}
	job := `job =`
	if f.State != "" {
		add(`state =`, f.State)
	}
	if f.State != "" && f.State != Succeeded {
		// Other states are the few, so their partial index is the one to use.
		clause, job = clause+` AND state <> 'succeeded'`, `job + 0 =`
	}
	if f.Job != nil {
		add(job, *f.Job)
	}
	if f.Row != 0 {
		add(`row_id =`, f.Row)
	}
	if f.Event != 0 {
		add(`event =`, f.Event)
	}
	if !f.Since.IsZero() {
		add(`queued_at >=`, micros(f.Since))
	}
	if !f.Until.IsZero() {
		add(`queued_at <=`, micros(f.Until))
	}
	return clause, args
}

// Runs returns a page of runs, newest first.
func (tx *Tx) Runs(filter RunFilter, limit, offset int) []*Run {
	where, args := filter.where()
	page := fmt.Sprintf(` ORDER BY id DESC LIMIT $%d OFFSET $%d`, len(args)+1, len(args)+2)
	return list(tx, scanRun, runColumns+where+page, append(args, limit, offset)...)
}

// FirstRuns returns the first of a job's runs that were queued from a time on.
func (tx *Tx) FirstRuns(job JobID, from time.Time, limit int) []*Run {
	return list(tx, scanRun, runColumns+`WHERE job = $1 AND queued_at >= $2 ORDER BY id LIMIT $3`, job, micros(from), limit)
}

// CountRuns counts the runs that a filter picks, reading each.
func (tx *Tx) CountRuns(filter RunFilter) int64 {
	where, args := filter.where()
	return first(tx, column[int64], `SELECT count(*) FROM runs `+where, args...)
}
