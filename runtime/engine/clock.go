package engine

import "time"

const (
	// clockSlack is how far the clock may go back before timers follow it.
	clockSlack = time.Second
	// A gap of clockGap between turns may be a wrong clock, so nothing is pruned
	// until it has run steadily for clockTrial.
	clockGap   = 5 * time.Minute
	clockTrial = 10 * time.Minute
)

// checkClock notices a clock that has jumped since the last turn.
func (t *Turn) checkClock() {
	control := &t.tx.Control
	moved := t.Now.Sub(control.Clock)
	if moved < -clockSlack {
		t.rewind(-moved)
	}
	if moved < -clockSlack || moved > clockGap {
		control.PruneAt = t.Now.Add(min(clockTrial, t.Retain))
	}
	// Not at every turn: one that did nothing else then writes nothing.
	if moved.Abs() > clockSlack {
		control.Clock = t.Now
	}
}

// rewind brings back what was set by a clock that was ahead. A tick that comes
// round again is known by its identity, and does not run twice.
func (t *Turn) rewind(by time.Duration) {
	t.warn("the clock went back by %s", by.Round(time.Second))
	t.tx.RewindTimers(t.Now, by)
	for _, job := range t.world.Jobs {
		s := t.state(job.ID)
		if every := job.Every.Std(); every > 0 && s.Since.After(t.Now) {
			// By whole periods, so that its ticks stay the same instants.
			s.Since = s.Since.Add(-(s.Since.Sub(t.Now)/every + 1) * every)
		}
		past := []*time.Time{
			&s.Since, &s.ChangedAt, &s.PausedAt, &s.ResumedAt, &s.ReadySince,
			&s.LastAttempt, &s.LastSuccess, &s.ExpectFrom, &s.ExpectAlertedAt,
		}
		for _, merging := range s.Alerts {
			past = append(past, &merging.SentAt)
		}
		if s.Scan != nil {
			past = append(past, &s.Scan.MovedAt, &s.Scan.ResumeAt)
		}
		for _, at := range past {
			if at.After(t.Now) {
				*at = t.Now
			}
		}
		for _, at := range []*time.Time{&s.CoolUntil, &s.QueueCheckAt, &s.DeafAt} {
			if !at.IsZero() {
				*at = at.Add(-by)
			}
		}
		s.NextTick, s.TickWaits = earliest(s.NextTick, t.nextTick(job, s, t.Now)), false
	}
}
