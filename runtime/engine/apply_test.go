package engine_test

import (
	"errors"
	"slices"
	"testing"

	"ravi/runtime/engine"
	"ravi/runtime/store"
	"ravi/schema"
)

func TestRunningRunEndsOnItsOwnRevisionAndAQueuedOneStartsOnTheCurrent(t *testing.T) {
	r := newRig(t, onEvent("a", shell("first"), shell("old")))
	r.send("x", "y")
	r.apply(manifest(onEvent("a", shell("first"), shell("new"))))
	r.always(succeeded)
	r.wantCalls("first, old, first, new")
}

func TestRetryWaitsForAPersonWhereAFinishedStepIsGone(t *testing.T) {
	r := newRig(t, keyed(onEvent("a", shell("charge"), shell("ship")), "data.n"))
	r.send("x")
	r.finish("charge", succeeded)
	r.finish("ship", failed)
	r.apply(manifest(keyed(onEvent("a", shell("bill"), shell("ship")), "data.n")))
	r.send("x")
	r.wantCalls("charge, ship")
	r.wantError(errors.New(r.runs("a")[0].Error), `step "charge" was done, but the job no longer has it`)
	r.check(r.onRun(1, (*engine.Turn).Retry))
	r.wantCalls("bill")
}

func TestRemovingAJobCancelsItsQueueAndKeepsItsKeys(t *testing.T) {
	a := keyed(onEvent("a", shell("work", ref("data.n"))), "data.n")
	r := newRig(t, a)
	r.send("unknown", "going", "queued")
	r.finish("work", unknown)
	r.apply(manifest())
	r.finish("work going", succeeded)
	r.wantRuns("a", "unknown succeeded cancelled")
	want(t, "cancelled", r.counters("a").Cancelled, 1)

	r.calls = nil
	r.apply(manifest(a))
	r.send("unknown", "going", "queued")
	r.wantCalls("work queued")
}

func TestRemovingAJobDoesNotHoldItsWholeQueue(t *testing.T) {
	const queued = 1500
	r := newRig(t, onEvent("a", shell("work")))
	r.send(slices.Repeat([]string{"x"}, 1+queued)...)
	r.apply(manifest())
	want(t, "cancelled", r.counters("a").Cancelled, queued)
	want(t, "runs in hand", len(r.ended), 1024)
}

func TestMovedJobBaseAndFieldKeepWhatTheyHad(t *testing.T) {
	r := newRig(t, keyed(onEvent("a", shell("work")), "data.n"))
	r.always(succeeded)
	r.send("x")
	r.add("kept")
	m := manifest(keyed(onEvent("b", shell("work")), "data.n"))
	m.Bases[0].Name, m.Bases[0].Fields[1].Name = "things", "label"
	m.Moves = []schema.Move{{From: "base.items", To: "base.things"}, {From: "base.things.name", To: "base.things.label"}, {From: "r.a", To: "r.b"}}
	r.apply(m)
	r.send("x")
	r.wantRuns("b", "succeeded")
	want(t, "the moved field", r.field("r_1", "label"), "kept")
	r.look(func(tx *store.Tx, w *engine.World) {
		want(t, "its history", tx.History(1)[0].Set.Get("label").String(), "kept")
		want(t, "its index", len(tx.RowsWith(store.IndexKey{Base: w.Tables[0].ID, Field: "label", Value: `"kept"`}, 0, 9)), 1)
	})
}

func TestRemovedFieldKeepsItsDataAndComesBack(t *testing.T) {
	r := newRig(t)
	r.add("x")
	without := manifest()
	without.Bases[0].Fields = without.Bases[0].Fields[2:]
	r.apply(without)
	r.edit("r_1", `{"note":"edited meanwhile"}`)
	r.apply(manifest())
	want(t, "the name", r.field("r_1", "name"), "x")
	r.wantError(r.try(func(t *engine.Turn) error { return addRow(t, person, `{"name":"x"}`) }), "must be unique, and row r_1 has it")
}

func TestRefusedApplyChangesNothing(t *testing.T) {
	r := newRig(t, onEvent("a", shell("work")))
	r.add("x", "y")
	misfit := manifest()
	misfit.Bases[0].Fields[4].Unique = true
	r.wantError(r.try(func(t *engine.Turn) error { return applyTo(t, misfit) }), "base.items.status does not fit 1 stored row")
	r.wantError(r.try(func(t *engine.Turn) error {
		_, err := t.Apply(engine.Application{Bundle: schema.Bundle{Manifest: manifest()}})
		return err
	}), "now at revision 1")
	r.send("x")
	r.wantCalls("work")
}
