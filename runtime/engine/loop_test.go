package engine_test

import (
	"context"
	"log/slog"
	"testing"
	"time"

	"ravi/runtime/action"
	"ravi/runtime/bus"
	"ravi/runtime/engine"
)

// A runner whose loop is dead must not live on, renewing its lease.
func TestPanicInATurnWaitsForNoStep(t *testing.T) {
	r := newRig(t, onEvent("a", shell("work")))
	started, panicked := make(chan struct{}), make(chan any, 1)
	loop := engine.NewLoop(engine.LoopConfig{
		Store: r.store, Worlds: r.worlds, Now: func() time.Time { return start }, Logger: slog.New(slog.DiscardHandler), Runner: "loop", Workers: 1,
		RunStep: func(context.Context, engine.Try, action.Request) action.Result {
			close(started)
			<-t.Context().Done()
			return succeeded
		},
	})
	go func() {
		defer func() { panicked <- recover() }()
		loop.Run(t.Context())
	}()
	if err := loop.Do(t.Context(), func(turn *engine.Turn) error {
		_, err := turn.Emit([]bus.Message{{Subject: topic, Data: []byte("{}")}}, person)
		return err
	}); err != nil {
		t.Fatal(err)
	}
	<-started
	go func() { _ = loop.Do(t.Context(), func(*engine.Turn) error { panic("a bug") }) }()
	select {
	case cause := <-panicked:
		if cause != "a bug" {
			t.Errorf("the loop ended with %v", cause)
		}
	case <-time.After(10 * time.Second):
		t.Error("the panic is held up")
	}
}
