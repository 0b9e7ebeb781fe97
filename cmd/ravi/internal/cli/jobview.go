package cli

import (
	"cmp"
	"io"
	"strconv"
	"strings"
	"time"

	"ravi/compiler/daemonjob"
	"ravi/runtime/api"
	"ravi/runtime/store"
	"ravi/schema"
)

// jobView is a job under the daemon's keys and ours. Its times stay in epoch
// milliseconds, since scripts compute with them; ours are RFC 3339.
type jobView struct {
	daemonjob.Description
	api.Job
	RuntimeState string `json:"runtimeState"`
	FireCount    int64  `json:"fireCount"`
	CreatedAt    int64  `json:"createdAt"`
	UpdatedAt    int64  `json:"updatedAt"`
	LastFiredAt  int64  `json:"lastFiredAt,omitempty"`
	NextRunAt    int64  `json:"nextRunAt,omitempty"`
	LastRunAt    int64  `json:"lastRunAt,omitempty"`
	LastStatus   string `json:"lastStatus,omitempty"`
}

func viewOfJob(job api.Job) jobView {
	v := jobView{
		Description: daemonjob.Describe(job.Spec), Job: job, RuntimeState: "active", FireCount: job.Counters.Runs,
		CreatedAt: epoch(job.AddedAt), UpdatedAt: epoch(job.ChangedAt),
	}
	v.ID = job.ID
	if v.Enabled = v.Enabled && job.State != api.JobPaused; !v.Enabled {
		v.RuntimeState = "disabled"
	} else {
		v.NextRunAt = epoch(job.NextTick)
	}
	if job.Kind == schema.Trigger {
		v.LastFiredAt = epoch(job.LastAttempt)
	} else {
		v.LastRunAt = epoch(job.LastAttempt)
	}
	switch job.LastOutcome {
	case store.Succeeded, store.Empty:
		v.LastStatus = "ok"
	case store.Failed, store.Unknown:
		v.LastStatus = "error"
	}
	return v
}

func epoch(at time.Time) int64 {
	if at.IsZero() {
		return 0
	}
	return at.UnixMilli()
}

// keyedJob is one job under the key that the daemon gives its kind.
type keyedJob struct {
	Trigger *jobView `json:"trigger,omitempty"`
	Job     *jobView `json:"job,omitempty"`
}

func keyJob(v jobView) keyedJob {
	if v.Kind == schema.Trigger {
		return keyedJob{Trigger: &v}
	}
	return keyedJob{Job: &v}
}

func (v jobView) fullName() string { return v.Project + "/" + v.Address }

func (v jobView) write(w io.Writer) {
	d, steps, drift := v.Description, make([]string, len(v.Spec.Steps)), ""
	for i, step := range v.Spec.Steps {
		steps[i] = string(step.Kind()) + " " + step.Label
	}
	if v.Drift {
		drift = "changed by a command; the next apply undoes it"
	}
	var cooldown, session string
	if v.Spec.Cooldown != 0 {
		cooldown = d.CooldownDescription
	}
	if d.Message != "" {
		session = cmp.Or(d.Session, d.ReplySession, d.SessionTarget)
	}
	writePairs(w,
		pair{"Name", d.Name}, pair{"Id", d.ID}, pair{"Address", v.fullName()}, pair{"Kind", string(v.Kind)}, pair{"State", string(v.State)},
		pair{"Drift", drift}, pair{"Description", d.Description}, pair{"Owner", v.Owner},
		pair{"Topic", v.Spec.Topic}, pair{"Filter", d.Filter}, pair{"Cooldown", cooldown}, pair{"Intake", string(v.Intake)},
		pair{"Schedule", d.ScheduleDescription}, pair{"Covers", strings.Join(v.Spec.Covers, ", ")},
		pair{"Base", v.Spec.Base}, pair{"Where", v.Spec.Where.String()}, pair{"Steps", strings.Join(steps, ", ")},
		pair{"Command", d.ShellCommand}, pair{"Timeout", d.ShellTimeoutDescription}, pair{"Env file", d.ShellEnvFile},
		pair{"Message", d.Message}, pair{"Agent", d.AgentID}, pair{"Session", session}, pair{"On error", d.OnError},
		pair{"Runs", strconv.FormatInt(v.FireCount, 10)}, pair{"Last attempt", clock(v.LastAttempt)},
		pair{"Last outcome", string(v.LastOutcome)}, pair{"Last error", v.LastError},
	)
}
