package store

import (
	"database/sql"
	"encoding/json"
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"ravi/schema"
)

// micros binds a time, and the zero time as NULL.
func micros(t time.Time) any {
	if t.IsZero() {
		return nil
	}
	return t.UnixMicro()
}

// orNull binds a zero value as NULL, which keeps it out of partial indexes.
func orNull[T comparable](value T) any {
	var zero T
	if value == zero {
		return nil
	}
	return value
}

func flag(set bool) int64 {
	if set {
		return 1
	}
	return 0
}

// timeColumn scans what micros bound.
type timeColumn struct{ into *time.Time }

func (c timeColumn) Scan(value any) error {
	*c.into = time.Time{}
	if micros, isSet := value.(int64); isSet {
		*c.into = time.UnixMicro(micros).UTC()
	}
	return nil
}

func scanTime(rows *sql.Rows) (t time.Time, err error) {
	err = rows.Scan(timeColumn{&t})
	return t, err
}

// textColumn scans NULL as "".
type textColumn struct{ into *string }

func (c textColumn) Scan(value any) error {
	var text sql.NullString
	err := text.Scan(value)
	*c.into = text.String
	return err
}

// jsonColumn scans what encode bound.
type jsonColumn struct{ into any }

func (c jsonColumn) Scan(value any) error {
	encoded, isBytes := value.([]byte)
	if !isBytes {
		return fmt.Errorf("a JSON column holds %T", value)
	}
	return json.Unmarshal(encoded, c.into)
}

func scanJSON[T any](rows *sql.Rows) (*T, error) {
	value := new(T)
	return value, rows.Scan(jsonColumn{value})
}

func (tx *Tx) encode(value any) []byte {
	encoded, err := schema.Marshal(value)
	tx.Spoil(err)
	return encoded
}

// Compact returns text in a form that any database can index: itself where it
// is short and plain, which keeps neighbours together, and its hash otherwise.
func Compact(text string) string {
	const longest = 120
	if len(text) <= longest && utf8.ValidString(text) && !strings.ContainsAny(text, "\x00#") {
		return text
	}
	return "#" + schema.Digest([]byte(text))
}
