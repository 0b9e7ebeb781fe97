package api

import (
	"cmp"
	"slices"
	"time"

	"ravi/runtime/engine"
	"ravi/runtime/store"
	"ravi/schema"
	"ravi/schema/schedule"
)

// JobState is a job's condition in one word.
type JobState string

// The conditions of a job.
const (
	JobActive   JobState = "active"
	JobShadow   JobState = "shadow"
	JobPaused   JobState = "paused"
	JobDisabled JobState = "disabled"
	JobRemoved  JobState = "removed"
)

// JobSummary is how a job is doing.
type JobSummary struct {
	ID      string         `json:"id"`
	Project string         `json:"project"`
	Address string         `json:"address"`
	Routine string         `json:"routine,omitempty"`
	Name    string         `json:"name"`
	Kind    schema.JobKind `json:"kind"`
	State   JobState       `json:"state"`
	Owner   string         `json:"owner,omitempty"`

	LastAttempt time.Time      `json:"lastAttemptAt,omitzero"`
	LastSuccess time.Time      `json:"lastSuccessAt,omitzero"`
	LastOutcome store.RunState `json:"lastOutcome,omitempty"`
	LastRun     string         `json:"lastRun,omitempty"`
	LastError   string         `json:"lastError,omitempty"`
	// NextTick is in the job's zone, and in the past while a tick is owed.
	NextTick time.Time `json:"nextTickAt,omitzero"`

	Queued    int64             `json:"queued"`
	Running   int64             `json:"running"`
	Unsettled int64             `json:"unsettled"`
	Intake    schema.IntakeKind `json:"intake,omitempty"`
	Counters  store.Counters    `json:"counters"`
	// Runs counts the stored runs by state.
	Runs map[store.RunState]int64 `json:"runs,omitempty"`
}

// Job is a job's definition with its summary.
type Job struct {
	JobSummary
	Spec      *schema.Job `json:"spec"`
	Revision  int         `json:"revision"`
	AddedBy   string      `json:"addedBy"`
	AddedAt   time.Time   `json:"addedAt"`
	ChangedAt time.Time   `json:"changedAt"`
	// Drift says that a command changed it since its files were applied.
	Drift bool `json:"drift,omitempty"`
	// Next is set by ShowJob.
	Next []time.Time `json:"next,omitempty"`
}

func summarize(job *engine.Job, s *store.JobState, intake *store.Intake) JobSummary {
	summary := summarizeState(s)
	summary.Project, summary.Address, summary.Name = job.Project.Name(), job.Address, job.DisplayName()
	summary.Routine, summary.Kind, summary.Owner, summary.Counters.Filtered = job.Routine, job.Kind, job.Owner, job.Filtered(s, intake)
	if !s.NextTick.IsZero() {
		summary.NextTick = s.NextTick.In(job.Zone)
	}
	if intake != nil {
		summary.Intake = intake.Kind
	}
	switch {
	case job.Disabled:
		summary.State = JobDisabled
	case s.Paused:
		summary.State = JobPaused
	case job.Shadow:
		summary.State = JobShadow
	default:
		summary.State = JobActive
	}
	return summary
}

func summarizeState(s *store.JobState) JobSummary {
	return JobSummary{
		ID: s.ID.String(), State: JobRemoved,
		LastAttempt: s.LastAttempt, LastSuccess: s.LastSuccess, LastOutcome: s.LastOutcome, LastRun: s.LastRun.String(), LastError: s.LastError,
		Queued: s.Runs[store.Queued], Running: s.Runs[store.Running], Unsettled: s.Unsettled, Counters: s.Counters, Runs: s.Runs,
	}
}

func viewJob(tx *store.Tx, job *engine.Job, s *store.JobState) Job {
	var intake *store.Intake
	if job.Topic != "" {
		intake = tx.Intake(job.Topic)
	}
	return Job{
		JobSummary: summarize(job, s, intake), Spec: job.Job, Revision: job.Project.Revision.Number,
		AddedBy: s.AddedBy, AddedAt: s.AddedAt, ChangedAt: s.ChangedAt,
		Drift: slices.ContainsFunc(job.Project.Manifest.HandEdits, func(edit schema.HandEdit) bool { return edit.Address == job.Address }),
	}
}

// JobsRequest asks for the jobs of some kinds.
type JobsRequest struct {
	Kinds []schema.JobKind `json:"kinds"`
	Page
}

