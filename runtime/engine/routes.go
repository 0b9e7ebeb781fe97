package engine

import (
	"slices"
	"strings"

	"ravi/schema/catalog"
	"ravi/schema/expr"
	"ravi/schema/subject"
)

// route is the enabled triggers on one topic pattern.
type route struct {
	pattern   string
	listeners []listener
	filters   *expr.Index
}

// listener is a trigger, with the paths that may identify its events.
type listener struct {
	*Job
	idPaths [][]string
}

// routes finds the triggers that a subject reaches.
type routes struct {
	all       []*route
	byPattern map[string]*route
	wildcards []*route
}

func newRoutes(jobs []*Job) *routes {
	r := &routes{byPattern: map[string]*route{}}
	type topicKey struct {
		project *Project
		pattern string
	}
	paths := map[topicKey][][]string{}
	for _, job := range jobs {
		if job.Topic == "" || job.Disabled {
			continue
		}
		one := r.byPattern[job.Topic]
		if one == nil {
			one = &route{pattern: job.Topic}
			r.all, r.byPattern[job.Topic] = append(r.all, one), one
			if strings.ContainsAny(job.Topic, "*>") {
				r.wildcards = append(r.wildcards, one)
			}
		}
		key := topicKey{job.Project, job.Topic}
		if _, known := paths[key]; !known {
			paths[key] = idPaths(job)
		}
		one.listeners = append(one.listeners, listener{job, paths[key]})
	}
	for _, one := range r.all {
		filters := make([]*expr.Expr, len(one.listeners))
		for i, l := range one.listeners {
			filters[i] = l.Filter
		}
		one.filters = expr.NewIndex(filters)
	}
	return r
}

func idPaths(job *Job) [][]string {
	topic, _ := catalog.Lookup(job.Topic, job.Project.Manifest.Topics)
	switch {
	case topic.ID != "":
		return [][]string{strings.Split(topic.ID, ".")}
	case catalog.Has(job.Topic):
		return nil
	}
	return [][]string{{"dedupeKey"}, {"eventId"}}
}

func (r *routes) matching(name string) []*route {
	var found []*route
	if exact := r.byPattern[name]; exact != nil && !slices.Contains(r.wildcards, exact) {
		found = append(found, exact)
	}
	for _, one := range r.wildcards {
		if subject.Match(one.pattern, name) {
			found = append(found, one)
		}
	}
	return found
}

// Listeners counts the enabled triggers that a subject reaches.
func (w *World) Listeners(name string) (count int) {
	for _, r := range w.routes().matching(name) {
		count += len(r.listeners)
	}
	return count
}
