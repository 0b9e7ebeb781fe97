package api

import (
	"testing"

	"ravi/runtime/engine"
	"ravi/runtime/store"
)

func TestAFailedRunSaysHowManySweepsPassItBy(t *testing.T) {
	for sweeps, want := range map[int]string{
		1: "exit code 1; 1 sweep passes before the next attempt",
		3: "exit code 1; 3 sweeps pass before the next attempt",
	} {
		run := &store.Run{State: store.Failed}
		run.Error, run.SweepsToSkip = "exit code 1", sweeps
		if got := waitReason(nil, &engine.World{}, run); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
