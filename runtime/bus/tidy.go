package bus

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"golang.org/x/sync/errgroup"
)

// dropConsumers deletes this store's consumers that no follower is using.
func (i *Intake) dropConsumers(ctx context.Context) error {
	var unused []consumerID
	for _, info := range i.known.streams {
		if info.State.Consumers == 0 || info.Config.Retention != jetstream.LimitsPolicy {
			continue
		}
		ours, err := i.bus.ownConsumers(ctx, info.Config.Name)
		if err != nil {
			return err
		}
		unused = append(unused, ours...)
	}
	// Read after the listing: a follower claims a name before it makes the consumer.
	used := make(map[consumerID]bool, len(i.followers))
	for _, f := range i.followers {
		if id := f.consumer.Load(); id != nil {
			used[*id] = true
		}
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallelRequests)
	for _, id := range unused {
		if !used[id] {
			group.Go(func() error { return i.bus.deleteConsumer(ctx, id) })
		}
	}
	return group.Wait()
}

type consumerID struct{ stream, name string }

// namePrefix starts the names of this store's consumers and queue groups.
func (b *Bus) namePrefix() string { return "ravi_" + digest(b.storeID) + "_" }

func (b *Bus) ownConsumers(ctx context.Context, streamName string) (ours []consumerID, err error) {
	stream, err := b.js.Stream(ctx, streamName)
	if err != nil {
		return nil, err
	}
	prefix, names := b.namePrefix(), stream.ConsumerNames(ctx)
	for name := range names.Name() {
		if strings.HasPrefix(name, prefix) {
			ours = append(ours, consumerID{streamName, name})
		}
	}
	return ours, names.Err()
}

func (b *Bus) deleteConsumer(ctx context.Context, id consumerID) error {
	// A consumer on a cluster node that is down never answers.
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	err := b.js.DeleteConsumer(ctx, id.stream, id.name)
	if errors.Is(err, jetstream.ErrConsumerNotFound) || errors.Is(err, jetstream.ErrStreamNotFound) {
		return nil
	}
	return err
}
