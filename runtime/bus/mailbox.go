package bus

import (
	"context"

	"github.com/nats-io/nats.go"
	"golang.org/x/sync/semaphore"
)

// The most that one Deliver gets.
const (
	batchEvents = 512
	batchBytes  = 4 << 20
)

// mailbox gathers the next batch while the sink works on the last.
type mailbox[M any] struct {
	letters chan letter[M]
	room    *semaphore.Weighted
}

type letter[M any] struct {
	message M
	weight  int64
}

func newMailbox[M any]() *mailbox[M] {
	return &mailbox[M]{letters: make(chan letter[M], batchEvents), room: semaphore.NewWeighted(batchBytes)}
}

// put waits for room. The message is dropped if ctx ends first.
func (b *mailbox[M]) put(ctx context.Context, message M, header nats.Header, data []byte) {
	size := len(data)
	for name, values := range header {
		for _, value := range values {
			size += len(name) + len(value)
		}
	}
	// With a least weight, the one semaphore bounds the count too.
	weight := int64(min(max(size, batchBytes/batchEvents), batchBytes))
	if b.room.Acquire(ctx, weight) == nil {
		b.letters <- letter[M]{message, weight}
	}
}

// batch returns first, which was read from b.letters, and all that waits behind
// it. Crowded says that the sink is not keeping up.
func (b *mailbox[M]) batch(first letter[M]) (messages []M, crowded bool) {
	waiting, weight := len(b.letters), first.weight
	messages = append(make([]M, 0, 1+waiting), first.message)
	for range waiting {
		next := <-b.letters
		messages = append(messages, next.message)
		weight += next.weight
	}
	b.room.Release(weight)
	return messages, weight >= batchBytes/2
}
