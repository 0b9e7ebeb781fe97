// Package parallel spreads a loop over the machine's cores.
package parallel

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"
)

// Each calls work for each number below n, on a few goroutines whose stacks then
// need to grow only once. After a panic in work no more starts, and Each panics
// on its caller's goroutine, where that can be recovered.
func Each(n int, work func(i int)) {
	var next atomic.Int64
	var firstPanic atomic.Pointer[error]
	var workers sync.WaitGroup
	for range min(n, runtime.GOMAXPROCS(0)) {
		workers.Go(func() {
			defer func() {
				if cause := recover(); cause != nil {
					// The caller's own stack will not show where it happened.
					firstPanic.CompareAndSwap(nil, new(fmt.Errorf("%v\n\n%s", cause, debug.Stack())))
				}
			}()
			for i := int(next.Add(1)) - 1; i < n && firstPanic.Load() == nil; i = int(next.Add(1)) - 1 {
				work(i)
			}
		})
	}
	workers.Wait()
	if cause := firstPanic.Load(); cause != nil {
		panic(*cause)
	}
}
