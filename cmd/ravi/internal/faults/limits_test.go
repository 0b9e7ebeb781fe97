package faults

import (
	"fmt"
	"strings"
	"testing"

	"ravi/cmd/ravi/internal/ravitest"
	"ravi/runtime/store"
)

// wantLimit tries a command at a limit, where it must work, and one past it, where it must name the limit.
func wantLimit(t *testing.T, limit int, name string, try func(size int) ravitest.Result) {
	t.Helper()
	if at := try(limit); at.Code != 0 {
		t.Errorf("at %s: exit %d: %.1000s%.1000s", name, at.Code, at.Stderr, at.Stdout)
	}
	past := try(limit + 1)
	wantEqual(t, "the exit code past "+name, past.Code, 1)
	wantText(t, past.Stderr+past.Stdout, name)
}

// padded returns text of exactly a size, between two ends.
func padded(start, end string, size int) string {
	return start + strings.Repeat("x", size-len(start)-len(end)) + end
}

func TestLimitOfAFile(t *testing.T) {
	t.Parallel()
	s := draftSite(t, "")
	wantLimit(t, 4<<20, "4 MiB", func(size int) ravitest.Result {
		s.Write("main.hcl", padded("# ", "\n", size))
		return s.Try("", "validate")
	})
}

func TestLimitOfJobs(t *testing.T) {
	t.Parallel()
	s := draftSite(t, "")
	job := block("cron", "c", `every = "1h"`, block("shell", "s", `argv = ["true"]`))
	wantLimit(t, 100_000, "100,000", func(count int) ravitest.Result {
		names := make([]string, count)
		for i := range names {
			names[i] = fmt.Sprint("n", i)
		}
		s.Write("names.txt", strings.Join(names, ","))
		s.Write("main.hcl", routine(`for_each = toset(split(",", file("names.txt")))`, job))
		return s.Try("", "validate")
	})
}

func TestLimitOfNesting(t *testing.T) {
	t.Parallel()
	s := newSite(t, "")
	nested := func(depth int) string { return strings.Repeat("[", depth) + "1" + strings.Repeat("]", depth) }
	wantLimit(t, 100, "100", func(depth int) ravitest.Result { return s.Try("", "emit", "test.work", "--data", nested(depth)) })
	wantLimit(t, 100, "100", func(depth int) ravitest.Result {
		s.Write("main.hcl", "locals {\n deep = "+nested(depth)+"\n}\n")
		return s.Try("", "validate")
	})
}

func TestLimitOfShippedFiles(t *testing.T) {
	t.Parallel()
	s := draftSite(t, routine(`files = ["*.dat"]`, trigger("work", shell("count", `echo $(cat "$RAVI_FILES"/*.dat | wc -c) > ~/size`))))
	s.Serve()
	s.Write("a.dat", strings.Repeat("a", 16<<20))
	wantLimit(t, 32<<20, "32 MiB", func(size int) ravitest.Result {
		s.Write("b.dat", strings.Repeat("b", size-16<<20))
		return s.Try("", "apply")
	})
	s.emit("work", "{}")
	s.awaitNote("size", fmt.Sprint(32<<20))
}

func TestLimitOfAnEvent(t *testing.T) {
	t.Parallel()
	s := newSite(t, routine(trigger("work", shell("nothing", "true"))))
	s.Serve()
	wantLimit(t, 1<<20, "1 MiB", func(size int) ravitest.Result {
		return s.Try(padded(`{"a":"`, `"}`, size), "emit", "test.work", "-")
	})
	s.awaitRuns("work", store.Succeeded)
	awaitTrue(t, "the outbox to empty", func() bool { return s.status().Outbox == 0 })
}

func TestLimitOfARow(t *testing.T) {
	t.Parallel()
	s := newSite(t, block("base", "items", `field "title" { type = "text" }`))
	wantLimit(t, 256<<10, "256 KiB", func(size int) ravitest.Result {
		s.Write("row.json", padded(`{"title":"`, `"}`, size))
		return s.Try("", "bases", "rows", "add", "items", "--values", "@row.json")
	})
	s.AwaitTotal(1, "bases", "rows", "query", "items")
}

// printing is a step that prints data.size bytes.
func printing() string {
	return shell("print", `dd if=/dev/zero bs=$SIZE count=1 2>/dev/null | tr '\0' x`, "env = { SIZE = data.size }")
}

func TestLimitOfAResultThatALaterStepReads(t *testing.T) {
	t.Parallel()
	s := newSite(t, routine(
		trigger("read", printing(), shell("count", "echo $(wc -c) >> ~/sizes", "stdin = step.print.stdout")),
		trigger("unread", printing(), shell("nothing", "true"))))
	s.Serve()
	at, past := fmt.Sprintf(`{"size": %d}`, 16<<20), fmt.Sprintf(`{"size": %d}`, 16<<20+1)
	s.emit("read", at, past)
	s.emit("unread", past)
	wantText(t, s.awaitRuns("read", store.Succeeded, store.Failed)[1].Error, "16 MiB")
	s.wantNote("sizes", fmt.Sprint(16<<20))
	s.awaitRuns("unread", store.Succeeded)
}

func TestLimitOfALog(t *testing.T) {
	t.Parallel()
	const kept = 2 * 64 << 10
	s := newSite(t, routine(trigger("work", printing())))
	s.Serve()
	s.emit("work", fmt.Sprintf(`{"size": %d}`, kept), fmt.Sprintf(`{"size": %d}`, kept+1))
	runs := s.awaitRuns("work", store.Succeeded, store.Succeeded)
	end := strings.Repeat("x", kept/2)
	wantEqual(t, "a log at the limit is whole", string(s.storedLog(runs[0]).Stdout) == end+end, true)
	cut := string(s.storedLog(runs[1]).Stdout)
	wantText(t, strings.TrimSuffix(strings.TrimPrefix(cut, end+"\n"), "\n"+end), "1 byte")
}
