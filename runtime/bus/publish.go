package bus

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"ravi/schema/subject"
)

// publishWindow is how many messages may await their acknowledgement.
const publishWindow = 512

// errUnfit marks a message that no later try can send.
var errUnfit = errors.New("it cannot be published")

// Publish sends messages in order, marked so that they come back as Echo, and
// returns how many from the start need not be sent again. One that the server
// will never accept is logged and counted among them.
func (b *Bus) Publish(ctx context.Context, messages []Message) (sent int, err error) {
	b.publishing.Lock()
	defer b.publishing.Unlock()
	b.denied.Clear()
	stored := map[string]bool{}
	for sent < len(messages) {
		if err := b.reachable(); err != nil {
			return sent, err
		}
		n, err := b.publishAll(ctx, messages[sent:min(sent+publishWindow, len(messages))], stored)
		sent += n
		if err != nil {
			return sent, fmt.Errorf("publish to %s: %w", messages[sent].Subject, cmp.Or(b.reachable(), err))
		}
	}
	return sent, nil
}

// publishAll writes every message before it waits for any.
func (b *Bus) publishAll(ctx context.Context, messages []Message, stored map[string]bool) (int, error) {
	ctx, cancel := b.whileConnected(ctx)
	defer cancel()
	connection := b.conn.Stats().Reconnects
	var acks []jetstream.PubAckFuture
	var stopped error
	for _, m := range messages {
		ack, err := b.write(ctx, m, stored)
		if stopped = b.unlessHopeless(m, err); stopped != nil {
			break
		}
		acks = append(acks, ack)
	}
	// Only a flush on the same connection vouches for a message that no stream acknowledges.
	unflushed := b.flush(ctx)
	if unflushed == nil && b.conn.Stats().Reconnects != connection {
		unflushed = nats.ErrDisconnected
	}
	for n, ack := range acks {
		err := unflushed
		if ack != nil {
			err = b.unlessHopeless(messages[n], awaitAck(ctx, ack))
		}
		if err != nil {
			return n, err
		}
	}
	return len(acks), stopped
}

// write sends one message. The future is nil where no stream will acknowledge it.
func (b *Bus) write(ctx context.Context, m Message, stored map[string]bool) (jetstream.PubAckFuture, error) {
	if err := checkOutgoing(m.Subject); err != nil {
		return nil, fmt.Errorf("%w: %w", errUnfit, err)
	}
	if _, asked := stored[m.Subject]; !asked {
		acknowledges, err := b.acknowledges(ctx, m.Subject)
		if err != nil {
			return nil, err
		}
		stored[m.Subject] = acknowledges
	}
	if !stored[m.Subject] {
		return nil, b.conn.PublishMsg(b.outgoing(m))
	}
	// A retry by the client would come out of order.
	return b.js.PublishMsgAsync(b.outgoing(m), jetstream.WithRetryAttempts(0))
}

func checkOutgoing(name string) error {
	switch {
	case len(name) > maxSubject:
		return errLongSubject
	case subject.Match(promptSubject("*"), name):
		return errors.New("only a prompt step may write to a session")
	case strings.HasPrefix(name, "$JS.") || strings.HasPrefix(name, "$SYS."):
		return errors.New("the subject is a command to the server")
	}
	return subject.CheckSubject(name)
}

// acknowledges reports whether a stream holds a subject and confirms what it stores.
func (b *Bus) acknowledges(ctx context.Context, name string) (bool, error) {
	streamName, err := b.js.StreamNameBySubject(ctx, name)
	if b.isAbsent(err) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	stream, err := b.js.Stream(ctx, streamName)
	return err == nil && !stream.CachedInfo().Config.NoAck, err
}

// isAbsent reports whether err says that there is no such stream.
func (b *Bus) isAbsent(err error) bool {
	return b.lacksJetStream(err) || errors.Is(err, jetstream.ErrStreamNotFound)
}

func awaitAck(ctx context.Context, ack jetstream.PubAckFuture) error {
	select {
	case <-ack.Ok():
		return nil
	case err := <-ack.Err():
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

// unlessHopeless returns err if sending m again may work, and otherwise logs it.
func (b *Bus) unlessHopeless(m Message, err error) error {
	if err == nil {
		return nil
	}
	var denial error
	if _, denied := b.denied.Load(m.Subject); denied {
		denial = nats.ErrPermissionViolation
	}
	refusal, refused := errors.AsType[*jetstream.APIError](err)
	if denial == nil && (!refused || refusal.Code != http.StatusBadRequest) &&
		!errors.Is(err, errUnfit) && !errors.Is(err, nats.ErrMaxPayload) && !errors.Is(err, nats.ErrBadHeaderMsg) {
		return err
	}
	b.log.Error("dropped a message that NATS will never accept", "subject", m.Subject, "id", m.ID, "error", cmp.Or(denial, err))
	return nil
}

// noteDenial records a publish that the account may not make. The server tells
// that to the connection, in words alone, and never answers the message.
func (b *Bus) noteDenial(err error) {
	if !errors.Is(err, nats.ErrPermissionViolation) {
		return
	}
	_, quoted, _ := strings.Cut(err.Error(), "Publish to ")
	if name, err := strconv.Unquote(quoted); err == nil {
		b.denied.Store(name, true)
	}
}
