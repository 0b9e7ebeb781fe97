package faults

import (
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"

	"ravi/cmd/ravi/internal/ravitest"
	"ravi/runtime/bus/bustest"
	"ravi/runtime/store"
)

// mostMemory is far above what a runner needs, and far below what it would take to hold a flood.
const mostMemory = 400 << 20

// besideGoodJobs adds a trigger and a cron that a bad neighbour must not hold up.
func besideGoodJobs(t *testing.T, neighbour string) *site {
	t.Helper()
	return newSite(t, routine(neighbour,
		trigger("good", shell("note", "echo ran >> ~/good")),
		block("cron", "clock", `every = "1s"`, `catch_up = "all"`, shell("note", "echo ran >> ~/ticks"))))
}

// awaitGoodJobs waits for one more run of each. Callers show that the neighbour's trouble outlasts it.
func (s *site) awaitGoodJobs() {
	s.t.Helper()
	events, ticks := len(s.note("good")), len(s.note("ticks"))
	s.emit("good", "{}")
	awaitTrue(s.t, "the good jobs", func() bool { return len(s.note("good")) > events && len(s.note("ticks")) > ticks })
}

func (s *site) diskUse() (total int64) {
	s.eachStateFile(func(_ string, size int64) { total += size })
	return total
}

func (s *site) wantBounded(runner *ravitest.Runner, mostDisk int64) {
	s.t.Helper()
	if used := s.diskUse(); used > mostDisk {
		s.t.Errorf("the state takes %d MiB", used>>20)
	}
	if runtime.GOOS != "linux" {
		return
	}
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", runner.Process.Pid))
	must(s.t, err)
	_, rest, _ := strings.Cut(string(status), "VmHWM:")
	var peakKiB int
	_, err = fmt.Sscan(rest, &peakKiB)
	must(s.t, err)
	s.t.Logf("peak memory %d MiB, state %d MiB", peakKiB>>10, s.diskUse()>>20)
	if peakKiB<<10 > mostMemory {
		s.t.Error("the runner took too much memory")
	}
}

func TestJobThatFailsForEverHoldsUpNoOther(t *testing.T) {
	t.Parallel()
	s := besideGoodJobs(t, trigger("bad", "concurrency = 100", shell("fail", "echo ran >> ~/bad; exit 1", "retries = 1", `backoff = "10ms"`)))
	runner := s.Serve("--workers", "8", "--retain", "1s")
	s.emit("bad", slices.Repeat([]string{"{}"}, 20_000)...)
	awaitTrue(t, "many failures", func() bool { return len(s.note("bad")) > sized(200, 5000) })
	s.awaitGoodJobs()
	bad := s.summary("bad")
	wantEqual(t, "it is still failing", bad.Queued > 0 && bad.LastOutcome == store.Failed, true)
	s.awaitNote("alerts", "failed r.bad")
	s.wantBounded(runner, 128<<20)
}

func TestGigabyteOfOutputHoldsUpNoOtherJob(t *testing.T) {
	t.Parallel()
	// It goes on printing until the good jobs have run.
	s := besideGoodJobs(t, trigger("loud",
		shell("print", `echo $$ >> ~/pids; dd if=/dev/zero bs=1048576 count=1024; until [ -e ~/open ]; do dd if=/dev/zero bs=1048576 count=16; done`),
		shell("read", "true", "stdin = step.print.stdout")))
	runner := s.Serve()
	s.emit("loud", "{}")
	s.awaitPID()
	s.awaitGoodJobs()
	s.writeNote("open", "")
	wantText(t, s.awaitRuns("loud", store.Failed)[0].Error, "16 MiB")
	s.wantBounded(runner, 64<<20)
}

func TestChildThatIgnoresTermHoldsUpNoOtherJob(t *testing.T) {
	t.Parallel()
	s := besideGoodJobs(t, trigger("deaf", shell("leave", `sh ~/child & until [ -s ~/pids ]; do sleep 0.05; done; `+untilOpen)))
	s.writeNote("child", stubborn)
	s.Serve("--workers", "2")
	s.emit("deaf", "{}")
	child := s.awaitPID()
	s.awaitGoodJobs()

	s.writeNote("open", "")
	awaitTrue(t, "the child to be told to end", func() bool { return len(s.note("signals")) > 0 })
	s.awaitGoodJobs()
	s.awaitRuns("deaf", store.Succeeded)
	awaitTrue(t, "the child to be gone", func() bool { return !isAlive(child) })
}

func TestFloodOnOneTopicHoldsUpNoOtherJob(t *testing.T) {
	t.Parallel()
	const eventSize = 2 << 10
	events, server := sized(10_000, 250_000), bustest.Start(t)
	s := besideGoodJobs(t, trigger("flooded", "concurrency = 1000", shell("wait", "exec sleep 600")))
	runner := s.Serve("--nats", server.URL, "--workers", "8", "--grace", "1ms")
	client, payload := server.JetStream(), fmt.Appendf(nil, `{"pad": %q}`, strings.Repeat("x", eventSize))
	for sent := 1; sent <= events; sent++ {
		_, err := client.PublishAsync("test.flooded", payload)
		must(t, err)
		if sent%1000 == 0 {
			<-client.PublishAsyncComplete()
		}
	}
	s.awaitGoodJobs()
	s.AwaitTotal(events, "runs", "list", "--job", "r.flooded")
	s.awaitGoodJobs()
	wantEqual(t, "the flood's steps at once, with one worker in reserve", s.summary("flooded").Running <= 7, true)
	s.wantBounded(runner, int64(128<<20+3*events*eventSize))
}
