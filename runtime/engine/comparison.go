package engine

import (
	"fmt"
	"hash/maphash"
	"slices"

	"ravi/schema"
	"ravi/schema/expr"
)

// mostReplayKeys bounds the memory in which a replay compares keys.
const mostReplayKeys = 2_000_000

// comparison is one trigger in a replay.
type comparison struct {
	schema.ReplayedTrigger
	before, after side
	hasNewKey     bool
}

// side is one revision of the trigger, with what it made of the event at hand.
type side struct {
	// job is nil where that revision has no such trigger.
	job *Job
	hearing
}

type hearing struct {
	fires, breaks bool
	// key is empty for an event that only its place tells apart.
	key string
}

// prepare reports whether the revisions can differ over an event.
func (c *comparison) prepare() bool {
	old, now := c.before.job, c.after.job
	if old == nil || now == nil {
		return true
	}
	isSameZone := old.Timezone == now.Timezone
	c.hasNewKey = old.IdempotencyKey.String() != now.IdempotencyKey.String() || !isSameZone && now.IdempotencyKey != nil ||
		now.IdempotencyKey == nil && !slices.EqualFunc(idPaths(old), idPaths(now), slices.Equal)
	if c.hasNewKey && (!isKeyedByEvent(old) || !isKeyedByEvent(now)) {
		c.hasNewKey, c.KeysSkipped = false, "they read more than the event"
		return true
	}
	return c.hasNewKey || !isSameZone || old.Topic != now.Topic || old.Filter.String() != now.Filter.String()
}

func isKeyedByEvent(job *Job) bool {
	return !slices.ContainsFunc([]string{"row", "rows", "run"}, job.IdempotencyKey.Reads)
}

// hear offers an event to one side, and reports whether that is the first to take it.
func (c *comparison) hear(l listener, e *event, scope *expr.Scope) bool {
	holds, err := l.Filter.Test(scope)
	if !holds && err == nil {
		return false
	}
	h := hearing{fires: holds, breaks: err != nil}
	switch {
	case !holds:
	case l.IdempotencyKey == nil:
		h.key = l.identify(e)
	case isKeyedByEvent(l.Job):
		key, err := l.IdempotencyKey.Eval(scope)
		h.key, h.breaks = key.String(), err != nil || key.Kind() == expr.KindNull || key.String() == ""
	}
	if l.Job == c.before.job {
		c.before.hearing = h
		return true
	}
	c.after.hearing = h
	return c.before.hearing == hearing{}
}

// settle counts what both sides made of an event.
func (c *comparison) settle(e *event, keys *keyBook) {
	old, now := c.before.hearing, c.after.hearing
	c.before.hearing, c.after.hearing = hearing{}, hearing{}
	if old.fires {
		c.Before++
	}
	if now.fires {
		c.After++
	}
	if now.breaks && !old.breaks {
		count(&c.Breaks, e)
	}
	switch {
	case now.fires && !old.fires:
		count(&c.Starts, e)
	case old.fires && !now.fires:
		count(&c.Stops, e)
	case !c.hasNewKey || old.breaks || now.breaks:
	case len(keys.seen) >= mostReplayKeys:
		c.KeysSkipped = fmt.Sprintf("only the first %d keys were compared", mostReplayKeys)
	default:
		switch wasNew, isNew := keys.add(c.before.job, old.key), keys.add(c.after.job, now.key); {
		case wasNew && !isNew:
			count(&c.Merges, e)
		case isNew && !wasNew:
			count(&c.Splits, e)
		}
	}
}

func count(tally *schema.Tally, e *event) {
	if tally.Count++; tally.First == nil {
		tally.First = &schema.EventSample{Seq: int64(e.ID), At: e.StoredAt, Topic: e.Subject, Data: e.data}
	}
}

// keyBook has the hashes of the keys that each side has seen.
type keyBook struct {
	seed maphash.Seed
	seen map[uint64]struct{}
}

// add reports whether a key is new to a job.
func (b *keyBook) add(job *Job, key string) bool {
	if key == "" {
		return true
	}
	if b.seen == nil {
		b.seed, b.seen = maphash.MakeSeed(), map[uint64]struct{}{}
	}
	type jobKey struct {
		job *Job
		key string
	}
	size := len(b.seen)
	b.seen[maphash.Comparable(b.seed, jobKey{job, key})] = struct{}{}
	return len(b.seen) > size
}
