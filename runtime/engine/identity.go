package engine

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"ravi/runtime/store"
	"ravi/schema"
	"ravi/schema/expr"
	"ravi/schema/subject"
)

const (
	daemonSubjects = "ravi."
	// daemonWindow is how long the Ravi daemon takes the same event for a duplicate.
	daemonWindow = time.Minute
	shadowPrefix = "shadow:"
)

// daemonIDPaths are where the Ravi daemon looks for an event's identity, in its order.
var daemonIDPaths = [][]string{
	{"dedupeKey"}, {"eventId"}, {"inboxItemId"}, {"sourceId"}, {"messageId"},
	{"mail", "messageId"}, {"mail", "providerMessageId"}, {"payload", "messageId"},
	{"payload", "mail", "messageId"}, {"payload", "mail", "localIngest", "messageId"}, {"source", "id"},
}

// identify returns an event's default identity. It is empty where only its
// place in the stream tells it apart: the intake's position then keeps it from
// being taken twice.
func (l listener) identify(e *event) string {
	if e.MsgID != "" {
		return "event:" + e.Subject + ":" + e.MsgID
	}
	for _, path := range l.idPaths {
		id := e.data.Get(path...)
		if kind := id.Kind(); (kind == expr.KindString || kind == expr.KindNumber) && strings.TrimSpace(id.String()) != "" {
			return "event:" + e.Subject + ":" + id.String()
		}
	}
	return ""
}

func tickIdentity(at time.Time) string { return "tick:" + at.UTC().Format(time.RFC3339Nano) }

func rowIdentity(row *store.Row) string {
	return "row:" + row.ID.String() + ":v" + strconv.FormatInt(row.Version, 10)
}

// isRecentRepeat applies the daemon's duplicate rule, on the daemon's subjects.
func (t *Turn) isRecentRepeat(job *Job, e *event) bool {
	if !strings.HasPrefix(e.Subject, daemonSubjects) {
		return false
	}
	if e.daemonID == "" {
		e.daemonID = schema.Digest([]byte(e.Subject + " " + daemonIdentity(e.data)))[:32]
	}
	return t.isWithin(fmt.Sprintf("seen:%s:%s", job.ID, e.daemonID), e.StoredAt, daemonWindow)
}

// isWithin reports whether at is within a window of the mark. If not, it becomes the mark.
func (t *Turn) isWithin(mark string, at time.Time, window time.Duration) bool {
	if last := t.tx.Mark(mark); !last.IsZero() && at.Sub(last).Abs() < window {
		return true
	}
	// A backlog is judged by stored time, so the mark outlasts the window by the clock.
	t.tx.SetMark(mark, at, t.Now.Add(window+time.Hour))
	return false
}

func daemonIdentity(data expr.Value) string {
	for _, path := range daemonIDPaths {
		if id := data.Get(path...); id.Kind() == expr.KindString && strings.TrimSpace(id.String()) != "" {
			return id.String()
		}
	}
	return data.Key()
}

// isTriggersOwn reports whether the daemon marks an event as a trigger's or a session's own doing.
func isTriggersOwn(e *event) bool {
	if subject.IsSession(e.Subject) || strings.Contains(e.Subject, ":trigger:") {
		return true
	}
	switch e.data.Get("_trigger").Raw() {
	case "", "null", "false", "0", `""`:
		return e.data.Get("_turnProvenance", "origin").String() == "trigger"
	}
	return true
}

// stepKey is the same for every try of a step for one piece of work, and for nothing else.
func (t *Turn) stepKey(r *store.Run, label string) string {
	work := r.ID.String()
	if r.Key != "" {
		work = r.Identity
	}
	return schema.Digest(fmt.Appendf(nil, "%s %s %s %s", t.tx.Control.StoreID, r.Job, label, work))[:32]
}
