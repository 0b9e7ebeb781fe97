package lease

import (
	"context"
	"crypto/rand"
	"errors"
	"net"
	"net/http/httptrace"
	"sync"
	"sync/atomic"
	"time"
)

var errLapsed = errors.New("stopped, since the runner did not renew its lease")

// Term is a runner's time under one lease, and one name.
type Term struct {
	Name string

	life context.Context
	end  context.CancelFunc
	// until is on this machine's clock, and never later than the store's expiry.
	until  atomic.Pointer[time.Time]
	expiry *time.Timer
	// steps is held for reading by each step that is going.
	steps sync.RWMutex
}

// newTerm returns a term that is not held yet.
func newTerm() *Term {
	t := &Term{Name: rand.Text()}
	t.life, t.end = context.WithCancel(context.Background())
	t.until.Store(&time.Time{})
	return t
}

// Held reads the clock, since after a freeze any goroutine may run before a timer does.
func (t *Term) Held() bool { return t.life.Err() == nil && time.Now().Before(*t.until.Load()) }

func (t *Term) extend(until time.Time) {
	t.until.Store(&until)
	if t.expiry != nil {
		t.expiry.Stop()
	}
	t.expiry = time.AfterFunc(time.Until(until), t.end)
}

// close ends the term, and waits until its steps have ended.
func (t *Term) close() {
	t.end()
	t.steps.Lock()
	defer t.steps.Unlock()
	if t.expiry != nil {
		t.expiry.Stop()
	}
}

// Guard runs a step that was committed under this term, unless the term is over,
// and cuts it short when that comes. It reports whether the term outlasted the step.
func (t *Term) Guard(ctx context.Context, step func(context.Context)) bool {
	t.steps.RLock()
	defer t.steps.RUnlock()
	if !t.Held() {
		return false
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer context.AfterFunc(t.life, func() { cancel(errLapsed) })()
	step(httptrace.WithClientTrace(ctx, t.fence(cancel)))
	return t.Held()
}

// fence looks again at each stage of an HTTP request, up to the last before its
// bytes leave: no supervisor stops a request that a freeze has held up.
func (t *Term) fence(cancel context.CancelCauseFunc) *httptrace.ClientTrace {
	var conn atomic.Pointer[net.Conn]
	look := func() {
		if conn := conn.Load(); conn != nil && !t.Held() {
			cancel(errLapsed)
			_ = (*conn).Close() // the request then fails, which is the point
		}
	}
	return &httptrace.ClientTrace{
		GotConn:      func(got httptrace.GotConnInfo) { conn.Store(&got.Conn) },
		WroteHeaders: look,
		WroteRequest: func(httptrace.WroteRequestInfo) { look() },
	}
}
