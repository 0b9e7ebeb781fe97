package store

import (
	"context"
	"database/sql/driver"
	"encoding/hex"
	"errors"
	"io"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

// What a pipeline holds back at most.
const (
	mostHeld      = 1024
	mostHeldBytes = 4 << 20
)

// errCommitInDoubt marks a commit whose answer was lost.
var errCommitInDoubt = errors.New("the answer to a commit was lost")

// pipeline is a database/sql connection to PostgreSQL that holds writes back,
// and sends them with the next statement whose answer is needed. So a
// transaction costs a round trip for each read, and one to commit. The error of
// a write comes with that later answer.
type pipeline struct {
	server *postgres
	conn   *pgx.Conn

	held      *pgx.Batch
	heldBytes int
}

func (p *pipeline) Prepare(query string) (driver.Stmt, error) { return statement{p, query}, nil }
func (p *pipeline) Begin() (driver.Tx, error)                 { return nil, errors.ErrUnsupported }

func (p *pipeline) Close() error {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	return p.conn.Close(ctx)
}

// ExecContext runs a script.
func (p *pipeline) ExecContext(ctx context.Context, script string, _ []driver.NamedValue) (driver.Result, error) {
	switch verb, _, _ := strings.Cut(script, " "); verb {
	case "BEGIN", "SAVEPOINT", "RELEASE":
		for part := range strings.SplitSeq(script, ";") {
			p.held.Queue(part)
		}
		return driver.ResultNoRows, nil
	case "COMMIT", "ROLLBACK":
		p.held.Queue(script)
		return driver.ResultNoRows, p.send(ctx)
	}
	err := p.send(ctx)
	if err == nil {
		err = p.exchange(ctx, func(ctx context.Context) error {
			_, err := p.conn.Exec(ctx, script)
			return err
		})
	}
	return driver.ResultNoRows, err
}

func (p *pipeline) hold(query string, args []driver.NamedValue) *pgx.QueuedQuery {
	values := make([]any, len(args))
	for i, arg := range args {
		switch value := arg.Value.(type) {
		case string:
			values[i] = escapeText(value)
		case []byte:
			values[i], p.heldBytes = slices.Clone(value), p.heldBytes+len(value)
		default:
			values[i] = value
		}
	}
	return p.held.Queue(query, values...)
}

func (p *pipeline) send(ctx context.Context) error {
	batch := p.held
	if batch.Len() == 0 {
		return nil
	}
	p.held, p.heldBytes = &pgx.Batch{}, 0
	opens, commits := strings.HasPrefix(batch.QueuedQueries[0].SQL, "BEGIN"), batch.QueuedQueries[batch.Len()-1].SQL == "COMMIT"
	err := p.sendBatch(ctx, batch)
	switch {
	case err == nil || !p.conn.IsClosed():
	case commits:
		return errors.Join(errCommitInDoubt, err)
	case opens:
		// The server may have restarted while this connection was idle, and nothing has happened yet.
		return p.resend(ctx, batch)
	}
	return err
}

func (p *pipeline) resend(ctx context.Context, batch *pgx.Batch) error {
	conn, err := p.server.connect(ctx)
	if err != nil {
		return err
	}
	// A batch that was sent remembers what its connection had prepared.
	again := &pgx.Batch{}
	for _, query := range batch.QueuedQueries {
		again.Queue(query.SQL, query.Arguments...).Fn = query.Fn
	}
	p.conn = conn
	return p.sendBatch(ctx, again)
}

func (p *pipeline) sendBatch(ctx context.Context, batch *pgx.Batch) error {
	return p.exchange(ctx, func(ctx context.Context) error { return p.conn.SendBatch(ctx, batch).Close() })
}

// statement leaves preparing to pgx, which keeps what it has prepared.
type statement struct {
	*pipeline
	query string
}

func (statement) Close() error                               { return nil }
func (statement) NumInput() int                              { return -1 }
func (statement) Exec([]driver.Value) (driver.Result, error) { return nil, errors.ErrUnsupported }
func (statement) Query([]driver.Value) (driver.Rows, error)  { return nil, errors.ErrUnsupported }

func (s statement) ExecContext(ctx context.Context, args []driver.NamedValue) (driver.Result, error) {
	var tag pgconn.CommandTag
	s.hold(s.query, args).Exec(func(answer pgconn.CommandTag) error {
		tag = answer
		return nil
	})
	result := heldResult(func() (int64, error) {
		err := s.send(ctx)
		return tag.RowsAffected(), err
	})
	if s.held.Len() >= mostHeld || s.heldBytes >= mostHeldBytes {
		return result, s.send(ctx)
	}
	return result, nil
}

func (s statement) QueryContext(ctx context.Context, args []driver.NamedValue) (driver.Rows, error) {
	found := &answer{}
	s.hold(s.query, args).Query(func(rows pgx.Rows) (err error) {
		found.rows, err = pgx.CollectRows(rows, pgx.CollectableRow.Values)
		return err
	})
	err := s.send(ctx)
	// Counted from a row: pgx panics when asked for the fields of a query that failed.
	if len(found.rows) > 0 {
		found.columns = make([]string, len(found.rows[0]))
	}
	return found, err
}

// heldResult sends its write when it is asked how that went.
type heldResult func() (int64, error)

func (heldResult) LastInsertId() (int64, error)   { return 0, errors.ErrUnsupported }
func (r heldResult) RowsAffected() (int64, error) { return r() }

// answer is the rows of a query.
type answer struct {
	columns []string
	rows    [][]any
}

func (a *answer) Columns() []string { return a.columns }
func (a *answer) Close() error      { return nil }

func (a *answer) Next(into []driver.Value) (err error) {
	if len(a.rows) == 0 {
		return io.EOF
	}
	for i, value := range a.rows[0] {
		if text, isText := value.(string); isText {
			into[i], err = unescapeText(text)
		} else {
			into[i], err = driver.DefaultParameterConverter.ConvertValue(value)
		}
		if err != nil {
			return err
		}
	}
	a.rows = a.rows[1:]
	return nil
}

// escaped starts the hex of text that PostgreSQL would refuse.
const escaped = "\x01"

func escapeText(text string) string {
	if utf8.ValidString(text) && !strings.ContainsRune(text, 0) && !strings.HasPrefix(text, escaped) {
		return text
	}
	return escaped + hex.EncodeToString([]byte(text))
}

func unescapeText(text string) (string, error) {
	digits, isEscaped := strings.CutPrefix(text, escaped)
	if !isEscaped {
		return text, nil
	}
	raw, err := hex.DecodeString(digits)
	return string(raw), err
}
