package faults

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"ravi/runtime/api"
	"ravi/runtime/bus/bustest"
	"ravi/runtime/store"
)

func outageLoad(t *testing.T, outside *bustest.Server) *load {
	t.Helper()
	return newLoad(t, sized(60, 2000), outside)
}

// endure begins an outage while steps are going and events are coming. One
// runner must say so, outlive it, and finish all the work with none in doubt.
func (l *load) endure(problem api.ProblemKind, begin func() (end func())) {
	l.t.Helper()
	l.Run("apply")
	runner := l.Serve(l.flags()...)
	l.send(len(l.unsent) / 2)
	awaitTrue(l.t, "the first effects", func() bool { return len(l.note("ledger")) > len(l.ids)/4 })

	end := begin()
	l.send(len(l.unsent))
	l.awaitProblem(problem, true)
	wantEqual(l.t, "the exit code of status", l.Try("", "status").Code, 1)
	end()

	wantEqual(l.t, "unknown runs", len(l.finish()), 0)
	l.awaitProblem(problem, false)
	wantEqual(l.t, "the runner's exit code", runner.Stop(), 0)
}

func TestNATSRestartsLoseNothing(t *testing.T) {
	t.Parallel()
	server := bustest.Start(t)
	l := outageLoad(t, server)
	l.endure(api.IntakeDown, func() func() {
		server.Stop()
		return func() {
			for range sized(2, 20) {
				server.Restart()
				l.letEffectsReach(len(l.note("ledger")) + 1 + l.random.IntN(len(l.ids)/4))
			}
		}
	})
}

func TestLockedStoreLosesNothing(t *testing.T) {
	t.Parallel()
	l := outageLoad(t, nil)
	l.endure(api.StoreFailing, func() func() {
		other := l.openStore()
		locked, release, ended := make(chan struct{}), make(chan struct{}), make(chan error, 1)
		go func() {
			ended <- other.Write(t.Context(), func(*store.Tx) error {
				close(locked)
				select {
				case <-release:
				case <-t.Context().Done():
				}
				return nil
			})
		}()
		<-locked
		return func() {
			close(release)
			must(t, <-ended)
		}
	})
}

func TestFullDiskLosesNothing(t *testing.T) {
	t.Parallel()
	onEachBus(t, func(t *testing.T, outside *bustest.Server) {
		l := outageLoad(t, outside)
		l.mountSmallDisk()
		l.endure(api.StoreFailing, func() func() {
			l.fillDisk()
			return l.freeDisk
		})
	})
}

func TestFullDiskAcknowledgesAndStartsNothing(t *testing.T) {
	t.Parallel()
	s := draftSite(t, routine(trigger("work", shell("note", `echo $N >> ~/done`, "env = { N = data.n }"))))
	s.mountSmallDisk()
	s.Run("apply")
	runner := s.Serve()
	s.fillDisk()

	refusal := s.JSON("emit", "test.work", "--data", `{"n": 1}`).Get("error")
	wantEqual(t, "the refusal is retryable", refusal.Get("retryable").Raw(), "true")
	wantText(t, refusal.Get("message").String(), "full")
	// Nothing is waiting now, and the disk is no less full for that.
	for range 20 {
		if !s.hasProblem(api.StoreFailing) {
			t.Fatal("status calls the store well while the disk is full")
		}
	}
	wantEqual(t, "times that the log calls the store well", strings.Count(strings.ReplaceAll(runner.Log(), "until the store", ""), "the store works again"), 0)

	s.freeDisk()
	s.awaitProblem(api.StoreFailing, false)
	s.emit("work", `{"n": 2}`)
	s.awaitRuns("work", store.Succeeded)
	s.wantNote("done", "2")
}

// The store's log may have room to commit a try when the step's input files have none.
func TestStepWaitsForRoomForItsFiles(t *testing.T) {
	t.Parallel()
	s := newSite(t, routine(trigger("work", shell("note", `echo ran >> ~/done`))))
	runner := s.Serve()
	inputs := filepath.Join(s.State, "steps", "inputs")
	mountTmpfs(t, inputs, "1m")
	fill(t, inputs)

	s.emit("work", "{}")
	runner.AwaitLog("waits for room")
	must(t, os.Remove(filepath.Join(inputs, filler)))
	s.awaitRuns("work", store.Succeeded)
	s.wantNote("done", "ran")
}

const filler = "filler"

func (s *site) mountSmallDisk() {
	s.t.Helper()
	must(s.t, os.Mkdir(s.State, 0o700))
	mountTmpfs(s.t, s.State, "96m")
}

func mountTmpfs(t *testing.T, dir, size string) {
	t.Helper()
	output, err := exec.Command("mount", "-t", "tmpfs", "-o", "mode=700,size="+size, "tmpfs", dir).CombinedOutput()
	if err != nil && os.Getenv("CI") != "" {
		t.Fatalf("cannot mount a small disk: %v: %s", err, output)
	} else if err != nil {
		t.Skipf("cannot mount a small disk: %v: %s", err, output)
	}
	t.Cleanup(func() { must(t, exec.Command("umount", "-l", dir).Run()) })
}

// fillDisk also uses up the room that the store's own files have to spare.
func (s *site) fillDisk() {
	s.t.Helper()
	fill(s.t, s.State)
	for size := 512 << 10; size >= 8; {
		if s.Try(padded(`"`, `"`, size), "emit", "test.ballast", "-").Code != 0 {
			size /= 16
		}
	}
}

func (s *site) freeDisk() { must(s.t, os.Remove(filepath.Join(s.State, filler))) }

func fill(t *testing.T, dir string) {
	t.Helper()
	file, err := os.Create(filepath.Join(dir, filler))
	must(t, err)
	defer file.Close()
	for chunk := make([]byte, 1<<20); err == nil; {
		_, err = file.Write(chunk)
	}
	if !errors.Is(err, syscall.ENOSPC) {
		t.Fatal(err)
	}
}
