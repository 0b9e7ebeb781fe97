package api

import (
	"time"

	"ravi/runtime/engine"
	"ravi/runtime/store"
)

// record adds a write to the audit trail, in the write's own transaction. What
// a step does is recorded with its run.
func (c *call) record(t *engine.Turn) {
	if c.audited != "" && !c.by.isStep() {
		t.Tx().AddAct(&store.Act{
			At: t.Now, By: c.by.Actor.ID, Role: c.by.Role.String(), Via: c.by.Actor.Type,
			Op: c.audited, Target: c.target, Detail: c.detail,
		})
	}
}

func either(condition bool, yes, no string) string {
	if condition {
		return yes
	}
	return no
}

// AuditRequest asks for the audit trail, from a time on or whole.
type AuditRequest struct {
	Since time.Time `json:"since,omitzero"`
	Page
}

// Audit lists who did what, newest first. Applies are in Revisions, and writes to rows in RowHistory.
var Audit = Op[AuditRequest, List[*store.Act]]{name: "audit", role: RoleRead, do: func(c *call, in AuditRequest) (list List[*store.Act], err error) {
	err = c.Store.Read(c.ctx, func(tx *store.Tx) error {
		list.Total = tx.CountActs(in.Since)
		from, to := in.Bounds(list.Total)
		list.Items = append([]*store.Act{}, tx.Acts(in.Since, to-from, from)...)
		return nil
	})
	return list, err
}}
