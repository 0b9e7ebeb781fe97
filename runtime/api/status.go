package api

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"ravi/runtime/engine"
	"ravi/runtime/store"
	"ravi/schema"
)

const (
	// mostUnsettled is how many of a job's unsettled runs are named.
	mostUnsettled = 5
	// gapNotice is how long lost events keep asking for a person.
	gapNotice = 24 * time.Hour
	// deliveryGrace is how long an alert may be on its way before it counts as stuck.
	deliveryGrace = time.Minute
)

// Report is the condition of a store and its runner.
type Report struct {
	// Runner is the one that answered, or else the first of Runners, or nil.
	Runner   *RunnerInfo       `json:"runner"`
	Runners  []RunnerInfo      `json:"runners"`
	Projects []*store.Revision `json:"projects"`
	Jobs     []JobSummary      `json:"items"`
	// Problems need a person, and Notices do not.
	Problems []Problem `json:"problems"`
	Notices  []Problem `json:"notices"`
	// UndeliveredAlerts counts the alerts that have yet to reach anyone.
	UndeliveredAlerts int64 `json:"undeliveredAlerts"`
	// Outbox counts the events that have yet to go out on the bus.
	Outbox int64 `json:"outbox"`
	// Listening says, for each topic that a trigger hears, whether its events are being taken.
	Listening map[string]bool `json:"listening"`
}

// ProblemKind sorts problems.
type ProblemKind string

// The kinds of problem and notice.
const (
	NoRunner      ProblemKind = "no-runner"
	StoreFailing  ProblemKind = "store"
	RunUnknown    ProblemKind = "unknown"
	RunStuck      ProblemKind = "stuck"
	JobFailing    ProblemKind = "failed"
	JobLate       ProblemKind = "late"
	AlertStuck    ProblemKind = "undelivered"
	IntakeDown    ProblemKind = "intake-down"
	IntakeGap     ProblemKind = "gap"
	IntakeLive    ProblemKind = "live-only"
	InvalidEvent  ProblemKind = "invalid-event"
	NowhereToSend ProblemKind = "no-daemon"
)

// Problem is one thing to know, with what to do about it.
type Problem struct {
	Kind ProblemKind `json:"kind"`
	// Job is an address, or a topic.
	Job     string    `json:"job,omitempty"`
	Run     string    `json:"run,omitempty"`
	Since   time.Time `json:"since,omitzero"`
	Message string    `json:"message"`
	Fix     string    `json:"fix,omitempty"`
}

// Status reports on every job. It needs no runner.
var Status = Op[None, Report]{name: "status", role: RoleRead, do: func(c *call, _ None) (Report, error) {
	return read(c, func(tx *store.Tx, w *engine.World) (Report, error) {
		r := reporter{tx: tx, now: c.Now(), Report: Report{
			Projects: tx.CurrentRevisions(), Outbox: tx.OutboxSize(), Runners: c.runners(tx),
			Jobs: []JobSummary{}, Problems: []Problem{}, Notices: []Problem{}, Listening: map[string]bool{},
		}}
		r.addRunner(c.Runner)
		r.addJobs(w)
		return r.Report, nil
	})
}}

type reporter struct {
	Report
	tx  *store.Tx
	now time.Time
}

func (r *reporter) problem(p Problem) { r.Problems = append(r.Problems, p) }
func (r *reporter) notice(p Problem)  { r.Notices = append(r.Notices, p) }

func (r *reporter) addRunner(runner Runner) {
	if runner == nil && len(r.Runners) > 0 {
		r.Runner = &r.Runners[0]
		return
	}
	if runner == nil {
		r.problem(Problem{Kind: NoRunner, Message: "no runner is up", Fix: "ravi serve"})
		return
	}
	if r.Runner = new(runner.Info()); r.Runner.StoreError != "" {
		r.problem(Problem{Kind: StoreFailing, Message: "nothing is acknowledged or started: " + r.Runner.StoreError})
	}
}

func (r *reporter) addJobs(w *engine.World) {
	states, intakes := statesByID(r.tx), map[string]*store.Intake{}
	for _, intake := range r.tx.Intakes() {
		intakes[intake.Pattern] = intake
	}
	var needDaemon []string
	for _, job := range w.Jobs {
		s := states[job.ID]
		if s == nil {
			continue
		}
		delete(states, job.ID)
		if !job.Disabled && job.NeedsDaemon() {
			needDaemon = append(needDaemon, job.Address)
		}
		if job.IsNotifier() {
			r.checkNotifier(job, s)
			continue
		}
		r.Jobs = append(r.Jobs, summarize(job, s, intakes[job.Topic]))
		r.checkJob(job, s)
		if intake := intakes[job.Topic]; intake != nil && !job.Disabled {
			r.checkIntake(intake)
		}
	}
	for _, id := range slices.Sorted(maps.Keys(states)) {
		if s, name := states[id], w.NameOf(id); s.Unsettled+s.Runs[store.Running] > 0 {
			summary := summarizeState(s)
			summary.Project, summary.Address, summary.Name = name.Project, name.Address, name.Address
			r.Jobs = append(r.Jobs, summary)
			r.checkUnsettled(name.Address, s)
		}
	}
	if r.tx.Control.NoDaemon && len(needDaemon) > 0 {
		r.notice(Problem{Kind: NowhereToSend, Message: "there is no Ravi daemon, so these have nowhere to send their prompts: " + firstFew(needDaemon),
			Fix: "serve with --nats on the daemon's server, or use an agent with argv and a notifier"})
	}
}

