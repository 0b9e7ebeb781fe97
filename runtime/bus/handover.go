package bus

import (
	"hash/fnv"
	"slices"
)

// fingerprints remembers the latest events that were heard live. A stream that
// appears holds some of them by the time we notice it, and with no id nothing
// else would tell the engine that they are the same events.
type fingerprints struct {
	ring []uint64
	next int
}

func (p *fingerprints) add(m Message) {
	if len(p.ring) < 2*liveEvents {
		p.ring = append(p.ring, fingerprint(m))
		return
	}
	p.ring[p.next] = fingerprint(m)
	p.next = (p.next + 1) % len(p.ring)
}

// handover is the live events that a stream may repeat.
type handover struct {
	counts map[uint64]int
	// through is the last sequence that was stored when live intake had ended.
	through uint64
}

// handOver empties p into h.
func (p *fingerprints) handOver(h *handover, through uint64) {
	if len(p.ring) == 0 {
		return
	}
	*h = handover{counts: make(map[uint64]int, len(p.ring)), through: through}
	for _, sum := range p.ring {
		h.counts[sum]++
	}
	*p = fingerprints{}
}

// withoutRepeats removes the events that were delivered live.
func (h *handover) withoutRepeats(events []Delivery) []Delivery {
	if h.counts == nil {
		return events
	}
	return slices.DeleteFunc(events, func(d Delivery) bool {
		if d.Position.Sequence > h.through {
			h.counts = nil
			return false
		}
		sum := fingerprint(d.Message)
		if h.counts[sum] == 0 {
			return false
		}
		h.counts[sum]--
		return true
	})
}

func fingerprint(m Message) uint64 {
	sum := fnv.New64a()
	sum.Write([]byte(m.Subject + " " + m.ID + "\n"))
	sum.Write(m.Data)
	return sum.Sum64()
}
