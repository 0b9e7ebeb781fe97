package runner

import (
	"context"
	"errors"

	"ravi/internal/wait"
	"ravi/runtime/bus"
	"ravi/runtime/engine"
	"ravi/runtime/store"
)

const (
	outboxPage      = 512
	outboxPageBytes = 4 << 20
)

// sendOutbox publishes what the engine has emitted, in order, at least once.
func (r *Runner) sendOutbox(ctx context.Context) {
	isFailing := false
	for {
		sent, err := r.sendPage(ctx)
		if err != nil && !isFailing && ctx.Err() == nil {
			r.config.Logger.Warn("events wait in the outbox", "error", err)
		}
		switch isFailing = err != nil; {
		case isFailing && !wait.For(ctx, retryInterval):
			return
		case !isFailing && sent == 0 && !wait.On(ctx, r.loop.OutboxFilled):
			return
		}
	}
}

func (r *Runner) sendPage(ctx context.Context) (sent int, err error) {
	var page []store.Outgoing
	if err := r.service.Store.Read(ctx, func(tx *store.Tx) error {
		page = tx.Outbox(outboxPage, outboxPageBytes)
		return nil
	}); err != nil || len(page) == 0 {
		return 0, err
	}
	messages := make([]bus.Message, len(page))
	for i, outgoing := range page {
		messages[i] = outgoing.Message
	}
	if sent, err = r.bus.Publish(ctx, messages); sent > 0 {
		// What went out is crossed off even while stopping, so it does not go out twice.
		err = errors.Join(err, r.Do(context.WithoutCancel(ctx), func(t *engine.Turn) error {
			t.Tx().Published(page[sent-1].ID)
			return nil
		}))
	}
	return sent, err
}
