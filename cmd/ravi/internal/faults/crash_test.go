package faults

import (
	"testing"
	"time"

	"ravi/cmd/ravi/internal/ravitest"
	"ravi/runtime/bus/bustest"
)

func TestCrashesRepeatNothingAndLoseNothing(t *testing.T) {
	t.Parallel()
	onEachBus(t, func(t *testing.T, outside *bustest.Server) {
		l, kills := newLoad(t, sized(100, 2000), outside), sized(12, 100)
		l.Run("apply")
		began := time.Now()
		first := l.Serve(l.flags()...)
		startUp := time.Since(began)
		first.Kill()

		share := len(l.unsent) / kills
		for range kills {
			l.send(share)
			if l.random.IntN(3) == 0 {
				l.reapply()
			}
			l.crash(startUp, share)
			l.awaitQuietDestination()
		}
		l.Serve(l.flags()...)
		unknown := l.finish()
		t.Logf("%d events and %d kills left %d runs unknown", len(l.ids), kills, len(unknown))

		l.resolve(unknown)
		wantEqual(t, "unknown runs once a person has looked", len(l.finish()), 0)
	})
}

// crash starts a runner and kills it: one time in three while it starts or
// recovers, and otherwise after some effects of a share of the events.
func (l *load) crash(startUp time.Duration, share int) {
	l.t.Helper()
	isEarly, delay, effects := l.random.IntN(3) == 0, l.random.Float64(), len(l.note("ledger"))+1+l.random.IntN(6*share)
	runner := ravitest.Start(l.t, l.Command(append([]string{"serve"}, l.flags()...)...))
	if isEarly {
		<-time.After(time.Duration(delay * 1.5 * float64(startUp)))
	} else {
		runner.AwaitLog("ready")
		l.letEffectsReach(effects)
	}
	if runner.HasExited() {
		l.t.Fatal("a runner exited by itself")
	}
	runner.Kill()
}

// letEffectsReach returns once the ledger is so long, or has stopped growing.
func (l *load) letEffectsReach(count int) {
	const stall = 300 * time.Millisecond
	for seen, grewAt := 0, time.Now(); seen < count && time.Since(grewAt) < stall; <-time.After(3 * time.Millisecond) {
		if now := len(l.note("ledger")); now > seen {
			seen, grewAt = now, time.Now()
		}
	}
}
