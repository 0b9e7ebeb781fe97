package engine

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"ravi/internal/phrase"
	"ravi/runtime/base"
	"ravi/runtime/store"
	"ravi/schema/expr"
)

const (
	// deepQueue is the length of queue at which a scan waits.
	deepQueue = 2000
	// pageCost is a page's share of a turn's budget.
	pageCost = turnBudget / 8

	shortestScanWait = 20 * time.Millisecond
	longestScanWait  = 5 * time.Second
)

// scan goes on reading rows for a tick, a page at a time, from its stored cursor.
func (t *Turn) scan(job *Job, s *store.JobState) {
	scan := s.Scan
	if scan == nil || !t.due(scan.ResumeAt) {
		return
	}
	for _, target := range t.scanTargets(job) {
		if target.ID < scan.Target {
			continue
		}
		if target.ID > scan.Target {
			scan.Target, scan.After = target.ID, 0
		}
		if !t.scanTarget(job, target, scan) {
			return
		}
	}
	s.Scan, s.TickWaits = nil, false
	note := fmt.Sprintf("read %s; %d matched", phrase.Count(scan.Read, "row"), scan.Matched)
	switch {
	case scan.Failed:
	case scan.Started > 0 && job.Repeats():
		t.record(job, scan.Cause, store.Succeeded, scan.Read, fmt.Sprintf("%s; queued %d", note, scan.Started))
	case scan.Matched == 0:
		t.record(job, scan.Cause, store.Empty, scan.Read, note)
	case scan.Started == 0 && !isBad(s.LastOutcome):
		t.record(job, scan.Cause, store.Empty, scan.Read, note+", all known already")
	}
}

// scanTargets returns the jobs that a scan finds work for, in the order of its cursor.
func (t *Turn) scanTargets(job *Job) []*Job {
	targets := []*Job{job}
	if job.Repeats() {
		targets = nil
		for _, address := range job.Covers {
			targets = append(targets, job.Project.Job(address))
		}
	}
	targets = slices.DeleteFunc(targets, func(target *Job) bool {
		// A sweep in shadow must not start a live trigger's work.
		return target == nil || target.Table == nil || target.Disabled || job.Shadow && !target.Shadow
	})
	slices.SortFunc(targets, func(a, b *Job) int { return cmp.Compare(a.ID, b.ID) })
	return targets
}

// scanTarget returns false when the scan must go on in a later turn.
func (t *Turn) scanTarget(job, target *Job, scan *store.Scan) bool {
	s, w := t.state(target.ID), tickWork(job, target, scan.Cause)
	query := base.Query{Where: target.Where, OrderBy: target.OrderBy, Scope: w.scope}
	if w.repeat && job.Table == target.Table {
		query.Where = expr.Both(target.Where, job.Where)
	}
	if query.Where.Reads("run") {
		query.Scope.Run = runValue(t.draftRun(w), s)
	}
	for more := true; more; {
		if s.Paused {
			s.Counters.Paused++
			return true
		}
		if s.Runs[store.Queued] >= deepQueue && t.hasLiveQueue(s) {
			scan.ResumeAt = t.Now.Add(min(max(t.Now.Sub(scan.MovedAt), shortestScanWait), longestScanWait))
			return false
		}
		if !t.canStart() || !t.spend(pageCost) {
			return false
		}
		var found base.Found
		if target.Batch || len(target.OrderBy) > 0 {
			found = target.Table.All(t.tx, query)
		} else {
			found = target.Table.Page(t.tx, query, scan.After)
		}
		scan.After, scan.MovedAt, more = found.Last, t.Now, found.More
		scan.Read += found.Read
		scan.Matched += int64(len(found.Matches))
		scan.Failed = scan.Failed || found.Err != nil
		scan.Started += t.admitFound(w, found)
	}
	return true
}
