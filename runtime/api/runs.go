package api

import (
	"slices"
	"strings"
	"time"

	"ravi/runtime/engine"
	"ravi/runtime/store"
	"ravi/schema"
	"ravi/schema/expr"
	"ravi/schema/fault"
	"ravi/schema/suggest"
)

// Run is a run as people see it.
type Run struct {
	ID      string         `json:"id"`
	Job     string         `json:"job"`
	Project string         `json:"project"`
	State   store.RunState `json:"state"`
	Key     string         `json:"key"`
	Attempt int            `json:"attempt"`
	// Cause is its kind, and Source the subject, sweep, person or alert.
	Cause       store.CauseKind `json:"cause"`
	Source      string          `json:"source,omitempty"`
	ScheduledAt time.Time       `json:"scheduledAt"`
	Event       store.EventID   `json:"event,omitempty"`
	Parent      string          `json:"parent,omitempty"`
	Depth       int             `json:"depth,omitempty"`
	Group       string          `json:"group,omitempty"`
	Row         string          `json:"row,omitempty"`
	Revision    int             `json:"revision,omitempty"`
	QueuedAt    time.Time       `json:"queuedAt"`
	StartedAt   time.Time       `json:"startedAt,omitzero"`
	EndedAt     time.Time       `json:"endedAt,omitzero"`
	Error       string          `json:"error,omitempty"`
	Note        string          `json:"note,omitempty"`
	// Count is the ticks that were missed, or the rows that were read.
	Count  int64 `json:"count,omitempty"`
	Shadow bool  `json:"shadow,omitempty"`
	Parked bool  `json:"parked,omitempty"`
}

// RunDetail is a run with its steps.
type RunDetail struct {
	Run
	Steps []Step `json:"steps"`
	// Waits says what keeps a run that is not over from going on.
	Waits string `json:"waits,omitempty"`
	// Base is where its row is.
	Base string   `json:"base,omitempty"`
	Rows []string `json:"rows,omitempty"`
	// Data is the payload of its event.
	Data  expr.Value `json:"data,omitzero"`
	Alert *Alert     `json:"alert,omitempty"`
}

// Step is how far one step of a run has got.
type Step struct {
	Label     string          `json:"label"`
	Kind      schema.StepKind `json:"kind"`
	State     store.RunState  `json:"state"`
	Tries     int             `json:"tries,omitempty"`
	StartedAt time.Time       `json:"startedAt,omitzero"`
	EndedAt   time.Time       `json:"endedAt,omitzero"`
	Error     string          `json:"error,omitempty"`
	// Code is the exit code or the HTTP status.
	Code   int        `json:"code,omitempty"`
	Result expr.Value `json:"result,omitzero"`
	// Would is what the step would have done, in a shadow run.
	Would expr.Value `json:"would,omitzero"`
}

// Alert is what a notifier's run delivers.
type Alert struct {
	Kind  store.AlertKind `json:"kind"`
	Job   string          `json:"job"`
	Run   string          `json:"run,omitempty"`
	Error string          `json:"error,omitempty"`
	Count int64           `json:"count"`
}

// ViewRun returns a run as people see it.
func ViewRun(w *engine.World, r *store.Run) Run {
	name := w.NameOf(r.Job)
	return Run{
		ID: r.ID.String(), Job: name.Address, Project: name.Project, State: r.State, Key: engine.KeyOf(r), Attempt: r.Attempt,
		Cause: r.Cause.Kind, Source: r.Cause.What, ScheduledAt: r.Cause.At, Event: r.Event, Parent: r.Cause.Parent.String(), Depth: r.Cause.Depth,
		Group: r.Group, Row: r.Row.String(), Revision: r.Revision, QueuedAt: r.QueuedAt, StartedAt: r.StartedAt, EndedAt: r.EndedAt,
		Error: r.Error, Note: r.Note, Count: r.Count, Shadow: r.Shadow, Parked: r.Parked,
	}
}

func detailRun(tx *store.Tx, w *engine.World, r *store.Run) RunDetail {
	detail := RunDetail{Run: ViewRun(w, r), Waits: waitReason(tx, w, r), Rows: each(r.Rows, store.RowID.String)}
	detail.Steps = each(r.Steps, func(s store.StepRecord) Step {
		return Step{
			Label: s.Label, Kind: s.Kind, State: engine.StateOf(&s), Tries: s.Tries, StartedAt: s.StartedAt, EndedAt: s.EndedAt,
			Error: s.Error, Code: s.Output.Code, Result: s.Result, Would: s.Would,
		}
	})
	if job := w.Job(r.Job); job != nil {
		detail.Base = job.Base
	}
	if e := tx.Event(r.Event); e != nil && e.Invalid == "" {
		detail.Data = expr.Raw(string(e.Data))
	}
	if a := r.Alert; a != nil {
		detail.Alert = &Alert{Kind: a.Kind, Job: w.NameOf(a.Job).Address, Run: a.Run.String(), Error: a.Error, Count: a.Count}
	}
	return detail
}

