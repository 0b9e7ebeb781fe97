package base

import (
	"fmt"

	"ravi/runtime/store"
	"ravi/schema"
	"ravi/schema/expr"
)

// Item is a row change in the shape of the Ravi daemon's Bases items.
type Item struct {
	// Key tells the item from every other, of any store.
	Key  string
	Data expr.Value
}

// Items returns the item about the row, followed by one for each approval that
// the change asked for or decided.
func (c *Change) Items(storeID string) []Item {
	items := []Item{c.item(storeID, "row."+string(c.Verb), string(c.Verb))}
	for name, value := range c.Set.Members() {
		if c.Table.Spec.Field(name).Type != schema.ApprovalField || value.Kind() == expr.KindNull {
			continue
		}
		eventType := "approval.requested"
		if isDecided(value) {
			eventType = "approval.decided"
		}
		items = append(items, c.item(storeID, eventType, eventType+"."+name, text("propertyId", name), member("state", value)))
	}
	return items
}

func (c *Change) item(storeID, eventType, verb string, more ...expr.Member) Item {
	row, at := c.Row, expr.Time(c.Row.UpdatedAt)
	key := fmt.Sprintf("bases:row:%s:v%d:%s:%s", row.ID, row.Version, verb, storeID)
	surface, archivedAt := "cli", expr.Null()
	if c.Actor.Type == store.ActorUser {
		surface = "page"
	}
	if row.Archived() {
		archivedAt = expr.Time(row.ArchivedAt)
	}
	id, version := text("rowId", row.ID.String()), member("version", expr.Int(row.Version))
	payload := append([]expr.Member{
		text("baseSlug", c.Table.Name), text("projectId", c.Table.Project), id, version, text("surface", surface),
		object("row", id, version, member("values", c.Table.Values(row)), member("archivedAt", archivedAt)),
		object("rowEnrichment", text("status", "ok")),
	}, more...)
	if c.Table.Subscribed {
		payload = append(payload, c.changedFields(), c.holdingViews())
	}
	return Item{Key: key, Data: expr.Object(
		member("version", expr.Int(1)), text("eventId", key), member("sequence", expr.Int(row.UpdatedAt.UnixMicro())),
		text("dedupeKey", key), text("eventType", "bases."+eventType), text("category", "bases"),
		text("severity", "info"), text("sensitivity", "private"),
		object("organization", text("id", storeID)), object("project", text("id", c.Table.Project)),
		object("source", text("type", "base_row"), text("id", row.ID.String())),
		object("actor", text("type", c.Actor.Type), text("id", c.Actor.ID)),
		object("target"), object("payload", payload...), object("delivery"),
		member("occurredAt", at), member("createdAt", at),
	)}
}

// changedFields and holdingViews let a filter in the daemon's syntax, which can
// only compare text at a path, follow some fields or one view.
func (c *Change) changedFields() expr.Member {
	var fields []expr.Member
	for name := range c.Set.Members() {
		fields = append(fields, member(name, expr.Bool(true)))
	}
	return object("changed", fields...)
}

func (c *Change) holdingViews() expr.Member {
	var views []expr.Member
	scope := expr.Scope{Row: c.Table.Read(c.Row), Now: c.Row.UpdatedAt, Zone: c.Table.Zone}
	for _, view := range c.Table.Spec.Views {
		if holds, err := view.Where.Test(&scope); holds && err == nil {
			views = append(views, member(view.Name, expr.Bool(true)))
		}
	}
	return object("views", views...)
}

func member(key string, value expr.Value) expr.Member { return expr.Member{Key: key, Value: value} }
func text(key, value string) expr.Member              { return member(key, expr.Text(value)) }
func object(key string, members ...expr.Member) expr.Member {
	return member(key, expr.Object(members...))
}
