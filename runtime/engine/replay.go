package engine

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"ravi/runtime/store"
	"ravi/schema"
	"ravi/schema/expr"
)

// replayPage keeps a page of the largest events within a modest memory.
const replayPage = 64

// replay offers stored events to two revisions of a project's triggers.
type replay struct {
	schema.Replay
	// before and after have only the triggers that change.
	before, after *routes
	comparisons   map[*Job]*comparison
	// all has every trigger of the new revision, for the fields that they read.
	all    *routes
	unseen map[*route][]fieldReader
	counts map[*route]int
	places placeSet
	keys   keyBook
	limit  *expr.Limit
}

type fieldReader struct {
	ref  *expr.Expr
	jobs []string
}

// Replay runs the events stored since a time through the filters and keys of
// two manifests. before is nil for a new project, and limit may be.
func Replay(ctx context.Context, tx *store.Tx, before, after *schema.Manifest, since time.Time, limit *expr.Limit) (schema.Replay, error) {
	r := newReplay(tx, cmp.Or(before, &schema.Manifest{}), after)
	r.Since, r.limit = since, limit
	for last, more := store.EventID(0), true; more && ctx.Err() == nil; {
		page := tx.Events(since, last, replayPage)
		more = len(page) == replayPage
		for _, stored := range page {
			if last = stored.ID; !stored.RowChange && !stored.Probe && r.places.add(stored.Place) {
				r.take(stored)
			}
		}
	}
	return r.result(), context.Cause(ctx)
}

func newReplay(tx *store.Tx, before, after *schema.Manifest) *replay {
	r := &replay{comparisons: map[*Job]*comparison{}, unseen: map[*route][]fieldReader{}, counts: map[*route]int{}, places: placeSet{}}
	renames, byAddress := schema.Renamed(before, after), map[string]*comparison{}
	at := func(address string) *comparison {
		if byAddress[address] == nil {
			byAddress[address] = &comparison{ReplayedTrigger: schema.ReplayedTrigger{Address: address}}
		}
		return byAddress[address]
	}
	for _, job := range topicTriggers(tx, before) {
		at(renames.To(job.Address)).before.job = job
	}
	current := topicTriggers(tx, after)
	for _, job := range current {
		at(job.Address).after.job = job
	}
	var old, changed []*Job
	for _, c := range byAddress {
		if !c.prepare() {
			continue
		}
		if job := c.before.job; job != nil {
			old, r.comparisons[job] = append(old, job), c
		}
		if job := c.after.job; job != nil {
			changed, r.comparisons[job] = append(changed, job), c
		}
	}
	r.before, r.after, r.all = newRoutes(old), newRoutes(changed), newRoutes(current)
	for _, one := range r.all.all {
		r.unseen[one] = fieldsRead(one)
	}
	return r
}

func topicTriggers(tx *store.Tx, m *schema.Manifest) (jobs []*Job) {
	project := &Project{Manifest: m}
	for i := range m.Jobs {
		if spec := &m.Jobs[i]; spec.Topic != "" && !spec.Disabled {
			jobs = append(jobs, newJob(tx, 0, project, spec))
		}
	}
	return jobs
}

func fieldsRead(r *route) []fieldReader {
	readers := map[string]fieldReader{}
	for _, l := range r.listeners {
		note := func(e *expr.Expr) {
			for ref := range e.Refs("data") {
				path := ref.String()
				if jobs := readers[path].jobs; len(ref.Path) > 0 && (len(jobs) == 0 || jobs[len(jobs)-1] != l.Address) {
					readers[path] = fieldReader{ref, append(jobs, l.Address)}
				}
			}
		}
		for _, e := range l.Exprs() {
			note(e)
		}
		for i := range l.Steps {
			for _, e := range l.Steps[i].Exprs() {
				note(e)
			}
		}
	}
	return slices.Collect(maps.Values(readers))
}

func (r *replay) take(stored *store.Event) {
	r.Events++
	r.From = earliest(r.From, stored.StoredAt)
	if stored.StoredAt.After(r.To) {
		r.To = stored.StoredAt
	}
	if stored.Invalid != "" {
		return
	}
	// It was checked when it was stored.
	e := &event{Event: *stored, data: expr.Raw(strings.TrimSpace(string(stored.Data)))}
	for _, one := range r.all.matching(e.Subject) {
		r.counts[one]++
		r.unseen[one] = slices.DeleteFunc(r.unseen[one], func(f fieldReader) bool { return e.data.Get(f.ref.Path...).Exists() })
	}
	if isTriggersOwn(e) {
		return
	}
	touched := r.offer(e, r.before, nil)
	for _, c := range r.offer(e, r.after, touched) {
		c.settle(e, &r.keys)
	}
}

// offer notes what one revision's triggers make of an event, and adds those that take it to touched.
func (r *replay) offer(e *event, revision *routes, touched []*comparison) []*comparison {
	for _, one := range revision.matching(e.Subject) {
		r.counts[one]++
		scope := e.scope(one.listeners[0].Job)
		scope.Limit = r.limit
		for _, i := range one.filters.Candidates(&scope, nil) {
			l := one.listeners[i]
			scope.Zone = l.Zone
			if c := r.comparisons[l.Job]; c.hear(l, e, &scope) {
				touched = append(touched, c)
			}
		}
	}
	return touched
}

func (r *replay) result() schema.Replay {
	r.Triggers, r.Unseen = []schema.ReplayedTrigger{}, []schema.UnseenField{}
	for job, c := range r.comparisons {
		// By its new topic, where it has one.
		if revision := r.after; job == cmp.Or(c.after.job, c.before.job) {
			if c.after.job == nil {
				revision = r.before
			}
			c.Events = r.counts[revision.byPattern[job.Topic]]
			r.Triggers = append(r.Triggers, c.ReplayedTrigger)
		}
	}
	for one, readers := range r.unseen {
		for _, reader := range readers {
			for _, address := range reader.jobs {
				if r.counts[one] > 0 {
					r.Unseen = append(r.Unseen, schema.UnseenField{Address: address, Field: reader.ref.String(), Events: r.counts[one]})
				}
			}
		}
	}
	slices.SortFunc(r.Triggers, func(a, b schema.ReplayedTrigger) int { return cmp.Compare(a.Address, b.Address) })
	slices.SortFunc(r.Unseen, func(a, b schema.UnseenField) int {
		return cmp.Or(cmp.Compare(a.Address, b.Address), cmp.Compare(a.Field, b.Field))
	})
	return r.Replay
}

// placeSet has a bit for each place in a stream, since overlapping subscriptions each store their events.
type placeSet map[placeWord]uint64

type placeWord struct {
	stream string
	word   uint64
}

// add reports whether a place is new. An event with none always is.
func (s placeSet) add(place string) bool {
	cut := strings.LastIndexByte(place, ':')
	sequence, err := strconv.ParseUint(place[cut+1:], 10, 64)
	if err != nil {
		return true
	}
	key, bit := placeWord{place[:cut+1], sequence / 64}, uint64(1)<<(sequence%64)
	isNew := s[key]&bit == 0
	s[key] |= bit
	return isNew
}
