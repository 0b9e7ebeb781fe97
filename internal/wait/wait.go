// Package wait has the waits that a context cuts short.
package wait

import (
	"context"
	"time"
)

// On returns true once something comes on c, and false if ctx ends first.
func On[T any](ctx context.Context, c <-chan T) bool {
	select {
	case <-c:
		return true
	case <-ctx.Done():
		return false
	}
}

// For returns true once d has passed, and false if ctx ends first.
func For(ctx context.Context, d time.Duration) bool { return On(ctx, time.After(d)) }
