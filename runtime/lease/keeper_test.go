package lease

import (
	"log/slog"
	"testing"
	"time"

	"ravi/runtime/store"
	"ravi/runtime/store/storetest"
)

// Others take over at once from a lease that was given up, so that must never come before its steps have ended.
func TestPanicLeavesTheLeaseToRunOut(t *testing.T) {
	const length = 3 * time.Second
	s, err := store.CreateShared(t.Context(), storetest.PostgresURL(t), length)
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	keeper, err := Take(t.Context(), Config{Store: s, Length: length, Extended: func(time.Time) {}, Logger: slog.New(slog.DiscardHandler)})
	if err != nil {
		t.Fatal(err)
	}
	keeper.config.Extended = func(time.Time) { panic("a bug") }
	func() {
		defer func() { _ = recover() }()
		keeper.Run(t.Context())
	}()
	if err := s.Read(t.Context(), func(tx *store.Tx) error {
		if r := tx.Runners()[0]; !r.ExpiresAt.After(r.UpSince) {
			t.Error("the lease was given up")
		}
		return nil
	}); err != nil {
		t.Fatal(err)
	}
}
