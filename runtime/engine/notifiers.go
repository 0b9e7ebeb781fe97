package engine

import (
	"maps"
	"slices"
	"strings"
	"time"

	"ravi/runtime/store"
	"ravi/schema"
	"ravi/schema/expr"
)

// notifierKind is the kind of the job that stands for an on_error target. Being
// jobs, notifiers get durable runs, and each its own queue.
const notifierKind schema.JobKind = "notifier"

const (
	firstRedelivery   = 5 * time.Second
	longestRedelivery = 5 * time.Minute
)

// IsNotifier reports whether the job delivers alerts.
func (j *Job) IsNotifier() bool { return j.Kind == notifierKind }

func (j *Job) isSessionNotifier() bool {
	return j.IsNotifier() && strings.HasPrefix(j.Address, schema.AlertTarget{}.String())
}

// jobsOf returns a manifest's jobs, followed by one for each notifier and each session that gets alerts.
func jobsOf(m *schema.Manifest) []*schema.Job {
	jobs := make([]*schema.Job, 0, len(m.Jobs))
	sessions := map[string]bool{}
	for i := range m.Jobs {
		jobs = append(jobs, &m.Jobs[i])
		for _, target := range m.Jobs[i].OnError {
			if target.Notifier == "" {
				sessions[target.Session] = true
			}
		}
	}
	for _, n := range m.Notifiers {
		jobs = append(jobs, notifierJob(schema.AlertTarget{Notifier: n.Name}, n.Shipped, n.Steps...))
	}
	for _, session := range slices.Sorted(maps.Keys(sessions)) {
		prompt := &schema.Prompt{Message: expr.Ref("alert", "notice"), Session: expr.Literal(expr.Text(session))}
		jobs = append(jobs, notifierJob(schema.AlertTarget{Session: session}, schema.Shipment{}, schema.Step{Label: "notify", Prompt: prompt}))
	}
	return jobs
}

func notifierJob(target schema.AlertTarget, shipped schema.Shipment, steps ...schema.Step) *schema.Job {
	return &schema.Job{Address: target.String(), Routine: target.String(), Kind: notifierKind, Concurrency: 1, Steps: steps, Shipped: shipped}
}

func specAt(m *schema.Manifest, address string) *schema.Job {
	if job := m.Job(address); job != nil {
		return job
	}
	notifiers := jobsOf(m)[len(m.Jobs):]
	if i := slices.IndexFunc(notifiers, func(j *schema.Job) bool { return j.Address == address }); i >= 0 {
		return notifiers[i]
	}
	return nil
}

// redeliver queues an alert that could not be delivered again. It waits outside
// the notifier's one slot, so it keeps no later alert back.
func (t *Turn) redeliver(job *Job, r *store.Run) {
	if t.world.Job(r.Job) == nil {
		t.endWithNote(job, r, store.Cancelled, "its notifier was removed")
		return
	}
	t.warn("%s could not deliver %s, and will try again: %s", job.Address, r.ID, r.Error)
	t.state(r.Job).LastError = r.Error
	renewRetries(r)
	t.unlock(r)
	r.State, r.Runner = store.Queued, ""
	r.WakeAt = t.Now.Add(min(firstRedelivery<<min(max(r.Attempt-1, 0), 10), longestRedelivery))
	t.waitFor(r, "", store.Blocked)
}

// NeedsDaemon reports whether the job has a prompt that only the Ravi daemon can take.
func (j *Job) NeedsDaemon() bool {
	return slices.ContainsFunc(j.Steps, func(step schema.Step) bool { return step.Prompt != nil && j.promptsDaemon(&step) })
}
