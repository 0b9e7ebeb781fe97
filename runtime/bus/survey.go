package bus

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"ravi/schema"
	"ravi/schema/subject"
)

// survey is the server's streams at one moment.
type survey struct {
	// jetStream is false for a server or an account without it.
	jetStream bool
	streams   []*jetstream.StreamInfo
	// own is this store's capture stream, or nil.
	own *jetstream.StreamInfo
	// readable maps each subject of a stream that we can consume to that stream.
	readable map[string]*jetstream.StreamInfo
	// wildcards lists the keys of readable that can cover another pattern.
	wildcards []string
}

func (b *Bus) survey(ctx context.Context) (*survey, error) {
	if err := b.reachable(); err != nil {
		return nil, err
	}
	s := &survey{readable: map[string]*jetstream.StreamInfo{}}
	own := b.captureName()
	list := b.js.ListStreams(ctx)
	for info := range list.Info() {
		s.streams = append(s.streams, info)
		if info.Config.Name == own {
			s.own = info
		}
		s.index(info)
	}
	s.jetStream = !b.lacksJetStream(list.Err())
	if err := list.Err(); err != nil && s.jetStream {
		return nil, fmt.Errorf("list the streams of NATS at %s: %w", b.url, err)
	}
	return s, nil
}

// index records a stream's subjects, unless a consumer of ours would take its
// messages from their owner or would see other subjects than were sent.
func (s *survey) index(info *jetstream.StreamInfo) {
	if c := info.Config; c.Retention != jetstream.LimitsPolicy || c.Sealed || c.SubjectTransform != nil {
		return
	}
	for _, pattern := range info.Config.Subjects {
		s.readable[pattern] = info
		if strings.ContainsAny(pattern, "*>") {
			s.wildcards = append(s.wildcards, pattern)
		}
	}
}

// covering returns the stream to consume a pattern from, or nil.
func (s *survey) covering(pattern string) *jetstream.StreamInfo {
	if info := s.readable[pattern]; info != nil {
		return info
	}
	for _, wider := range s.wildcards {
		if subject.Covers(wider, pattern) {
			return s.readable[wider]
		}
	}
	return nil
}

func (s *survey) kindOf(stream *jetstream.StreamInfo) schema.IntakeKind {
	switch stream {
	case nil:
		return schema.IntakeLive
	case s.own:
		return schema.IntakeCapture
	}
	return schema.IntakeStream
}

// taken reports whether someone else's stream holds any part of a pattern.
func (s *survey) taken(pattern string) bool {
	return slices.ContainsFunc(s.streams, func(info *jetstream.StreamInfo) bool {
		return info != s.own && overlapsAny(pattern, info.Config.Subjects)
	})
}

func overlapsAny(pattern string, others []string) bool {
	return slices.ContainsFunc(others, func(other string) bool { return subject.Overlap(pattern, other) })
}

// lacksJetStream takes the outcome of a JetStream request and reports whether
// the server runs without it. One that is shutting down answers the same, and
// must not pass for having no streams: so once it was there, it is only away.
func (b *Bus) lacksJetStream(err error) bool {
	if err == nil || errors.Is(err, jetstream.ErrStreamNotFound) {
		b.hadJetStream.Store(true)
	}
	if b.embedded != nil || b.hadJetStream.Load() {
		return false
	}
	return errors.Is(err, nats.ErrNoResponders) || errors.Is(err, jetstream.ErrJetStreamNotEnabled) ||
		errors.Is(err, jetstream.ErrJetStreamNotEnabledForAccount)
}

// KindOf says how a pattern would be heard. It changes nothing.
func (b *Bus) KindOf(ctx context.Context, pattern string) (schema.IntakeKind, error) {
	if err := checkPattern(pattern); err != nil {
		return "", err
	}
	s, err := b.survey(ctx)
	if err != nil {
		return "", err
	}
	stream := s.covering(pattern)
	if stream == nil {
		if _, ok := b.widen(s, s.captured(), pattern); ok {
			return schema.IntakeCapture, nil
		}
	}
	return s.kindOf(stream), nil
}

// maxSubject keeps a protocol line under the server's 4 KiB, past which it
// closes the connection for good.
const maxSubject = 3 << 10

var errLongSubject = fmt.Errorf("the subject is longer than %d bytes", maxSubject)

func checkPattern(pattern string) error {
	if len(pattern) > maxSubject {
		return errLongSubject
	}
	return subject.CheckPattern(pattern)
}
