// Package storetest gives tests an empty store.
package storetest

import (
	"context"
	"testing"

	"ravi/runtime/store"
)

// New returns an empty store that is closed when the test ends.
func New(t testing.TB) *store.Store {
	t.Helper()
	open := store.InMemory
	if OnPostgres() {
		open = func(ctx context.Context) (*store.Store, error) { return store.Create(ctx, PostgresURL(t)) }
	}
	s, err := open(t.Context())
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
