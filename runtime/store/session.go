package store

import (
	"context"
	"database/sql"
	"database/sql/driver"
)

// session is one connection with its prepared statements.
type session struct {
	conn       *sql.Conn
	statements map[string]*sql.Stmt
}

func (s *session) connect(ctx context.Context, db *sql.DB) (err error) {
	if s.conn == nil {
		s.conn, err = db.Conn(ctx)
		s.statements = map[string]*sql.Stmt{}
	}
	return err
}

func (s *session) close() {
	if s.conn == nil {
		return
	}
	for _, statement := range s.statements {
		_ = statement.Close() // the connection goes too
	}
	// ErrBadConn makes database/sql close the connection instead of pooling it.
	_ = s.conn.Raw(func(any) error { return driver.ErrBadConn })
	*s = session{}
}

// abandon closes the session in the background: after a panic inside the driver, close may never return.
func (s *session) abandon() {
	stale := *s
	*s = session{}
	go stale.close()
}
