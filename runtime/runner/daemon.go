package runner

import (
	"context"
	"time"

	"ravi/internal/wait"
	"ravi/runtime/engine"
)

// daemonInterval is how often the runner looks whether the Ravi daemon has come or gone.
const daemonInterval = 15 * time.Second

func (r *Runner) watchDaemon(ctx context.Context) {
	for wait.For(ctx, daemonInterval) {
		r.checkDaemon(ctx)
	}
}

// checkDaemon keeps in the store whether prompts have anywhere to go, for plan
// and status. Where that cannot be told or kept, the last answer stands.
func (r *Runner) checkDaemon(ctx context.Context) {
	if hasDaemon, err := r.bus.HasDaemon(ctx); err == nil {
		_ = r.Do(ctx, func(t *engine.Turn) error {
			t.Tx().Control.NoDaemon = !hasDaemon
			return nil
		})
	}
}
