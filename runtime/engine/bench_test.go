package engine_test

import (
	"fmt"
	"testing"

	"ravi/runtime/bus"
	"ravi/runtime/engine"
	"ravi/runtime/store"
	"ravi/schema"
)

// onDisk returns a rig whose commits are synced, as a runner's are.
func onDisk(b *testing.B, jobs ...schema.Job) *rig {
	s, err := store.Create(b.Context(), b.TempDir())
	if err != nil {
		b.Fatal(err)
	}
	b.Cleanup(func() { _ = s.Close() })
	r := &rig{t: b, store: s, env: engine.Env{Now: start, Workers: 64}}
	r.restart()
	m := manifest(jobs...)
	m.Bases[0].Fields[1].Unique = false
	r.apply(m)
	return r
}

func BenchmarkEventToInsertedRow(b *testing.B) {
	r := onDisk(b, onEvent("a", insert(ref("data.n"))))
	var batch []bus.Delivery
	for i := 0; b.Loop(); i++ {
		if batch = append(batch, r.stored(topic, "", fmt.Sprintf(`{"n":"order %d"}`, i))); len(batch) == 256 {
			r.deliver(batch...)
			batch, r.ended = nil, nil
		}
	}
}

func BenchmarkEventToEndedStep(b *testing.B) {
	r := onDisk(b, with(onEvent("a", shell("work")), func(j *schema.Job) { j.Concurrency = 8 }))
	var batch []bus.Delivery
	for b.Loop() {
		if batch = append(batch, r.stored(topic, "", `{}`)); len(batch) < 256 {
			continue
		}
		going := r.commit(false, func(t *engine.Turn) { t.Deliver(topic, batch) }).Start
		for batch = nil; len(going) > 0; {
			r.env.Busy = len(going)
			ending := going[:min(2, len(going))]
			going = append(going[len(ending):], r.commit(false, func(t *engine.Turn) {
				for _, start := range ending {
					t.StepEnded(start.Try, succeeded, false)
				}
			}).Start...)
		}
		r.env.Busy = 0
	}
}
