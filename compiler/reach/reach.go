// Package reach works out what a job touches, as far as its text shows.
package reach

import (
	"path"
	"slices"
	"strings"

	"ravi/compiler/shell"
	"ravi/schema"
	"ravi/schema/subject"
)

// Kind is a key of a routine's reach.
type Kind string

// The kinds of thing that a job can touch.
const (
	Hosts    Kind = "hosts"
	Programs Kind = "programs"
	Secrets  Kind = "secrets"
	Topics   Kind = "topics"
	Sessions Kind = "sessions"
	Bases    Kind = "bases"
)

// Touch is one use of one thing.
type Touch struct {
	Kind Kind
	// Name has * for a part of a topic or a session that differs from run to run.
	Name string
	// Step is nil where the job's own attribute names the thing.
	Step      *schema.Step
	Attribute string
}

// Of returns the hosts, programs, secrets, published topics, sessions and bases
// that a job touches, each list sorted. A shipped script counts as one program.
func Of(m *schema.Manifest, job *schema.Job) schema.Reach {
	var reach schema.Reach
	for _, touch := range Touches(m, job, new(shell.Reader)) {
		names := listOf(&reach, touch.Kind)
		if at, found := slices.BinarySearch(*names, touch.Name); !found {
			*names = slices.Insert(*names, at, touch.Name)
		}
	}
	return reach
}

// Within reports whether a routine's reach allows the touch.
func (t Touch) Within(limit schema.Reach) bool {
	allowed := *listOf(&limit, t.Kind)
	return allowed == nil || slices.ContainsFunc(allowed, t.matches)
}

func (t Touch) matches(allowed string) bool {
	if allowed == t.Name {
		return true
	}
	switch t.Kind {
	case Hosts:
		allowed = strings.ToLower(allowed)
		return matchesGlob(allowed, t.Name) || matchesGlob(allowed, withoutPort(t.Name))
	case Programs:
		folder, name := path.Split(t.Name)
		return matchesGlob(path.Clean(allowed), t.Name) || name == allowed && IsSystemFolder(folder)
	case Topics:
		return subject.Covers(allowed, t.Name)
	case Sessions:
		return matchesGlob(allowed, t.Name)
	}
	return false
}

// IsSystemFolder reports whether a folder, written with its last slash, is one
// where a system keeps its programs.
func IsSystemFolder(folder string) bool {
	return slices.Contains([]string{"/bin/", "/sbin/", "/usr/bin/", "/usr/sbin/", "/usr/local/bin/", "/opt/homebrew/bin/"}, folder)
}

func matchesGlob(pattern, name string) bool {
	matched, err := path.Match(pattern, name)
	return err == nil && matched
}

func withoutPort(host string) string {
	if colon := strings.LastIndexByte(host, ':'); colon > strings.LastIndexByte(host, ']') {
		return host[:colon]
	}
	return host
}

func listOf(reach *schema.Reach, kind Kind) *[]string {
	switch kind {
	case Hosts:
		return &reach.Hosts
	case Programs:
		return &reach.Programs
	case Secrets:
		return &reach.Secrets
	case Topics:
		return &reach.Topics
	case Sessions:
		return &reach.Sessions
	}
	return &reach.Bases
}

// Limits reports whether a routine's reach sets any limit.
func Limits(r schema.Reach) bool {
	return r.Hosts != nil || r.Programs != nil || r.Secrets != nil || r.Topics != nil || r.Sessions != nil || r.Bases != nil
}
