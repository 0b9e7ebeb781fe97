package api

import (
	"ravi/runtime/base"
	"ravi/runtime/engine"
	"ravi/runtime/store"
	"ravi/schema"
)

// Base is a declared base.
type Base struct {
	*schema.Base
	Project    string   `json:"project"`
	Rows       int      `json:"rows"`
	Indexed    []string `json:"indexed,omitempty"`
	Subscribed bool     `json:"subscribed"`
}

func viewBase(tx *store.Tx, t *base.Table) Base {
	return Base{Base: t.Spec, Project: t.Project, Rows: tx.CountRows(t.ID), Indexed: t.Indexed, Subscribed: t.Subscribed}
}

// Bases lists the declared bases.
var Bases = Op[Page, List[Base]]{name: "bases", role: RoleRead, do: func(c *call, in Page) (List[Base], error) {
	return read(c, func(tx *store.Tx, w *engine.World) (List[Base], error) {
		return pageOf(w.Tables, in, func(t *base.Table) Base { return viewBase(tx, t) }), nil
	})
}}

// BaseName names a base, as name or project/name.
type BaseName struct {
	Base string `json:"base"`
}

// ShowBase returns one base.
var ShowBase = Op[BaseName, Base]{name: "base", role: RoleRead, do: func(c *call, in BaseName) (Base, error) {
	return readTable(c, in.Base, func(tx *store.Tx, t *base.Table) (Base, error) { return viewBase(tx, t), nil })
}}

// readTable looks a base up, in the project of a calling step first.
func readTable[Out any](c *call, name string, look func(*store.Tx, *base.Table) (Out, error)) (Out, error) {
	return read(c, func(tx *store.Tx, w *engine.World) (out Out, err error) {
		var project *engine.Project
		if run := tx.Run(c.by.Try.Run); run != nil {
			project = w.Project(run.Project)
		}
		table, err := w.FindTable(name, project)
		if err != nil {
			return out, err
		}
		return look(tx, table)
	})
}

// Subscription says whether a base's changes go out on the bus with no trigger of ours listening.
type Subscription struct {
	Base       string `json:"base"`
	Subscribed bool   `json:"subscribed"`
}

// Subscribe starts or ends a base's subscription.
var Subscribe = Op[Subscription, Base]{name: "bases.subscribe", role: RoleApply, do: func(c *call, in Subscription) (Base, error) {
	return write(c, func(t *engine.Turn) (Base, error) {
		table, err := t.World().FindTable(in.Base, nil)
		if err != nil {
			return Base{}, err
		}
		c.target, c.detail = table.Project+"/"+table.Name, either(in.Subscribed, "subscribed", "unsubscribed")
		t.SetSubscribed(table, in.Subscribed)
		return viewBase(t.Tx(), t.World().Project(table.Project).Table(table.Name)), nil
	})
}}

// HoldsBase fails for a base that the store does not have. Unlike ShowBase, it counts no rows.
var HoldsBase = Op[BaseName, None]{name: "base.holds", role: RoleRead, do: func(c *call, in BaseName) (None, error) {
	return readTable(c, in.Base, func(*store.Tx, *base.Table) (None, error) { return None{}, nil })
}}
