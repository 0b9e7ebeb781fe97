package store_test

import (
	"errors"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"ravi/runtime/action"
	"ravi/runtime/bus"
	"ravi/runtime/store"
	"ravi/runtime/store/storetest"
	"ravi/schema/expr"
)

var noon = time.Date(2027, 3, 1, 12, 0, 0, 0, time.UTC)

func write(t *testing.T, s *store.Store, work func(*store.Tx)) {
	t.Helper()
	if err := s.Write(t.Context(), func(tx *store.Tx) error { work(tx); return nil }); err != nil {
		t.Fatal(err)
	}
}

func TestFailedStatementSpoilsTheWholeTransaction(t *testing.T) {
	s := storetest.New(t)
	err := s.Write(t.Context(), func(tx *store.Tx) error {
		tx.SetMark("before", noon, noon)
		row := &store.Row{ID: 1, CreatedAt: noon, UpdatedAt: noon, Values: expr.Object()}
		tx.AddRow(row)
		tx.AddRow(row)
		if tx.Row(1) != nil || !tx.Spoiled() {
			t.Error("a row was added twice, and the transaction goes on")
		}
		return errors.New("what the caller makes of finding nothing")
	})
	if _, isFailure := errors.AsType[*store.Failure](err); !isFailure {
		t.Fatalf("got %v, want the store's own failure", err)
	}
}

func TestAtomicallyUndoesOnlyItsOwnWrites(t *testing.T) {
	s := storetest.New(t)
	write(t, s, func(tx *store.Tx) {
		tx.SetMark("kept", noon, noon)
		refusal := errors.New("refused")
		if err := tx.Atomically(func() error { tx.SetMark("undone", noon, noon); return refusal }); !errors.Is(err, refusal) {
			t.Errorf("got %v", err)
		}
	})
	write(t, s, func(tx *store.Tx) {
		if kept, undone := tx.Mark("kept"), tx.Mark("undone"); !kept.Equal(noon) || !undone.IsZero() {
			t.Errorf("the marks are %v and %v", kept, undone)
		}
	})
}

func TestAnyBytesComeBackAsTheyWent(t *testing.T) {
	s := storetest.New(t)
	rapid.Check(t, func(rt *rapid.T) {
		data := append(rapid.SliceOf(rapid.Byte()).Draw(rt, "data"), "\x00\xff<&>"...)
		write(t, s, func(tx *store.Tx) {
			event := &store.Event{ID: tx.NewEventID(), StoredAt: noon, Subject: "a.b", Data: data}
			tx.AddEvent(event, true)
			run := &store.Run{
				ID: tx.NewRunID(), Job: 7, State: store.Failed, QueuedAt: noon, Identity: store.Compact(string(data)),
				Steps: []store.StepRecord{{Label: "s", Output: action.Output{Text: data}}},
			}
			tx.SaveRun(run)
			log := store.Log{Try: 1, Step: "s", Logs: action.Logs{Stdout: data, Stderr: data}}
			tx.SaveLog(run.ID, log)
			if diff := cmp.Diff(event, tx.Event(event.ID)) + cmp.Diff([]store.Log{log}, tx.Logs(run.ID, 0)) +
				cmp.Diff(run, tx.RunByIdentity(7, run.Identity), cmp.AllowUnexported(expr.Value{})); diff != "" {
				rt.Error(diff)
			}
		})
	})
}

func TestPositionKeepsItsStreamsCreationToTheNanosecond(t *testing.T) {
	position := bus.Position{Stream: "S", Created: noon.Add(123456789), Sequence: 1 << 60, StoredAt: noon}
	write(t, storetest.New(t), func(tx *store.Tx) {
		tx.SaveIntake(&store.Intake{Pattern: "a.>", Position: position})
		if diff := cmp.Diff(position, tx.Intake("a.>").Position); diff != "" {
			t.Error(diff)
		}
	})
}

func TestSpareEventsAreKeptWithinTheirBytes(t *testing.T) {
	write(t, storetest.New(t), func(tx *store.Tx) {
		for i := range 10 {
			tx.AddEvent(&store.Event{ID: tx.NewEventID(), StoredAt: noon, Data: make([]byte, 1000)}, i > 0)
		}
		tx.PruneSpareEvents(noon, 3500, 100)
		var left []store.EventID
		for _, e := range tx.Events(noon, 0, 100) {
			left = append(left, e.ID)
		}
		if diff := cmp.Diff([]store.EventID{1, 8, 9, 10}, left); diff != "" {
			t.Error(diff)
		}
	})
}
