package engine

import (
	"time"

	"ravi/runtime/store"
)

// mergeWindow is the least time between a job's alerts of one kind.
const mergeWindow = time.Hour

// alertOrder puts good news last, where several alerts go out together.
var alertOrder = []store.AlertKind{store.AlertFailed, store.AlertUnknown, store.AlertMissed, store.AlertLate, store.AlertRecovered}

// alert tells a job's people, now or merged into the next alert of its kind.
func (t *Turn) alert(job *Job, a store.Alert) {
	if job.IsNotifier() || job.Shadow {
		return
	}
	s := t.state(job.ID)
	a.Job, a.Count = job.ID, max(a.Count, 1)
	if a.Kind != store.AlertRecovered && a.Kind != store.AlertMissed {
		s.Ailing = true
		if recovered := s.Alerts[store.AlertRecovered]; recovered != nil {
			recovered.Next = nil
		}
	}
	merging := s.Alerts[a.Kind]
	if merging == nil {
		if s.Alerts == nil {
			s.Alerts = map[store.AlertKind]*store.Merging{}
		}
		merging = &store.Merging{}
		s.Alerts[a.Kind] = merging
	}
	if merging.Next != nil {
		a.Count += merging.Next.Count
	}
	merging.Next = &a
	if current := t.world.Job(job.ID); current != nil {
		t.sendMergedAlerts(current, s)
	} else {
		t.sendAlert(job, merging)
	}
}

// recover says that a job which was ailing is well, once nothing of it needs a person.
func (t *Turn) recover(job *Job, s *store.JobState) {
	if s.Ailing && s.Unsettled == 0 {
		s.Ailing = false
		t.alert(job, store.Alert{Kind: store.AlertRecovered})
	}
}

func (t *Turn) sendMergedAlerts(job *Job, s *store.JobState) {
	for _, kind := range alertOrder {
		if merging := s.Alerts[kind]; merging != nil && merging.Next != nil && !t.Now.Before(merging.SentAt.Add(mergeWindow)) {
			t.sendAlert(job, merging)
		}
	}
}

func (t *Turn) sendAlert(job *Job, merging *store.Merging) {
	a := merging.Next
	merging.SentAt, merging.Next = t.Now, nil
	for _, target := range job.OnError {
		notifier := t.world.Project(job.Project.Name()).Job(target.String())
		if notifier == nil {
			t.warn("%s has an alert for %s, which is no longer declared: %s", job.Address, target, a.Error)
			continue
		}
		w := work{job: notifier, cause: store.Cause{Kind: store.ByAlert, What: string(a.Kind) + " " + job.Address, At: t.Now}}
		r := t.draftRun(w)
		r.Alert = a
		t.enrol(r, w)
		t.save(r)
	}
}
