package cli

import (
	"context"
	"fmt"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"ravi/internal/wait"
	"ravi/runtime/api"
)

// progress is a line on a terminal that says what long work is doing, and for how long.
type progress struct {
	doing  atomic.Pointer[string]
	cancel context.CancelFunc
	shown  sync.WaitGroup
}

// showProgress starts the line. Nothing else may be printed until it is erased.
func (a *app) showProgress(doing string) *progress {
	ctx, cancel := context.WithCancel(context.Background())
	p := &progress{cancel: cancel}
	p.doing.Store(&doing)
	if a.isFancy(a.Stderr) {
		p.shown.Go(func() { p.draw(ctx, a.Stderr) })
	}
	return p
}

func (p *progress) say(format string, args ...any) { p.doing.Store(new(fmt.Sprintf(format, args...))) }

func (p *progress) erase() {
	p.cancel()
	p.shown.Wait()
}

// draw stays quiet until the work has taken long enough to wonder.
func (p *progress) draw(ctx context.Context, w io.Writer) {
	const quiet, interval, clearLine = 400 * time.Millisecond, 100 * time.Millisecond, "\r\x1b[K"
	began, last := time.Now(), ""
	for delay := quiet; wait.For(ctx, delay); delay = interval {
		fmt.Fprintf(w, "%s%s… %.1fs", clearLine, *p.doing.Load(), time.Since(began).Seconds())
		last = clearLine
	}
	fmt.Fprint(w, last)
}

// callShowing is call for an operation that may take long.
func callShowing[In, Out any](a *app, doing string, op api.Op[In, Out], in In) (Out, error) {
	defer a.showProgress(doing).erase()
	return call(a, op, in)
}
