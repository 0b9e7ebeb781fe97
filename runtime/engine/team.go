package engine

import (
	"context"
	"slices"
	"time"

	"ravi/runtime/action"
	"ravi/runtime/lease"
	"ravi/runtime/store"
)

const (
	// takeoverWait is how long after a lease has run out its steps are known to have ended.
	takeoverWait = action.KillGrace + time.Second
	// newcomerWait keeps a new lease from taking over at once. After the database
	// was away all leases are new, and the others have results to hand in.
	newcomerWait = time.Second
)

// seat is a loop's place, for one turn, among the runners of a shared store.
type seat struct {
	term *lease.Term
	// runners has those whose steps may still be going.
	runners []store.Runner
	// isLive is false once this runner's lease has run out.
	isLive   bool
	tookOver bool
	// lookAt is when another runner's lease may need someone to act.
	lookAt time.Time
}

// takeSeat fits a turn's environment to the leases, and fills the leader's place if it is empty.
func (l *Loop) takeSeat(tx *store.Tx, env *Env) *seat {
	s := &seat{term: l.Lease.Term(), runners: tx.Runners()}
	live := func(name string) int {
		return slices.IndexFunc(s.runners, func(r store.Runner) bool { return r.Name == name && r.ExpiresAt.After(env.Now) })
	}
	own, control := live(s.term.Name), &tx.Control
	s.isLive = own >= 0 && s.term.Held()
	env.Runner, env.Draining = s.term.Name, env.Draining || !s.isLive
	switch {
	case env.Draining && control.Leader == env.Runner:
		control.Leader = ""
	case !env.Draining && live(control.Leader) < 0:
		control.Leader, control.Followed = env.Runner, ""
	}
	if s.isLive {
		env.UpSince = s.runners[own].UpSince
		s.lookAtOthers(tx, env)
	}
	return s
}

// lookAtOthers drops the runners whose lease and kill have both been waited out.
func (s *seat) lookAtOthers(tx *store.Tx, env *Env) {
	settledAt := env.UpSince.Add(newcomerWait)
	s.runners = slices.DeleteFunc(s.runners, func(r store.Runner) bool {
		at := r.ExpiresAt
		switch {
		case r.Name == env.Runner:
			return false
		case at.After(env.Now):
			// A tick is not late for want of a runner while any was up.
			env.UpSince = earliest(env.UpSince, r.UpSince)
		default:
			if at = at.Add(takeoverWait); at.Before(settledAt) {
				at = settledAt
			}
			if !at.After(env.Now) && tx.DropRunner(r) {
				s.tookOver = true
				return true
			}
		}
		s.lookAt = earliest(s.lookAt, at)
		return false
	})
}

// mayBeGoing reports whether a runner other than this one may have steps going.
func (s *seat) mayBeGoing(runner string) bool {
	return s != nil && runner != s.term.Name && slices.ContainsFunc(s.runners, func(r store.Runner) bool { return r.Name == runner })
}

// shareTurn does what the end of a turn owes to other runners, and takes up what they have asked of this one.
func (l *Loop) shareTurn(t *Turn, s *seat, before store.Control, woken bool) {
	control := &t.tx.Control
	isNews := control.Kills != before.Kills || control.Generation != before.Generation || control.Leader != before.Leader ||
		t.effects.Publish && control.Leader != t.Runner
	// Runners that are all full would otherwise wake each other for ever.
	if isNews || !woken && t.leavesWork() {
		t.tx.Announce()
	}
	if before.Kills != l.kills {
		for try := range l.steps.going {
			if r := t.trying(try); r != nil && r.Cancelling {
				t.effects.Kill = append(t.effects.Kill, r.ID)
			}
		}
	}
	t.wakeAt(s.lookAt)
}

// leavesWork reports whether there may be runs that this runner would start, had it the room.
func (t *Turn) leavesWork() bool {
	return t.Draining || t.Workers-t.Busy <= t.Workers/reserveShare && len(t.tx.ReadyJobs(true, 1)) > 0
}

// noteSeat keeps what a committed turn found.
func (l *Loop) noteSeat(s *seat, control *store.Control) {
	l.steps.term, l.kills = s.term, control.Kills
	var leading *lease.Term
	if control.Leader == s.term.Name {
		leading = s.term
	}
	if l.leading.Swap(leading) != leading {
		signal(l.LeadChanged)
	}
}

// Leading returns the term under which this runner is the one to do intake and the outbox, or nil.
func (l *Loop) Leading() *lease.Term { return l.leading.Load() }

// Wake has the loop take a turn, for something that another process did.
func (l *Loop) Wake() { signal(l.wakes) }

// runStep tries a step within the term, if any, that it was committed under. Where the
// term ends first, only a success says anything about the step itself.
func (l *Loop) runStep(ctx context.Context, term *lease.Term, start Start) (result action.Result, lapsed bool) {
	if term == nil {
		return l.RunStep(ctx, start.Try, start.Request), false
	}
	result.Outcome = action.Unknown
	lapsed = !term.Guard(ctx, func(ctx context.Context) { result = l.RunStep(ctx, start.Try, start.Request) })
	if lapsed && result.Outcome != action.Succeeded {
		result = action.Result{Outcome: action.Unknown, Error: "the runner's lease ran out while the step was going", Logs: result.Logs}
	}
	return result, lapsed
}
