package engine

import (
	"errors"
	"fmt"

	"ravi/runtime/base"
	"ravi/runtime/store"
	"ravi/schema/expr"
)

// work is something for a job to do, before it is known whether that needs a run.
type work struct {
	job   *Job
	cause store.Cause
	// origin is the default identity, empty for work that cannot arrive twice.
	origin string
	event  *event
	row    *store.Row
	batch  []base.Match
	// scope is what the key and the group read.
	scope expr.Scope
	// repeat marks a trigger's work that a sweep found.
	repeat bool
	// direct lets the run start without being queued first, which saves a write. It
	// is not for work that a run caused, since that run may not be saved yet.
	direct bool
}

// admitFound admits work over the rows that were found, and returns how many
// runs and attempts that starts.
func (t *Turn) admitFound(w work, found base.Found) (started int64) {
	if found.Err != nil {
		t.misplace(w, found.Err)
	}
	if w.job.Batch {
		if len(found.Matches) == 0 {
			return 0
		}
		w.batch, w.scope.Rows = found.Matches, rowsValue(found.Matches)
		return t.admit(w)
	}
	for _, match := range found.Matches {
		one := w
		one.row, one.scope.Row = match.Row, match.Read
		switch {
		case w.repeat:
			one.origin = rowIdentity(match.Row)
		case w.origin != "":
			one.origin += ":" + match.Row.ID.String()
		}
		started += t.admit(one)
	}
	return started
}

func rowsValue(matches []base.Match) expr.Value {
	rows := make([]expr.Value, len(matches))
	for i, match := range matches {
		rows[i] = match.Read
	}
	return expr.List(rows...)
}

// admit gives work a run, unless an earlier run stands for it. It returns how
// many runs and attempts that starts.
func (t *Turn) admit(w work) (started int64) {
	s := t.state(w.job.ID)
	r := t.draftRun(w)
	if err := t.place(r, w, s); err != nil {
		t.misplace(w, err)
		return 0
	}
	queued := s.Runs[store.Queued]
	if t.isKnown(w, r) || !t.passesFlow(w, r) {
		return s.Runs[store.Queued] - queued
	}
	t.enrol(r, w)
	t.takeSlot(w, r)
	if w.direct && r.Waiting == store.Ready && s.Runs[store.Queued] == 0 && t.canStart() && t.hasRoom(w.job, s) && t.hasWorker(w.job, s) {
		t.start(w.job, r)
		t.settle()
	} else {
		t.save(r)
	}
	return 1
}

func (t *Turn) draftRun(w work) *store.Run {
	r := &store.Run{Job: w.job.ID, State: store.Queued, Standing: store.Unfinished, QueuedAt: t.Now, Cause: w.cause, Shadow: w.job.Shadow}
	if w.row != nil {
		r.Row, r.RowVersion = w.row.ID, w.row.Version
	}
	if w.event != nil {
		r.Event = w.event.ID
	}
	return r
}

// enrol makes a draft a run.
func (t *Turn) enrol(r *store.Run, w work) {
	r.ID = t.tx.NewRunID()
	t.conclude(w, store.Started, r.ID)
}

// conclude counts what became of work, and notes it on its event.
func (t *Turn) conclude(w work, kind store.VerdictKind, run store.RunID) {
	const mostVerdicts = 100
	t.state(w.job.ID).Counters.Count(kind)
	e := w.event
	if e == nil {
		return
	}
	e.wanted = e.wanted || kind == store.Started || kind == store.Resumed || kind == store.Merged || kind == store.Waits
	if len(e.Verdicts) < mostVerdicts {
		e.Verdicts = append(e.Verdicts, store.Verdict{Job: w.job.ID, Kind: kind, Run: run})
	}
}

// errNoSession says that the session name which groups a job's runs did not resolve.
var errNoSession = errors.New("the session name did not resolve")

// place works out a run's identity and group.
func (t *Turn) place(r *store.Run, w work, s *store.JobState) error {
	identity := w.origin
	key, grouping := w.job.IdempotencyKey, w.job.Grouping()
	if key.Reads("run") || grouping.Reads("run") {
		w.scope.Run = runValue(r, s)
	}
	if key != nil {
		value, err := key.Eval(&w.scope)
		if err != nil {
			return fmt.Errorf("idempotency_key: %w", err)
		}
		if value.Kind() == expr.KindNull || value.String() == "" {
			return fmt.Errorf("idempotency_key: %s is %s, which would make all such work one", key, value.Raw())
		}
		r.Key, r.Origin, identity = store.Compact(value.String()), store.Compact(w.origin), "key:"+value.String()
	}
	if identity != "" {
		r.Identity = store.Compact(identity)
		if r.Shadow {
			r.Identity = shadowPrefix + r.Identity
		}
	}
	if grouping == nil {
		return nil
	}
	group, err := grouping.Eval(&w.scope)
	switch {
	case expr.IsAbsent(err) && w.job.Group == nil:
		return fmt.Errorf("%w: %w", errNoSession, err)
	case err != nil:
		return fmt.Errorf("group: %w", err)
	}
	r.Group = store.Compact(group.String())
	return nil
}

// misplace records work for which an expression broke before it could be given a run.
func (t *Turn) misplace(w work, cause error) {
	r := t.draftRun(w)
	r.Unplaced = true
	if w.origin != "" {
		r.Identity = store.Compact("unplaced:" + w.origin)
		if earlier := t.tx.RunByIdentity(r.Job, r.Identity); earlier != nil {
			t.conclude(w, store.Duplicate, earlier.ID)
			return
		}
	}
	t.enrol(r, w)
	if errors.Is(cause, errNoSession) {
		t.skipUnresolved(w.job, r, cause.Error())
		return
	}
	t.fail(w.job, r, cause.Error(), "")
}

func (t *Turn) skipUnresolved(job *Job, r *store.Run, reason string) {
	t.warn("%s skipped %s: %s", job.Address, r.ID, reason)
	t.endWithNote(job, r, store.Skipped, reason)
}

// record writes a run that had no steps to take.
func (t *Turn) record(job *Job, cause store.Cause, state store.RunState, count int64, note string) {
	w := work{job: job, cause: cause}
	r := t.draftRun(w)
	r.Count = count
	if state != store.Missed {
		t.beginAttempt(job, r)
	}
	t.enrol(r, w)
	t.endWithNote(job, r, state, note)
}
