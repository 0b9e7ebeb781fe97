package bus

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"ravi/schema"
)

const (
	// ownerGrace is how long the subjects of someone else's deleted stream are
	// left free. Capturing them would keep the owner from making it again.
	ownerGrace = time.Minute
	tidyRetry  = time.Minute
)

// route says where a pattern's events are to be taken from.
type route struct {
	// kind is empty while the server cannot be asked.
	kind schema.IntakeKind
	// stream is nil unless the kind is a durable one.
	stream *jetstream.StreamInfo
	down   string
	// connection counts reconnections; messages in flight may be lost at each.
	connection uint64
}

// direct looks at the server and gives each follower its route. It needs i.mu.
func (i *Intake) direct(ctx context.Context) {
	connection := i.bus.conn.Stats().Reconnects
	trouble := i.refresh(ctx)
	if ctx.Err() != nil {
		return
	}
	if err := i.bus.reachable(); err != nil || i.known == nil {
		for _, f := range i.followers {
			f.steer(route{down: cmp.Or(err, trouble).Error()})
		}
		return
	}
	for _, f := range i.followers {
		r := f.routeIn(i.known, trouble)
		r.connection = connection
		f.steer(r)
	}
}

// routeIn picks a follower's route. Trouble is why s may be wrong or lacking.
func (f *follower) routeIn(s *survey, trouble error) route {
	if f.invalid != nil {
		return route{down: f.invalid.Error()}
	}
	stream := s.covering(f.pattern)
	r := route{kind: s.kindOf(stream), stream: stream}
	switch {
	case r.kind == schema.IntakeStream:
		f.borrowed, f.borrowedAt = stream.Config.Name, time.Now()
	case r.kind == schema.IntakeLive && f.awaitsOwner():
		r.down = fmt.Sprintf("stream %s no longer holds %s; only live events are heard", f.borrowed, f.pattern)
	case r.kind == schema.IntakeLive && trouble != nil && f.intake.bus.mayCapture(f.pattern):
		r.down = trouble.Error()
	}
	return r
}

func (f *follower) awaitsOwner() bool { return time.Since(f.borrowedAt) < ownerGrace }

// refresh brings i.known up to date, and the server in line with the followers.
func (i *Intake) refresh(ctx context.Context) error {
	ctx, cancel := i.bus.whileConnected(ctx)
	defer cancel()
	if err := i.resurvey(ctx); err != nil {
		return err
	}
	tidy := !i.tidyAt.IsZero() && !time.Now().Before(i.tidyAt)
	err := i.adjustCapture(ctx, tidy)
	if tidy {
		i.tidyAt = time.Time{}
		if err := i.dropConsumers(ctx); err != nil {
			i.bus.log.Warn("could not delete unused consumers", "error", err)
			i.tidyAt = time.Now().Add(tidyRetry)
		}
	}
	return err
}

func (i *Intake) resurvey(ctx context.Context) error {
	s, err := i.bus.survey(ctx)
	if err != nil {
		return err
	}
	i.known = s
	return nil
}

// adjustCapture adds the patterns that no stream covers to the capture stream,
// and with prune takes out the subjects that nobody follows.
func (i *Intake) adjustCapture(ctx context.Context, prune bool) error {
	subjects := i.known.captured()
	if prune {
		followed := slices.Collect(maps.Keys(i.followers))
		subjects = slices.DeleteFunc(subjects, func(s string) bool { return i.followers[s] == nil && !overlapsAny(s, followed) })
	}
	for _, pattern := range i.uncovered() {
		subjects, _ = i.bus.widen(i.known, subjects, pattern)
	}
	if len(subjects) == 0 && i.known.own != nil {
		subjects = []string{i.bus.captureName()} // a stream needs one
	}
	if slices.Equal(subjects, i.known.captured()) {
		return nil
	}
	err := i.bus.capture(ctx, i.known, subjects)
	switch {
	case err == nil:
		return i.resurvey(ctx)
	case !refusesCapture(err):
		return fmt.Errorf("set up stream %s: %w", i.bus.captureName(), err)
	case err.Error() != i.refusal:
		i.refusal = err.Error()
		i.bus.log.Warn("NATS refuses the capture stream, so some topics are heard live only", "error", err)
	}
	return nil
}

func (i *Intake) uncovered() (patterns []string) {
	for pattern, f := range i.followers {
		if f.invalid == nil && !f.awaitsOwner() && i.known.covering(pattern) == nil {
			patterns = append(patterns, pattern)
		}
	}
	slices.Sort(patterns)
	return patterns
}
