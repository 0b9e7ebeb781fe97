package store

import (
	"fmt"
	"strconv"
	"strings"
)

// JobID is a job's identity for life: a move keeps it. It prints as eight hex digits.
type JobID int64

// RunID numbers runs in the order that they were queued.
type RunID int64

// RowID numbers the rows of all bases.
type RowID int64

// EventID numbers events in the order that they were taken.
type EventID int64

// BaseID is a base's identity for life.
type BaseID int64

func (id JobID) String() string { return fmt.Sprintf("%08x", int64(id)) }
func (id RunID) String() string { return printID("run_", int64(id)) }
func (id RowID) String() string { return printID("r_", int64(id)) }

// ParseRunID reads a run's id, with or without its prefix. No run has the id 0,
// which it returns for anything else.
func ParseRunID(text string) RunID { return RunID(parseID("run_", text)) }

// ParseRowID is ParseRunID for a row.
func ParseRowID(text string) RowID { return RowID(parseID("r_", text)) }

func printID(prefix string, id int64) string {
	if id == 0 {
		return ""
	}
	return prefix + strconv.FormatInt(id, 10)
}

func parseID(prefix, text string) int64 {
	id, err := strconv.ParseInt(strings.TrimPrefix(text, prefix), 10, 64)
	if err != nil {
		return 0
	}
	return id
}
