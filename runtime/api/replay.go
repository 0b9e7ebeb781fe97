package api

import (
	"ravi/runtime/engine"
	"ravi/runtime/store"
	"ravi/schema"
	"ravi/schema/fault"
)

// ReplayRequest asks what a change would have done to the events of a period that ends now.
type ReplayRequest struct {
	// Before is nil for the project as it runs.
	Before *schema.Manifest `json:"before,omitempty"`
	After  *schema.Manifest `json:"after"`
	Period schema.Duration  `json:"period"`
}

// Replay runs stored events through the old and the new filters and keys.
var Replay = Op[ReplayRequest, schema.Replay]{name: "replay", role: RolePlan, do: func(c *call, in ReplayRequest) (schema.Replay, error) {
	if in.After == nil {
		return schema.Replay{}, fault.New(fault.InvalidInput, "a replay needs a manifest")
	}
	for _, m := range []*schema.Manifest{in.Before, in.After} {
		if m == nil {
			continue
		}
		if err := m.Check(); err != nil {
			return schema.Replay{}, fault.New(fault.InvalidConfig, "%v", err)
		}
	}
	return read(c, func(tx *store.Tx, world *engine.World) (schema.Replay, error) {
		if project := world.Project(in.After.Project); in.Before == nil && project != nil {
			in.Before = project.Manifest
		}
		return engine.Replay(c.ctx, tx, in.Before, in.After, c.Now().Add(-in.Period.Std()).UTC(), c.limit)
	})
}}
