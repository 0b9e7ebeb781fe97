// Package storetest gives tests an empty store.
package storetest

import (
	"testing"

	"ravi/runtime/store"
)

// New returns an empty store that is closed when the test ends.
func New(t testing.TB) *store.Store {
	t.Helper()
	s, err := store.InMemory(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := s.Close(); err != nil {
			t.Error(err)
		}
	})
	return s
}
