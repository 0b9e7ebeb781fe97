package web

import (
	"crypto/rand"
	"crypto/sha256"
	"maps"
	"sync"
	"time"
)

const (
	// linkLifetime is how long a sign-in link works, once: it ends up in logs.
	linkLifetime    = 15 * time.Minute
	sessionLifetime = 12 * time.Hour
	mostSessions    = 10000
)

// pass is what a link or a cookie stands for: an API token, which is checked
// again at each request, or else the owner by name.
type pass struct {
	token, person string
	isLink        bool
	expires       time.Time
}

// sessions is in memory only, so stopping the runner signs everyone out.
type sessions struct {
	now    func() time.Time
	mu     sync.Mutex
	passes map[[sha256.Size]byte]pass
}

func newSessions(now func() time.Time) *sessions {
	return &sessions{now: now, passes: map[[sha256.Size]byte]pass{}}
}

// issue returns the secret that stands for a pass.
func (s *sessions) issue(p pass, lifetime time.Duration) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	now, secret := s.now(), rand.Text()
	isFull := len(s.passes) >= mostSessions
	// Whoever filled it up gives way, not the others.
	maps.DeleteFunc(s.passes, func(_ [sha256.Size]byte, other pass) bool {
		return now.After(other.expires) || isFull && other.token == p.token
	})
	p.expires = now.Add(lifetime)
	s.passes[sha256.Sum256([]byte(secret))] = p
	return secret
}

// find returns the pass of a secret. With consume the secret works no more.
func (s *sessions) find(secret string, isLink, consume bool) (pass, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	key := sha256.Sum256([]byte(secret))
	p, found := s.passes[key]
	if !found || p.isLink != isLink || s.now().After(p.expires) {
		return pass{}, false
	}
	if consume {
		delete(s.passes, key)
	}
	return p, true
}
