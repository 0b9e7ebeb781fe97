package bus

import (
	"strings"

	"github.com/nats-io/nats.go"
)

// storeHeader carries the id of the store that published a message.
const storeHeader = "Ravi-Store"

// isReserved reports whether a header is NATS's or ours.
func isReserved(name string) bool {
	const prefix = "Nats-"
	return strings.EqualFold(name, storeHeader) || len(name) >= len(prefix) && strings.EqualFold(name[:len(prefix)], prefix)
}

// incoming reads a message from the wire.
func (b *Bus) incoming(subject string, header nats.Header, data []byte) Delivery {
	d := Delivery{
		Message: Message{Subject: subject, Data: data, ID: header.Get(nats.MsgIdHdr)},
		Echo:    header.Get(storeHeader) == b.storeID,
	}
	for name, values := range header {
		if isReserved(name) || len(values) == 0 {
			continue
		}
		if d.Headers == nil {
			d.Headers = make(map[string]string, len(header))
		}
		d.Headers[name] = values[0]
	}
	return d
}

// outgoing makes a message ready for the wire.
func (b *Bus) outgoing(m Message) *nats.Msg {
	header := nats.Header{storeHeader: {b.storeID}}
	if m.ID != "" {
		header.Set(nats.MsgIdHdr, m.ID)
	}
	for name, value := range m.Headers {
		if !isReserved(name) {
			header.Set(name, value)
		}
	}
	return &nats.Msg{Subject: m.Subject, Header: header, Data: m.Data}
}
