package faults

import (
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"
	"time"
)

// reply is a destination's answer. With no status, it hangs up.
type reply struct {
	status           int
	body, retryAfter string
}

// call is a request that a destination got.
type call struct {
	at     time.Time
	header http.Header
}

// destination is an HTTP server that gives its replies in order, and then repeats the last.
type destination struct {
	URL string

	mu  sync.Mutex
	got []call
}

func newDestination(t *testing.T, replies ...reply) *destination {
	d := &destination{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		d.mu.Lock()
		defer d.mu.Unlock()
		answer := replies[min(len(d.got), len(replies)-1)]
		d.got = append(d.got, call{time.Now(), r.Header})
		if answer.status == 0 {
			panic(http.ErrAbortHandler)
		}
		if answer.retryAfter != "" {
			w.Header().Set("Retry-After", answer.retryAfter)
		}
		w.WriteHeader(answer.status)
		_, _ = io.WriteString(w, answer.body) // the runner may have gone
	}))
	t.Cleanup(server.Close)
	d.URL = server.URL
	return d
}

func (d *destination) calls() []call {
	d.mu.Lock()
	defer d.mu.Unlock()
	return slices.Clone(d.got)
}
