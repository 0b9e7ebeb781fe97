package store

import (
	"context"

	"github.com/jackc/pgx/v5"
)

// Announce wakes the runners in other processes once the transaction commits.
func (tx *Tx) Announce() {
	if server := tx.dialect.shared; server != nil {
		tx.exec(`SELECT pg_notify($1, $2)`, channelOf(tx.Control.StoreID), server.self)
	}
}

func channelOf(storeID string) string { return "ravi_" + storeID }

// Listen calls heard for what others announce on a shared store, until ctx ends
// or the connection breaks.
func (s *Store) Listen(ctx context.Context, storeID string, heard func()) error {
	server := s.dialect.shared
	conn, err := server.connect(ctx)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	if _, err := conn.Exec(ctx, "LISTEN "+pgx.Identifier{channelOf(storeID)}.Sanitize()); err != nil {
		return err
	}
	for {
		notice, err := conn.WaitForNotification(ctx)
		if err != nil {
			return err
		}
		if notice.Payload != server.self {
			heard()
		}
	}
}
