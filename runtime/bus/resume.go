package bus

import (
	"fmt"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// start is where a new consumer begins.
type start struct {
	// sequence is the first to take; where it is zero, time says.
	sequence uint64
	time     time.Time
	// gap describes what was lost before there, or is empty.
	gap string
}

func (p Position) isIn(stream string, created time.Time) bool {
	return p.Stream == stream && p.Created.Equal(created)
}

// resume works out where to go on in a stream. CaughtUp says that nothing was
// waiting when the stream of the position was last seen.
func resume(stream *jetstream.StreamInfo, at Position, since time.Time, caughtUp bool) start {
	name, state := stream.Config.Name, stream.State
	skipsAhead := since.After(at.StoredAt)
	if !at.isIn(name, stream.Created) {
		s := start{time: since, gap: lostSince(stream, since)}
		if at.Stream != "" && !caughtUp && (!skipsAhead || stream.Created.After(since)) {
			s.gap = fmt.Sprintf("stream %s was replaced; any events that it held from after %s are lost", at.Stream, stamp(at.StoredAt))
		}
		return s
	}
	switch {
	case state.LastSeq < at.Sequence:
		s := start{time: at.StoredAt.Add(time.Nanosecond)}
		if skipsAhead {
			s.time = since
		}
		s.gap = fmt.Sprintf("stream %s went back from message %d to %d; its latest events are lost", name, at.Sequence, state.LastSeq)
		return s
	case skipsAhead && state.FirstSeq <= at.Sequence+1:
		return start{time: since}
	case skipsAhead:
		return start{time: since, gap: lostSince(stream, since)}
	}
	return start{sequence: at.Sequence + 1, gap: lostAfter(stream, at.Sequence)}
}

// lostAfter describes the messages after a sequence that the stream has discarded.
func lostAfter(stream *jetstream.StreamInfo, sequence uint64) string {
	if stream.State.FirstSeq <= sequence+1 {
		return ""
	}
	return discarded(stream.Config.Name, sequence+1, stream.State.FirstSeq-1)
}

func discarded(stream string, first, last uint64) string {
	return fmt.Sprintf("stream %s discarded messages %d to %d before they were taken; any events among them are lost", stream, first, last)
}

// lostSince describes what the stream may have discarded since a time.
// Discarded messages leave no time behind, so it asks whether the stream's
// limits can have reached past since.
func lostSince(stream *jetstream.StreamInfo, since time.Time) string {
	config, state := stream.Config, stream.State
	if since.IsZero() || state.FirstSeq <= max(1, config.FirstSeq) {
		return ""
	}
	lost := state.LastTime.After(since)
	if state.Msgs > 0 {
		aged := config.MaxAge > 0 && stream.TimeStamp.Sub(since) > config.MaxAge
		full := config.MaxMsgs > 0 && state.Msgs >= uint64(config.MaxMsgs) ||
			config.MaxBytes > 0 && state.Bytes >= uint64(config.MaxBytes)/10*9
		lost = state.FirstTime.After(since) && (aged || full || stream.Created.After(since))
	}
	if !lost {
		return ""
	}
	return fmt.Sprintf("stream %s no longer reaches back to %s; any events that it discarded since are lost", config.Name, stamp(since))
}

func stamp(t time.Time) string { return t.UTC().Format(time.RFC3339) }
