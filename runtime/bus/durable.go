package bus

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// unacknowledged is how many events a consumer may have under way.
const unacknowledged = 4 * batchEvents

// reader is the life of one consumer. The sink's position is the only state
// that lasts: on any doubt the reader ends, and the next starts from there.
type reader struct {
	*follower
	consumer jetstream.Consumer
	// at is the place up to which every event was delivered.
	at Position
	// received is the consumer's sequence of the last message.
	received uint64
	// behind says that more events were waiting when the last one was sent.
	behind bool
	// crowded says that the server may have had to hold events back since the last checkpoint.
	crowded      bool
	checkpointAt time.Time
}

// consume takes events from the route's stream. It returns nil where a new
// consumer, or another route, should take over at once.
func (f *follower) consume(ctx context.Context) error {
	name, connection := f.route.stream.Config.Name, f.route.connection
	r, err := f.openReader(ctx, name)
	if err != nil {
		return fmt.Errorf("read stream %s: %w", name, err)
	}
	pulling, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	box := newMailbox[jetstream.Msg]()
	pull, err := r.pull(pulling, box, fail)
	if err != nil {
		return fmt.Errorf("read stream %s: %w", name, err)
	}
	defer pull.Stop()
	defer func() { f.caughtUp = !r.behind && !r.crowded }()
	for err = f.reportRoute(ctx, ""); err == nil; {
		var sound bool
		select {
		case first := <-box.letters:
			sound, err = r.takeBatch(ctx, box, first)
		case <-pulling.Done():
			if ctx.Err() != nil || len(box.letters) == 0 {
				return fmt.Errorf("read stream %s: %w", name, context.Cause(pulling))
			}
			sound = true // the stream may be gone, and these its last events
		case f.route = <-f.routes:
			stream := f.route.stream
			sound = stream != nil && stream.Config.Name == name && f.route.connection == connection &&
				// The survey may be older than the reader.
				!stream.Created.After(r.at.Created)
			if sound && stream.Created.Equal(r.at.Created) {
				err = r.checkpoint(ctx, stream)
			}
			if !sound && len(box.letters) > 0 {
				_, err = r.takeBatch(ctx, box, <-box.letters)
			}
		}
		if !sound {
			break
		}
	}
	return err
}

func (f *follower) openReader(ctx context.Context, streamName string) (*reader, error) {
	var at Position
	err := f.insist(ctx, func() (err error) {
		at, err = f.intake.sink.Position(ctx, f.pattern)
		return err
	})
	if err != nil {
		return nil, err
	}
	r := &reader{follower: f, checkpointAt: time.Now()}
	gap, err := r.makeConsumer(ctx, streamName, at)
	if err != nil || gap == "" && at.isIn(r.at.Stream, r.at.Created) {
		return r, err
	}
	// With the start on record, a gap is told once, and the next can be told exactly.
	if gap != "" {
		if err := f.reportRoute(ctx, gap); err != nil {
			return nil, err
		}
	}
	return r, r.advance(ctx, r.at)
}

// makeConsumer replaces the follower's consumer with one that starts after at,
// and describes what was lost before there.
func (r *reader) makeConsumer(ctx context.Context, streamName string, at Position) (gap string, err error) {
	if err := r.intake.requests.Acquire(ctx, 1); err != nil {
		return "", err
	}
	defer r.intake.requests.Release(1)
	b := r.intake.bus
	ctx, cancel := b.whileConnected(ctx)
	defer cancel()
	stream, err := b.js.Stream(ctx, streamName)
	if err != nil {
		return "", err
	}
	// No name is used twice, so that two runners, or a consumer and its
	// successor, can never pass for one unbroken sequence.
	id := consumerID{streamName, b.namePrefix() + digest(r.pattern) + "_" + rand.Text()[:8]}
	if old := r.follower.consumer.Swap(&id); old != nil {
		if err := b.deleteConsumer(ctx, *old); err != nil {
			b.log.Debug("could not delete a consumer", "consumer", old.name, "error", err)
		}
	}
	info := stream.CachedInfo()
	from := resume(info, at, *r.since.Load(), r.caughtUp)
	if r.consumer, err = stream.CreateConsumer(ctx, consumerConfig(id.name, r.pattern, info, from)); err != nil {
		return "", err
	}
	r.at = Position{Stream: streamName, Created: info.Created, Sequence: r.consumer.CachedInfo().Delivered.Stream, StoredAt: from.time}
	if from.sequence > 0 {
		r.at.Sequence, r.at.StoredAt = max(from.sequence, info.State.FirstSeq)-1, at.StoredAt
	}
	r.behind = r.consumer.CachedInfo().NumPending > 0
	r.heard.handOver(&r.handover, info.State.LastSeq)
	// A stream made again just now would get a consumer meant for the old one.
	if again, err := stream.Info(ctx); err != nil || !again.Created.Equal(info.Created) {
		return "", cmp.Or(err, errors.New("it is being replaced"))
	}
	return from.gap, nil
}

