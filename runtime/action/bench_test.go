package action

import (
	"os/exec"
	"sync"
	"testing"
	"time"
)

// BenchmarkShell runs `sh -c true`, 8 at once, as a step and bare in turns, so
// that a noisy machine slows both alike.
func BenchmarkShell(b *testing.B) {
	const atOnce, each = 8, 25
	timed := func(run func()) time.Duration {
		start := time.Now()
		var workers sync.WaitGroup
		for range atOnce {
			workers.Go(func() {
				for range each {
					run()
				}
			})
		}
		workers.Wait()
		return time.Since(start)
	}
	for name, req := range map[string]Request{"cron": sh("true"), "trigger": triggered(sh("true"), `{"id":1}`)} {
		b.Run(name, func(b *testing.B) {
			r := newRunner(b, "RAVI_SECRET_A=some-secret")
			var bare, step time.Duration
			for b.Loop() {
				bare += timed(func() { equal(b, exec.Command(shellPath, "-c", "true").Run(), nil) })
				step += timed(func() { equal(b, r.Run(b.Context(), req).Outcome, Succeeded) })
			}
			runs := float64(b.N * atOnce * each)
			b.ReportMetric(runs/bare.Seconds(), "bare/s")
			b.ReportMetric(runs/step.Seconds(), "steps/s")
			b.ReportMetric(100*bare.Seconds()/step.Seconds(), "%-of-bare")
		})
	}
}