// RunsRequest picks runs. Its zero fields pick all.
type RunsRequest struct {
	Job   string         `json:"job,omitempty"`
	State store.RunState `json:"state,omitempty"`
	Since time.Time      `json:"since,omitzero"`
	Page
}

// Runs lists runs, newest first.
var Runs = Op[RunsRequest, List[Run]]{name: "runs", role: RoleRead, do: func(c *call, in RunsRequest) (List[Run], error) {
	if in.State != "" && !slices.Contains(store.RunStates, in.State) {
		names := each(store.RunStates, func(state store.RunState) string { return string(state) })
		return List[Run]{}, fault.New(fault.Usage, "a run is never %q; its states are %s", in.State, strings.Join(names, ", ")).
			Suggest(suggest.Nearest(string(in.State), names))
	}
	return read(c, func(tx *store.Tx, w *engine.World) (List[Run], error) {
		filter := store.RunFilter{State: in.State, Since: in.Since}
		if in.Job != "" {
			id, err := w.FindJobEver(in.Job)
			if err != nil {
				return List[Run]{}, err
			}
			filter.Job = &id
		}
		list := List[Run]{Items: []Run{}, Total: countRuns(tx, filter)}
		// Knowing how many there are spares a search for more.
		if from, to := in.Bounds(list.Total); from < to {
			list.Items = each(tx.Runs(filter, to-from, from), func(r *store.Run) Run { return ViewRun(w, r) })
		}
		return list, nil
	})
}}

// countRuns goes by each job's tally where it can, which costs the same however many runs are stored.
func countRuns(tx *store.Tx, filter store.RunFilter) (total int) {
	if !filter.Since.IsZero() {
		return int(tx.CountRuns(filter))
	}
	var states []*store.JobState
	if filter.Job != nil {
		states = append(states, tx.Job(*filter.Job))
	} else {
		states = tx.Jobs()
	}
	for _, s := range states {
		for state, count := range s.Runs {
			if filter.State == "" || filter.State == state {
				total += int(count)
			}
		}
	}
	return total
}

// RunName names a run.
type RunName struct {
	ID string `json:"id"`
}

// ShowRun returns one run.
var ShowRun = Op[RunName, RunDetail]{name: "run", role: RoleRead, do: func(c *call, in RunName) (RunDetail, error) {
	return inspectRun(c, in.ID, func(*store.Tx, *engine.World, *store.Run) error { return nil })
}}

func inspectRun(c *call, id string, check func(*store.Tx, *engine.World, *store.Run) error) (RunDetail, error) {
	return read(c, func(tx *store.Tx, w *engine.World) (RunDetail, error) {
		r, err := engine.FindRun(tx, id)
		if err != nil {
			return RunDetail{}, err
		}
		return detailRun(tx, w, r), check(tx, w, r)
	})
}

// LogsRequest asks for a run's logs from one try on.
type LogsRequest struct {
	ID      string `json:"id"`
	FromTry int    `json:"fromTry,omitempty"`
}

// RunLogs is what a run's steps have printed. The log of a try that is still
// going is brought up to date once a second.
type RunLogs struct {
	State store.RunState `json:"state"`
	Logs  []Log          `json:"logs"`
}

// Log is what one try printed.
type Log struct {
	Try    int    `json:"try"`
	Step   string `json:"step"`
	Stdout []byte `json:"stdout"`
	Stderr []byte `json:"stderr"`
}

// Logs returns a run's logs.
var Logs = Op[LogsRequest, RunLogs]{name: "runs.logs", role: RoleRead, do: func(c *call, in LogsRequest) (logs RunLogs, err error) {
	err = c.Store.Read(c.ctx, func(tx *store.Tx) error {
		r, err := engine.FindRun(tx, in.ID)
		if err == nil {
			logs = RunLogs{State: r.State, Logs: each(tx.Logs(r.ID, in.FromTry), func(l store.Log) Log { return Log{l.Try, l.Step, l.Stdout, l.Stderr} })}
		}
		return err
	})
	return logs, err
}}
