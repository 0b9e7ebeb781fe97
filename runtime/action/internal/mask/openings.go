package mask

import "encoding/binary"

// openings rules out most places in a text as the start of any form.
type openings struct {
	// hashes is a set of bits, one for the first four bytes of each form.
	hashes [1 << 10]uint64
	// short holds the first byte of each form that has fewer.
	short [256]bool
}

const openingSize = 4

// clone of nil is empty.
func (o *openings) clone() *openings {
	if o == nil {
		return &openings{}
	}
	return new(*o)
}

func (o *openings) add(form []byte) {
	if len(form) < openingSize {
		o.short[form[0]] = true
		return
	}
	h := hash(form)
	o.hashes[h/64] |= 1 << (h % 64)
}

func (o *openings) mayStart(text []byte) bool {
	if len(text) < openingSize || o.short[text[0]] {
		return true
	}
	h := hash(text)
	return o.hashes[h/64]&(1<<(h%64)) != 0
}

// hash is Fibonacci hashing, to 16 bits.
func hash(text []byte) uint32 { return binary.LittleEndian.Uint32(text) * 0x9E3779B1 >> 16 }
