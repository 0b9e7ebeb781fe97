package api

import (
	"ravi/runtime/base"
	"ravi/runtime/store"
)

// HoldsBase fails for a base that the store does not have. Unlike ShowBase, it counts no rows.
var HoldsBase = Op[BaseName, None]{name: "base.holds", role: RoleRead, do: func(c *call, in BaseName) (None, error) {
	return readTable(c, in.Base, func(*store.Tx, *base.Table) (None, error) { return None{}, nil })
}}