func firstFew(names []string) string {
	const most = 5
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}

func (r *reporter) checkJob(job *engine.Job, s *store.JobState) {
	isNamed := r.checkUnsettled(job.Address, s)
	if job.Disabled || s.Paused || job.Shadow {
		return
	}
	if s.LastOutcome == store.Failed && !isNamed {
		r.problem(Problem{Kind: JobFailing, Job: job.Address, Run: s.LastRun.String(), Since: s.LastAttempt,
			Message: "its last run failed: " + s.LastError, Fix: "ravi runs show " + s.LastRun.String()})
	}
	if overdue := job.Overdue(s); !overdue.IsZero() && r.now.After(overdue) {
		r.problem(Problem{Kind: JobLate, Job: job.Address, Since: overdue,
			Message: fmt.Sprintf("no run has ended well for over %s", job.Expect), Fix: "ravi why " + job.Address})
	}
	if s.Runs[store.Queued] == 0 {
		return
	}
	if since := engine.OldestQueued(r.tx, job.ID, store.Ready, store.Blocked); !since.IsZero() && r.now.Sub(since) > engine.LongestQueued {
		r.problem(Problem{Kind: JobLate, Job: job.Address, Since: since,
			Message: "a run has been queued for over an hour", Fix: "ravi runs list --state queued --job " + job.Address})
	}
}

// checkUnsettled reports whether it named the job's last run.
func (r *reporter) checkUnsettled(address string, s *store.JobState) (namedLast bool) {
	if s.Unsettled == 0 {
		return false
	}
	runs := r.tx.UnsettledRuns(s.ID, mostUnsettled)
	for _, run := range runs {
		id := run.ID.String()
		p := Problem{Kind: RunStuck, Job: address, Run: id, Since: run.EndedAt, Fix: fmt.Sprintf("ravi runs retry %s, or ravi runs cancel %s", id, id)}
		switch {
		case run.State == store.Unknown:
			p.Kind, p.Message, p.Fix = RunUnknown, "it is not known whether a step had its effect: ", "check, then ravi runs resolve "+id+" --done | --absent"
		case run.Parked:
			p.Message = "a run is parked: "
		default:
			p.Message = "a run failed half done, and holds its row: "
		}
		p.Message += run.Error
		r.problem(p)
		namedLast = namedLast || run.ID == s.LastRun
	}
	if rest := s.Unsettled - int64(len(runs)); rest > 0 {
		r.problem(Problem{Kind: RunStuck, Job: address, Message: fmt.Sprintf("%d more runs need a person", rest),
			Fix: "ravi runs list --job " + address + " --state unknown, and --state failed"})
	}
	return namedLast
}

func (r *reporter) checkNotifier(job *engine.Job, s *store.JobState) {
	waiting := s.Runs[store.Queued] + s.Runs[store.Running]
	r.UndeliveredAlerts += waiting
	if waiting == 0 {
		return
	}
	oldest := r.tx.OpenRun(job.ID, 0)
	if oldest == nil || oldest.Error == "" && !s.Paused && r.now.Sub(oldest.QueuedAt) < deliveryGrace {
		return
	}
	message := fmt.Sprintf("alerts not delivered: %d", waiting)
	if oldest.Error != "" {
		message += "; " + oldest.Error
	}
	r.problem(Problem{Kind: AlertStuck, Job: job.Address, Run: oldest.ID.String(), Since: oldest.QueuedAt,
		Message: message, Fix: "ravi runs show " + oldest.ID.String()})
}

func (r *reporter) checkIntake(intake *store.Intake) {
	if _, isChecked := r.Listening[intake.Pattern]; isChecked {
		return
	}
	r.Listening[intake.Pattern] = intake.Down == nil && r.Runner != nil
	if down := intake.Down; down != nil && r.Runner != nil {
		r.problem(Problem{Kind: IntakeDown, Job: intake.Pattern, Since: down.At, Message: "no events are being taken: " + down.What})
	}
	if gap := intake.Gap; gap != nil && r.now.Sub(gap.At) < gapNotice {
		r.problem(Problem{Kind: IntakeGap, Job: intake.Pattern, Since: gap.At, Message: "events were lost: " + gap.What})
	}
	if invalid := intake.Invalid; invalid != nil && r.now.Sub(invalid.At) < gapNotice {
		r.notice(Problem{Kind: InvalidEvent, Job: intake.Pattern, Since: invalid.At, Message: "not JSON, so it started nothing: " + invalid.What})
	}
	if intake.Kind == schema.IntakeLive {
		r.notice(Problem{Kind: IntakeLive, Job: intake.Pattern, Message: "live only: no stream holds it, so what is sent while no runner is up is lost"})
	}
}
