package bus

import (
	"context"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"golang.org/x/sync/semaphore"
)

const (
	// surveyEvery is how soon a stream that comes, goes or changes is noticed.
	surveyEvery = time.Second
	// parallelRequests keeps thousands of patterns from flooding the server's API.
	parallelRequests = 32
)

// Intake takes events from the bus and hands them to a Sink.
type Intake struct {
	bus      *Bus
	sink     Sink
	requests *semaphore.Weighted

	// life ends with Stop.
	life    context.Context
	stop    context.CancelFunc
	running sync.WaitGroup

	mu        sync.Mutex
	followers map[string]*follower
	// known is the last survey that worked.
	known *survey
	// tidyAt is when to remove what no follower needs; zero once that is done.
	tidyAt time.Time
	// refusal is the last reason for not capturing that was logged.
	refusal string
}

// Intake returns an intake that follows nothing yet. End it with Stop.
func (b *Bus) Intake(sink Sink) *Intake {
	i := &Intake{bus: b, sink: sink, requests: semaphore.NewWeighted(parallelRequests), followers: map[string]*follower{}}
	i.life, i.stop = context.WithCancel(context.Background())
	i.running.Go(i.watch)
	return i
}

// Follow makes subs the subscriptions. It returns once each new one is taking
// events or has reported why not, or when ctx ends, which stops only the wait.
func (i *Intake) Follow(ctx context.Context, subs []Subscription) {
	for _, f := range i.replace(subs) {
		select {
		case <-f.settled:
		case <-f.done:
		case <-ctx.Done():
			return
		}
	}
}

// Stop stops taking events and waits for that. Consumers stay on the server.
func (i *Intake) Stop() {
	i.stop()
	i.mu.Lock()
	clear(i.followers)
	i.mu.Unlock()
	i.running.Wait()
}

// replace ends and starts followers to match subs, and returns the new ones.
func (i *Intake) replace(subs []Subscription) (started []*follower) {
	wanted := make(map[string]time.Time, len(subs))
	for _, sub := range subs {
		if since, seen := wanted[sub.Pattern]; !seen || sub.Since.Before(since) {
			wanted[sub.Pattern] = sub.Since
		}
	}
	i.mu.Lock()
	defer i.mu.Unlock()
	if i.life.Err() != nil {
		return nil
	}
	for pattern, f := range i.followers {
		if _, stays := wanted[pattern]; !stays {
			f.stop()
			<-f.done
			delete(i.followers, pattern)
		}
	}
	for pattern, since := range wanted {
		f := i.followers[pattern]
		if f == nil {
			f = i.startFollower(pattern)
			i.followers[pattern] = f
			started = append(started, f)
		}
		f.since.Store(&since)
	}
	i.tidyAt = time.Now()
	i.direct(i.life)
	return started
}

// watch keeps the routes true as streams and the connection come and go.
func (i *Intake) watch() {
	status := i.bus.conn.StatusChanged(nats.CONNECTED, nats.RECONNECTING)
	defer i.bus.conn.RemoveStatusListener(status)
	ticker := time.NewTicker(surveyEvery)
	defer ticker.Stop()
	for {
		select {
		case <-i.life.Done():
			return
		case <-ticker.C:
		case <-status:
		}
		i.mu.Lock()
		if len(i.followers) > 0 || !i.tidyAt.IsZero() {
			i.direct(i.life)
		}
		i.mu.Unlock()
	}
}
