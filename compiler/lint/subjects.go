package lint

import (
	"maps"
	"slices"
	"strings"
)

// subjectIndex finds what is filed under the patterns that overlap a pattern,
// without looking at the others. The zero value is empty.
type subjectIndex[T any] struct {
	items []T
	next  map[string]*subjectIndex[T]
}

func (x *subjectIndex[T]) add(pattern string, item T) {
	for token := range strings.SplitSeq(pattern, ".") {
		if x.next == nil {
			x.next = map[string]*subjectIndex[T]{}
		}
		if x.next[token] == nil {
			x.next[token] = &subjectIndex[T]{}
		}
		x = x.next[token]
	}
	x.items = append(x.items, item)
}

func (x *subjectIndex[T]) overlapping(pattern string) []T {
	return x.collect(strings.Split(pattern, "."), nil)
}

func (x *subjectIndex[T]) collect(tokens []string, into []T) []T {
	if x == nil {
		return into
	}
	if len(tokens) == 0 {
		return append(into, x.items...)
	}
	if tail := x.next[">"]; tail != nil {
		into = append(into, tail.items...)
	}
	if tokens[0] != "*" && tokens[0] != ">" {
		return x.next["*"].collect(tokens[1:], x.next[tokens[0]].collect(tokens[1:], into))
	}
	for _, token := range slices.Sorted(maps.Keys(x.next)) {
		if token == ">" {
			continue
		}
		if into = x.next[token].collect(tokens[1:], into); tokens[0] == ">" {
			into = x.next[token].collect(tokens, into)
		}
	}
	return into
}
