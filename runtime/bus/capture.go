package bus

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"ravi/schema/subject"
)

const (
	captureAge   = 7 * 24 * time.Hour
	captureBytes = 1 << 30
	// captureLeastBytes is the smallest stream that is tried on a server that is short of room.
	captureLeastBytes = 16 << 20
)

// The server's error codes that the client has no name for.
const (
	codeNoPeers      jetstream.ErrorCode = 10005
	codeUnavailable  jetstream.ErrorCode = 10008
	codeNoStorage    jetstream.ErrorCode = 10047
	codeNotClustered jetstream.ErrorCode = 10074
	codeBytesLimit   jetstream.ErrorCode = 10122
)

func errorCode(err error) jetstream.ErrorCode {
	if refusal, ok := errors.AsType[*jetstream.APIError](err); ok {
		return refusal.ErrorCode
	}
	return 0
}

// captureName names the one stream that holds all that this store captures,
// so that a change of patterns moves no stored event.
func (b *Bus) captureName() string { return "RAVI_CAPTURE_" + digest(b.storeID) }

// captured returns a copy of the capture stream's subjects.
func (s *survey) captured() []string {
	if s.own == nil {
		return nil
	}
	return slices.Clone(s.own.Config.Subjects)
}

// widen returns capture subjects that cover pattern too, if that is allowed.
// A stream's subjects may not overlap, so those that would are merged.
func (b *Bus) widen(s *survey, subjects []string, pattern string) ([]string, bool) {
	if !s.jetStream || !b.mayCapture(pattern) || s.taken(pattern) {
		return subjects, false
	}
	rest := slices.Clone(subjects)
	for {
		i := slices.IndexFunc(rest, func(other string) bool { return subject.Overlap(pattern, other) })
		if i < 0 {
			break
		}
		pattern = merge(pattern, rest[i])
		rest = slices.Delete(rest, i, i+1)
	}
	if s.taken(pattern) {
		return subjects, false
	}
	return append(rest, pattern), true
}

// mayCapture refuses patterns that could match the server's own subjects,
// replies, or what is the daemon's to capture.
func (b *Bus) mayCapture(pattern string) bool {
	first, _, _ := strings.Cut(pattern, ".")
	return first != "*" && first != ">" && !isInternal(pattern) && (first != "ravi" || b.embedded != nil)
}

// isInternal reports whether a subject or pattern is part of NATS's own traffic.
func isInternal(pattern string) bool {
	first, _, _ := strings.Cut(pattern, ".")
	return strings.HasPrefix(first, "$") || first == "_INBOX"
}

// merge returns the narrowest pattern that covers two overlapping ones.
func merge(a, b string) string {
	tokens, others := strings.Split(a, "."), strings.Split(b, ".")
	for i, token := range tokens {
		if token == ">" || others[i] == ">" {
			return strings.Join(append(tokens[:i], ">"), ".")
		}
		if token != others[i] {
			tokens[i] = "*"
		}
	}
	return strings.Join(tokens, ".")
}

// capture gives the capture stream these subjects, making it if need be.
func (b *Bus) capture(ctx context.Context, s *survey, subjects []string) error {
	if s.own != nil {
		config := s.own.Config
		config.Subjects = subjects
		_, err := b.js.UpdateStream(ctx, config)
		return err
	}
	config := jetstream.StreamConfig{
		Name:        b.captureName(),
		Description: "Events for ravi's triggers",
		Subjects:    subjects,
		MaxAge:      captureAge,
		MaxBytes:    captureBytes,
		Replicas:    1,
		// The least that the server allows. It would drop an id that returns on
		// another subject, and hold every id in memory; the engine knows better.
		Duplicates: 100 * time.Millisecond,
		// An atomic batch costs one sync, where plain publishes cost one each.
		AllowAtomicPublish: true,
	}
	if b.conn.ConnectedClusterName() != "" {
		config.Replicas = 3
	}
	for {
		_, err := b.js.CreateStream(ctx, config)
		code := errorCode(err)
		switch {
		case (code == codeNoPeers || code == codeNotClustered) && config.Replicas > 1:
			config.Replicas--
		case (code == codeNoStorage || code == codeBytesLimit) && config.MaxBytes > captureLeastBytes:
			config.MaxBytes /= 4
		default:
			return err
		}
	}
}

// refusesCapture tells a server that will not have our stream from one that
// could not answer just now.
func refusesCapture(err error) bool {
	code := errorCode(err)
	return code != 0 && code != codeUnavailable && code != jetstream.JSErrCodeStreamNameInUse
}
