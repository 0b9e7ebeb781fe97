package api

import (
	"context"
	"time"

	"ravi/runtime/engine"
	"ravi/runtime/store"
	"ravi/schema"
)

// Service answers operations from one store.
type Service struct {
	Store  *store.Store
	Worlds *engine.Worlds
	Now    func() time.Time
	// Runner is nil in a process that is not the runner.
	Runner Runner

	// isStandIn marks the empty store that answers where none was made yet.
	isStandIn bool
	guests    guestSlots
}

// Runner is what only a running runner can do.
type Runner interface {
	// Do runs a command in the runner's next turn.
	Do(ctx context.Context, do func(*engine.Turn) error) error
	// Follow returns once the current triggers are listening.
	Follow(ctx context.Context)
	// IntakeKind says how a topic would be heard.
	IntakeKind(ctx context.Context, pattern string) (schema.IntakeKind, error)
	Info() RunnerInfo
	// SignInLink returns an address that signs a browser in as a person, or "" with no listener.
	SignInLink(person string) string
}

// RunnerInfo describes a running runner.
type RunnerInfo struct {
	// Name, Host and Leads are for a shared store, where one runner does intake and the outbox.
	Name    string    `json:"name,omitempty"`
	Host    string    `json:"host,omitempty"`
	Leads   bool      `json:"leads,omitempty"`
	PID     int       `json:"pid"`
	UpSince time.Time `json:"upSince"`
	NATS    string    `json:"nats"`
	// URL is where it listens, if it does.
	URL string `json:"url,omitempty"`
	// StoreError says why the runner cannot write just now.
	StoreError string `json:"storeError,omitempty"`
}

// read answers from a snapshot.
func read[Out any](c *call, look func(*store.Tx, *engine.World) (Out, error)) (out Out, err error) {
	err = c.Store.Read(c.ctx, func(tx *store.Tx) (err error) {
		out, err = look(tx, c.Worlds.At(tx, nil))
		return err
	})
	return out, err
}

// write answers from a turn, once that is committed.
func write[Out any](c *call, change func(*engine.Turn) (Out, error)) (out Out, err error) {
	do := func(t *engine.Turn) (err error) {
		if out, err = change(t); err == nil {
			c.record(t)
		}
		return err
	}
	if c.Runner != nil {
		err = c.Runner.Do(c.ctx, do)
	} else {
		err = engine.Alone(c.ctx, c.Store, c.Worlds, c.Now, do)
	}
	return out, err
}