func consumerConfig(name, pattern string, stream *jetstream.StreamInfo, from start) jetstream.ConsumerConfig {
	config := jetstream.ConsumerConfig{
		Durable:       name,
		Description:   "ravi: " + pattern,
		FilterSubject: pattern,
		AckPolicy:     jetstream.AckAllPolicy,
		MaxAckPending: unacknowledged,
		// Its state is never relied on, so it is worth no disk sync and no replica.
		MemoryStorage: true,
		Replicas:      1,
	}
	if limit := stream.Config.ConsumerLimits.MaxAckPending; limit > 0 {
		config.MaxAckPending = min(limit, unacknowledged)
	}
	switch {
	case from.sequence > 0:
		config.DeliverPolicy, config.OptStartSeq = jetstream.DeliverByStartSequencePolicy, from.sequence
	case !from.time.IsZero():
		config.DeliverPolicy, config.OptStartTime = jetstream.DeliverByStartTimePolicy, &from.time
	}
	return config
}

func (r *reader) pull(ctx context.Context, box *mailbox[jetstream.Msg], fail func(error)) (jetstream.ConsumeContext, error) {
	conn := r.intake.bus.conn
	options := []jetstream.PullConsumeOpt{
		jetstream.PullMaxBytes(max(batchBytes, 4*conn.MaxPayload())),
		jetstream.ConsumeErrHandler(func(_ jetstream.ConsumeContext, err error) { fail(err) }),
	}
	if conn.ConnectedClusterName() != "" {
		// Only there can a consumer die while the connection lives.
		options = append(options, jetstream.PullHeartbeat(2*time.Second))
	}
	return r.consumer.Consume(func(m jetstream.Msg) { box.put(ctx, m, m.Headers(), m.Data()) }, options...)
}

// takeBatch delivers what is waiting, up to a break in the consumer's sequence.
// Sound is false if there was one.
func (r *reader) takeBatch(ctx context.Context, box *mailbox[jetstream.Msg], first letter[jetstream.Msg]) (sound bool, err error) {
	messages, crowded := box.batch(first)
	r.crowded = r.crowded || crowded || len(messages) >= r.consumer.CachedInfo().Config.MaxAckPending/2
	events, leaps := r.unbroken(messages)
	if len(events) == 0 {
		return false, nil
	}
	count, last := len(events), events[len(events)-1].Position
	if err := r.checkLeaps(ctx, leaps); err != nil {
		return false, err
	}
	events = r.handover.withoutRepeats(events)
	if err := r.deliver(ctx, events); err != nil {
		return false, err
	}
	if len(events) < count {
		if err := r.advance(ctx, last); err != nil {
			return false, err
		}
	}
	r.at = last
	return count == len(messages), messages[count-1].Ack()
}

// unbroken reads messages for as long as they follow on. It also returns the
// sequences that were passed over while we were behind: these were on other
// subjects, or were discarded.
func (r *reader) unbroken(messages []jetstream.Msg) (events []Delivery, leaps []leap) {
	events = make([]Delivery, 0, len(messages))
	at := r.at
	for _, m := range messages {
		meta, err := m.Metadata()
		if err != nil || meta.NumDelivered > 1 || meta.Sequence.Consumer != r.received+1 {
			r.behind = true
			break
		}
		if meta.Sequence.Stream > at.Sequence+1 && (r.behind || r.crowded) {
			leaps = append(leaps, leap{after: at.Sequence, to: meta.Sequence.Stream})
		}
		r.received, r.behind = meta.Sequence.Consumer, meta.NumPending > 0
		at.Sequence, at.StoredAt = meta.Sequence.Stream, meta.Timestamp.UTC()
		event := r.intake.bus.incoming(m.Subject(), m.Headers(), m.Data())
		event.Position = at
		events = append(events, event)
	}
	return events, leaps
}
