package faults

import (
	"fmt"
	"slices"
	"testing"

	"ravi/runtime/api"
	"ravi/runtime/store"
)

// The conditions that a worker on a queue of items meets.

const items = `
base "items" {
  field "title" { type = "text" }
  field "status" {
    type    = "text"
    default = "new"
  }
  field "receipt" { type = "text" }
}
`

// onNewItems returns the job r.work, which wakes when a row changes.
func onNewItems(steps ...string) string {
	return block("trigger", "work", append([]string{"base = base.items", `where = row.status == "new"`}, steps...)...)
}

const withTitle = "env = { TITLE = row.title }"

func TestNoEligibleItemIsAnEmptyRunWithItsCoverage(t *testing.T) {
	t.Parallel()
	s := newSite(t, items+routine(block("cron", "work", `every = "1s"`, "base = base.items", `where = row.title != "seen"`, shell("note", "echo ran >> ~/done"))))
	s.addRow("title=seen")
	s.addRow("title=seen")
	s.Serve()
	var runs []api.Run
	awaitTrue(t, "a tick", func() bool {
		runs = slices.DeleteFunc(s.runs("work"), func(run api.Run) bool { return run.State == store.Missed })
		return len(runs) > 0
	})
	wantEqual(t, "state", runs[0].State, store.Empty)
	wantEqual(t, "rows read", runs[0].Count, 2)
	s.wantNote("done")
}

func TestNewItemIsWorkedAndItsResultKept(t *testing.T) {
	t.Parallel()
	s := newSite(t, items+routine(onNewItems(
		shell("send", `echo "receipt for $TITLE"`, withTitle),
		block("update", "keep", `set = { status = "sent", receipt = step.send.stdout }`))))
	s.Serve()
	s.addRow("status=draft")
	id := s.addRow("title=rain")
	wantEqual(t, "the run's row", s.awaitRuns("work", store.Succeeded)[0].Row, id)
	wantEqual(t, "receipt", s.field(id, "receipt"), "receipt for rain")
}

func TestFinishedRevisionIsNotWorkedAgain(t *testing.T) {
	t.Parallel()
	s := newSite(t, routine(trigger("work", `idempotency_key = "${data.order}:${data.revision}"`, shell("note", "echo ran >> ~/done"))))
	runner := s.Serve()
	s.emit("work", `{"order": 7, "revision": 1}`)
	s.awaitRuns("work", store.Succeeded)
	runner.Kill()
	s.Serve()
	s.emit("work", `{"order": 7, "revision": 1, "note": "again"}`)
	wantEqual(t, "duplicates", s.summary("work").Counters.Duplicate, 1)
	s.awaitRuns("work", store.Succeeded)
	s.wantNote("done", "ran")
}

func TestNewRevisionWaitsUntilEarlierEffectsAreKnown(t *testing.T) {
	t.Parallel()
	s := newSite(t, items+routine(onNewItems(shell("send", `echo $TITLE >> ~/done; [ $TITLE != first ] || kill -9 $$`, withTitle))))
	s.Serve()
	id := s.addRow("title=first")
	doubted := s.awaitRuns("work", store.Unknown)[0]
	s.editRow(id, "title=second")
	s.addRow("title=other")
	s.awaitRuns("work", store.Unknown, store.Queued, store.Succeeded)

	s.Run("runs", "resolve", doubted.ID, "--done", "--execute")
	s.awaitRuns("work", store.Succeeded, store.Succeeded, store.Succeeded)
	s.wantNote("done", "first", "other", "second")
}

func TestBusyItemIsPutOffAndItsRunKept(t *testing.T) {
	t.Parallel()
	s := newSite(t, items+routine(onNewItems("concurrency = 4",
		shell("send", `echo start $TITLE >> ~/done; [ $TITLE != first ] || `+untilOpen+`; echo end $TITLE >> ~/done`, withTitle))))
	s.Serve()
	id := s.addRow("title=first")
	s.awaitNote("done", "start first")
	s.editRow(id, "title=second")
	s.addRow("title=other")
	going := s.awaitRuns("work", store.Running, store.Queued, store.Succeeded)[0]

	s.writeNote("open", "")
	ended := s.awaitRuns("work", store.Succeeded, store.Succeeded, store.Succeeded)[0]
	wantEqual(t, "the first run", fmt.Sprint(ended.ID, ended.Attempt), fmt.Sprint(going.ID, 1))
	s.wantNote("done", "start first", "start other", "end other", "end first", "start second", "end second")
}

func TestRefusedAccessIsAFailureNotAnEmptyQueue(t *testing.T) {
	t.Parallel()
	source := newDestination(t, reply{status: 403, body: "[]"})
	s := newSite(t, items+routine(trigger("work", request("fetch", source.URL), block("insert", "add", "base = base.items", "rows = step.fetch.json"))))
	s.Serve()
	s.emit("work", "{}")
	wantText(t, s.awaitRuns("work", store.Failed)[0].Error, "step fetch", "403")
	s.awaitNote("alerts", "failed r.work")
	s.awaitProblem(api.JobFailing, true)
}

func TestTimeoutKeepsWhatIsConfirmedAndReconcilesTheRest(t *testing.T) {
	t.Parallel()
	s := newSite(t, routine(trigger("work",
		shell("first", "echo first >> ~/done; echo A"),
		shell("second", "echo second >> ~/done; sleep 600", `timeout = "3s"`),
		shell("third", "echo $SO_FAR >> ~/done", `env = { SO_FAR = "${step.first.stdout}${step.second.stdout}" }`))))
	s.Serve()
	s.emit("work", "{}")
	run := s.awaitRuns("work", store.Unknown)[0]
	wantText(t, run.Error, "step second", "timed out")
	s.awaitNote("alerts", "unknown r.work")
	wantEqual(t, "the exit code of a blind retry", s.Try("", "runs", "retry", run.ID, "--execute").Code, 1)
	wantEqual(t, "the exit code without --execute", s.Try("", "runs", "resolve", run.ID, "--done").Code, 3)

	s.Run("runs", "resolve", run.ID, "--done", "--output", "B", "--execute")
	s.awaitRuns("work", store.Succeeded)
	s.wantNote("done", "first", "second", "AB")
	s.awaitNote("alerts", "unknown r.work", "recovered r.work")
}