// Jobs lists jobs, newest first, and by address among those of one apply.
var Jobs = Op[JobsRequest, List[Job]]{name: "jobs", role: RoleRead, do: func(c *call, in JobsRequest) (List[Job], error) {
	return read(c, func(tx *store.Tx, w *engine.World) (List[Job], error) {
		states := statesByID(tx)
		jobs := slices.DeleteFunc(slices.Clone(w.Jobs), func(job *engine.Job) bool {
			return !slices.Contains(in.Kinds, job.Kind) || states[job.ID] == nil
		})
		slices.SortStableFunc(jobs, func(a, b *engine.Job) int { return states[b.ID].AddedAt.Compare(states[a.ID].AddedAt) })
		return pageOf(jobs, in.Page, func(job *engine.Job) Job { return viewJob(tx, job, states[job.ID]) }), nil
	})
}}

func statesByID(tx *store.Tx) map[store.JobID]*store.JobState {
	states := map[store.JobID]*store.JobState{}
	for _, s := range tx.Jobs() {
		states[s.ID] = s
	}
	return states
}

// JobName names a job by id, address or display name, among some kinds or, with none, all.
type JobName struct {
	Job   string           `json:"job"`
	Kinds []schema.JobKind `json:"kinds,omitempty"`
}

// ShowJobRequest also asks for a number of coming ticks, after From or else after now.
type ShowJobRequest struct {
	JobName
	Next int       `json:"next,omitempty"`
	From time.Time `json:"from,omitzero"`
}

// MostTicks is how many coming ticks ShowJob gives at most.
const MostTicks = 10000

// ShowJob returns one job.
var ShowJob = Op[ShowJobRequest, Job]{name: "job", role: RoleRead, do: func(c *call, in ShowJobRequest) (Job, error) {
	return read(c, func(tx *store.Tx, w *engine.World) (Job, error) {
		job, err := w.FindJob(in.Job, in.Kinds...)
		if err != nil {
			return Job{}, err
		}
		s := tx.Job(job.ID)
		view := viewJob(tx, job, s)
		if !job.IsScheduled() || in.Next <= 0 {
			return view, nil
		}
		ticks, err := job.Ticks(s)
		if err == nil {
			view.Next = schedule.Upcoming(ticks, cmp.Or(in.From, c.Now()), min(in.Next, MostTicks))
		}
		return view, err
	})
}}

// PauseRequest pauses a job, or resumes it.
type PauseRequest struct {
	JobName
	Paused bool `json:"paused"`
}

// Outcome says whether a write changed anything.
type Outcome struct {
	Changed bool `json:"changed"`
}

// Pause keeps a job from starting anything, or lets it again. A pause survives an apply.
var Pause = Op[PauseRequest, Outcome]{name: "jobs.pause", role: RoleOperate, do: func(c *call, in PauseRequest) (Outcome, error) {
	c.detail = either(in.Paused, "paused", "resumed")
	return changeJob(c, in.JobName, func(t *engine.Turn, job *engine.Job) (bool, error) { return t.SetPaused(job, in.Paused), nil })
}}

// RunNow starts a cron or a sweep outside its schedule.
var RunNow = Op[JobName, Outcome]{name: "jobs.run", role: RoleOperate, do: func(c *call, in JobName) (Outcome, error) {
	in.Kinds = []schema.JobKind{schema.Cron, schema.Sweep}
	return changeJob(c, in, func(t *engine.Turn, job *engine.Job) (bool, error) { return true, t.RunNow(job, c.by.Actor.ID) })
}}

// TestRequest gives a trigger a made-up event.
type TestRequest struct {
	Job  string `json:"job"`
	Data []byte `json:"data"`
}

// TestTrigger starts a trigger with an event that no other hears, whatever its filter says.
var TestTrigger = Op[TestRequest, Outcome]{name: "jobs.test", role: RoleOperate, do: func(c *call, in TestRequest) (Outcome, error) {
	return changeJob(c, JobName{Job: in.Job, Kinds: []schema.JobKind{schema.Trigger}}, func(t *engine.Turn, job *engine.Job) (bool, error) {
		e, err := t.Probe(job, cmp.Or(job.Topic, schema.BasesTopic), in.Data, true)
		return err == nil && len(e.Verdicts) > 0, err
	})
}}

func changeJob(c *call, name JobName, change func(*engine.Turn, *engine.Job) (bool, error)) (Outcome, error) {
	return write(c, func(t *engine.Turn) (outcome Outcome, err error) {
		job, err := t.World().FindJob(name.Job, name.Kinds...)
		if err == nil {
			c.target = job.FullName()
			outcome.Changed, err = change(t, job)
		}
		return outcome, err
	})
}
