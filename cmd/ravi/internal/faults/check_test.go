package faults

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"ravi/cmd/ravi/internal/ravitest"
	"ravi/runtime/api"
	"ravi/runtime/store"
)

// history is what became of a load. Work is named "<job> <event>", and an effect "<job> <event> <step>".
type history struct {
	work    []string
	runs    map[string][]api.Run
	effects map[string]int
	// alerted counts, by job, the unknown runs that an alert has told of or is about to.
	alerted map[string]int64
}

// violations lists each way in which the history breaks a promise.
func (h history) violations() (found []string) {
	report := func(format string, args ...any) { found = append(found, fmt.Sprintf(format, args...)) }
	for _, effect := range slices.Sorted(maps.Keys(h.effects)) {
		if h.effects[effect] > 1 {
			report("%s happened %d times", effect, h.effects[effect])
		}
	}
	unknown := map[string]int64{}
	for _, work := range h.work {
		job, _, _ := strings.Cut(work, " ")
		switch runs := h.runs[work]; {
		case len(runs) != 1:
			report("%s has %d runs", work, len(runs))
		case runs[0].State == store.Unknown && job == "plain":
			unknown[job]++
		case runs[0].State != store.Succeeded:
			report("%s ended %s: %s", work, runs[0].State, runs[0].Error)
		case h.effects[work+" shell"] == 0 || h.effects[work+" http"] == 0 || h.effects[work+" row"] == 0:
			report("%s succeeded without all its effects", work)
		}
	}
	for job, count := range unknown {
		if h.alerted[job] < count {
			report("%s has %d unknown runs, and alerts for %d", job, count, h.alerted[job])
		}
	}
	return found
}

// finish sends what is left, waits for the runners to be idle, and checks the
// promises. It returns the runs that are left to a person.
func (l *load) finish() (unknown map[string]api.Run) {
	l.t.Helper()
	l.send(len(l.unsent))
	<-l.lastSend
	l.awaitIdle()
	h := l.history()
	if found := h.violations(); len(found) > 0 {
		l.t.Fatalf("%d promises were broken, first:\n%s", len(found), strings.Join(found[:min(len(found), 10)], "\n"))
	}
	unknown = map[string]api.Run{}
	for work, runs := range h.runs {
		if runs[0].State == store.Unknown {
			unknown[work] = runs[0]
		}
	}
	return unknown
}

// awaitIdle runs out of patience only while nothing moves.
func (l *load) awaitIdle() {
	l.t.Helper()
	for left := ""; left != "none"; {
		before := left
		ravitest.Await(l.t, "the work that is left to change", "changed", func() string {
			if left = l.workLeft(); left != before {
				return "changed"
			}
			return left
		})
	}
}

func (l *load) workLeft() string {
	missing := 2 * len(l.ids)
	for _, job := range []string{"r.plain", "r.verified"} {
		missing -= ask[api.List[api.Run]](l.site, "runs", "list", "--job", job, "--limit", "1").Total
	}
	status := l.status()
	open := status.UndeliveredAlerts + status.Outbox
	for _, job := range status.Jobs {
		open += job.Queued + job.Running
	}
	if missing <= 0 && open == 0 {
		return "none"
	}
	return fmt.Sprintf("%d runs that never came, and %d runs, alerts or events on their way", missing, open)
}

func (l *load) history() history {
	l.t.Helper()
	h := history{runs: map[string][]api.Run{}, effects: l.effects(), alerted: map[string]int64{}}
	for _, job := range []string{"plain", "verified"} {
		for _, id := range l.ids {
			h.work = append(h.work, job+" "+id)
		}
		for _, run := range l.runs(job) {
			work := job + " " + run.Key[strings.LastIndex(run.Key, ":")+1:]
			h.runs[work] = append(h.runs[work], run)
		}
		if slices.Contains(l.note("alerts"), "unknown r."+job) {
			h.alerted[job] = 1 + l.mergedAlerts("r."+job)
		}
	}
	for _, row := range ask[api.List[api.Row]](l.site, "bases", "rows", "query", "items", "--limit", "1000000").Items {
		h.effects[row.Values.Get("work").String()]++
	}
	return h
}

func (l *load) effects() map[string]int {
	effects := map[string]int{}
	for _, line := range l.note("ledger") {
		effects[line[:strings.LastIndex(line, " ")]]++
	}
	return effects
}

// mergedAlerts counts the unknown runs that wait for a job's next hourly alert.
func (l *load) mergedAlerts(address string) (count int64) {
	l.t.Helper()
	must(l.t, l.openStore().Read(l.t.Context(), func(tx *store.Tx) error {
		id := l.summary(strings.TrimPrefix(address, "r.")).ID
		for _, job := range tx.Jobs() {
			if merging := job.Alerts[store.AlertUnknown]; job.ID.String() == id && merging != nil && merging.Next != nil {
				count = merging.Next.Count
			}
		}
		return nil
	}))
	return count
}

func (s *site) openStore() *store.Store {
	s.t.Helper()
	opened, err := store.Open(s.t.Context(), s.State)
	must(s.t, err)
	s.t.Cleanup(func() { must(s.t, opened.Close()) })
	return opened
}

// resolve does what a person would: looks in the ledger, and says what happened.
func (l *load) resolve(unknown map[string]api.Run) {
	l.t.Helper()
	effects := l.effects()
	for work, run := range unknown {
		step, _, _ := strings.Cut(strings.TrimPrefix(run.Error, "step "), ":")
		verdict := "--absent"
		if effects[work+" "+step] > 0 {
			verdict = "--done"
		}
		l.Run("runs", "resolve", run.ID, verdict, "--execute")
	}
}

func TestCheckerNoticesEachBrokenPromise(t *testing.T) {
	t.Parallel()
	for want, spoil := range map[string]func(history){
		"":                                func(history) {},
		"plain e1 shell happened 2 times": func(h history) { h.effects["plain e1 shell"] = 2 },
		"plain e1 has 0 runs":             func(h history) { delete(h.runs, "plain e1") },
		"plain e1 has 2 runs":             func(h history) { h.runs["plain e1"] = make([]api.Run, 2) },
		"plain e1 ended failed: ":         func(h history) { h.runs["plain e1"][0].State = store.Failed },
		"verified e1 ended unknown: ":     func(h history) { h.runs["verified e1"][0].State = store.Unknown },
		"verified e1 succeeded without all its effects": func(h history) { delete(h.effects, "verified e1 http") },
		"plain has 1 unknown runs, and alerts for 0":    func(h history) { clear(h.alerted) },
	} {
		h := history{
			work:    []string{"plain e1", "verified e1"},
			runs:    map[string][]api.Run{"plain e1": {{State: store.Unknown}}, "verified e1": {{State: store.Succeeded}}},
			effects: map[string]int{"plain e1 shell": 1, "verified e1 shell": 1, "verified e1 http": 1, "verified e1 row": 1},
			alerted: map[string]int64{"plain": 1},
		}
		spoil(h)
		wantEqual(t, "violations", strings.Join(h.violations(), "; "), want)
	}
}
