package bus

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// checkpointEvery bounds how far the position of a quiet topic trails its stream.
const checkpointEvery = time.Minute

// leap is a run of stream sequences that a consumer passed over.
type leap struct{ after, to uint64 }

// checkLeaps reports a gap if the stream has discarded what was passed over.
func (r *reader) checkLeaps(ctx context.Context, leaps []leap) error {
	if len(leaps) == 0 {
		return nil
	}
	stream, err := r.intake.bus.js.Stream(ctx, r.at.Stream)
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		return nil // the next reader reports that
	}
	if err != nil {
		r.behind = true
		return fmt.Errorf("read stream %s: %w", r.at.Stream, err)
	}
	oldest := stream.CachedInfo().State.FirstSeq
	if oldest <= leaps[0].after+1 {
		return nil
	}
	var through uint64
	for _, l := range leaps {
		if l.after+1 < oldest {
			through = min(l.to, oldest) - 1
		}
	}
	return r.reportRoute(ctx, discarded(r.at.Stream, leaps[0].after+1, through))
}

// checkpoint moves the position over other subjects' messages while we are
// caught up, so that their ageing out is not taken for a loss later.
func (r *reader) checkpoint(ctx context.Context, stream *jetstream.StreamInfo) error {
	state := stream.State
	if state.LastSeq <= r.at.Sequence {
		r.crowded = false
		return nil
	}
	nearsTheEnd := r.at.Sequence <= (state.FirstSeq+state.LastSeq)/2
	if !nearsTheEnd && !r.crowded && time.Since(r.checkpointAt) < checkpointEvery {
		return nil
	}
	idle, err := r.nothingLeft(ctx)
	if err != nil {
		r.intake.bus.log.Debug("could not look ahead in the stream", "topic", r.pattern, "error", err)
	}
	if !idle {
		return nil
	}
	if gap := lostAfter(stream, r.at.Sequence); gap != "" && (r.behind || r.crowded) {
		if err := r.reportRoute(ctx, gap); err != nil {
			return err
		}
	}
	r.behind, r.crowded, r.checkpointAt = false, false, time.Now()
	next := r.at
	next.Sequence = state.LastSeq
	if state.LastTime.After(next.StoredAt) {
		next.StoredAt = state.LastTime
	}
	return r.advance(ctx, next)
}

// nothingLeft reports whether no event after the position is in the stream or on its way here.
func (r *reader) nothingLeft(ctx context.Context) (bool, error) {
	if err := r.intake.requests.Acquire(ctx, 1); err != nil {
		return false, err
	}
	defer r.intake.requests.Release(1)
	ctx, cancel := r.intake.bus.whileConnected(ctx)
	defer cancel()
	// The consumer's own count of pending messages trails the stream.
	if found, err := r.intake.bus.holdsAfter(ctx, r.at, r.pattern); found || err != nil {
		return false, err
	}
	info, err := r.consumer.Info(ctx)
	return err == nil && info.Delivered.Consumer == r.received, err
}

// holdsAfter asks the stream's leader for a message on a pattern. The client's
// GetMsg would ask any replica, and one that lags would make us skip events.
func (b *Bus) holdsAfter(ctx context.Context, at Position, pattern string) (bool, error) {
	request, err := json.Marshal(struct {
		Sequence uint64 `json:"seq"`
		Pattern  string `json:"next_by_subj"`
	}{at.Sequence + 1, pattern})
	if err != nil {
		return false, err
	}
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	reply, err := b.conn.RequestWithContext(ctx, jetstream.DefaultAPIPrefix+"STREAM.MSG.GET."+at.Stream, request)
	if err != nil {
		return false, err
	}
	var answer struct{ Error *jetstream.APIError }
	switch err := json.Unmarshal(reply.Data, &answer); {
	case err != nil:
		return false, err
	case answer.Error == nil:
		return true, nil
	case answer.Error.ErrorCode == jetstream.JSErrCodeMessageNotFound:
		return false, nil
	}
	return false, answer.Error
}

func (r *reader) advance(ctx context.Context, to Position) error {
	r.at = to
	return r.insist(ctx, func() error { return r.intake.sink.Advance(ctx, r.pattern, to) })
}
