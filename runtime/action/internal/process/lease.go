package process

import (
	"time"

	"golang.org/x/sys/unix"
)

// lease is when programs must end, on a clock that runner and supervisor share:
// one that waits in the pipe, or in a frozen runner, gets no longer for it.
type lease struct{ End time.Duration }

func leaseUntil(end time.Time) *lease {
	// In this order, a freeze between the two readings can only shorten it.
	start := sharedClock()
	return &lease{End: start + time.Until(end)}
}

func (l *lease) left() time.Duration { return l.End - sharedClock() }

func sharedClock() time.Duration {
	var t unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_MONOTONIC, &t) // it fails only for a clock that does not exist
	return time.Duration(t.Nano())
}
