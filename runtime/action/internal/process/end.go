package process

import (
	"context"
	"os"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"ravi/internal/wait"
)

// Grace is the time between TERM and KILL.
const Grace = 5 * time.Second

// member is a live process of a session.
type member struct {
	pid, parent, group int
	// started is on the clock that now reads.
	started int64
}

// selection picks from a session's processes those that are to end.
type selection func([]member) []member

func everyGroup(members []member) []member { return members }

// familyOf selects a group, and the groups that its processes make for their
// children, as timeout(1) and shells with job control do.
func familyOf(leader int) selection {
	groups := map[int]bool{leader: true}
	return func(members []member) []member {
		var family []member
		found := map[int]bool{}
		for before := -1; before < len(family); {
			before = len(family)
			for _, m := range members {
				if !found[m.pid] && (groups[m.group] || found[m.parent]) {
					found[m.pid], groups[m.group] = true, true
					family = append(family, m)
				}
			}
		}
		// The id of a group that has emptied may go to another step.
		if len(family) > 0 {
			clear(groups)
			for _, m := range family {
				groups[m.group] = true
			}
		}
		return family
	}
}

// end sends TERM and, after Grace, KILL to the selected groups of a session,
// and returns once they are empty. The caller itself is spared.
func end(ctx context.Context, session int, pick selection) error {
	const slowestPoll = 50 * time.Millisecond
	killAt := time.Now().Add(Grace)
	warned := map[int]bool{}
	// One look can miss a child whose parent exits meanwhile, so it takes two.
	for pause, emptyLooks := time.Millisecond, 0; emptyLooks < 2; {
		members, err := membersOf(session)
		if err != nil {
			return err
		}
		if members = pick(members); len(members) == 0 {
			emptyLooks++
			continue
		}
		emptyLooks = 0
		for _, m := range members {
			if time.Now().After(killAt) {
				signalGroup(session, m, syscall.SIGKILL)
			} else if !warned[m.group] {
				warned[m.group] = signalGroup(session, m, syscall.SIGTERM)
			}
		}
		if !wait.For(ctx, pause) {
			return context.Cause(ctx)
		}
		pause = min(2*pause, slowestPoll)
	}
	return nil
}

// signalGroup signals m's group if m still holds it: the id of a group with a
// process in it is never given out again.
func signalGroup(session int, m member, signal syscall.Signal) bool {
	group, err := syscall.Getpgid(m.pid)
	return err == nil && group == m.group && inSession(m.pid, session) && syscall.Kill(-group, signal) == nil
}

func inSession(pid, session int) bool {
	got, err := unix.Getsid(pid)
	return err == nil && got == session && pid != os.Getpid()
}
