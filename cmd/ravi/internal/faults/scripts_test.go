package faults

import (
	"slices"
	"strings"
	"testing"

	"ravi/runtime/store"
)

func TestScriptsOwnWriteWakesOthersAndConflictsWithNothing(t *testing.T) {
	t.Parallel()
	s := newSite(t, items+routine(
		onNewItems(
			shell("write", "ravi bases rows update items $ROW --set receipt=script --last-write-wins", "env = { ROW = row.id }"),
			block("update", "keep", `set = { receipt = "step" }`)),
		block("trigger", "watch", "base = base.items", `filter = data.eventType == "bases.row.updated"`, shell("nothing", "true"))))
	s.Serve()
	id := s.addRow("title=rain")
	awaitTrue(t, "the last write", func() bool { return s.field(id, "receipt") == "step" })
	writer := s.awaitRuns("work", store.Succeeded)[0]
	wantEqual(t, "the cause of the other job's run", s.runs("watch")[0].Parent, writer.ID)
}

func TestChainThroughScriptsStopsAtDepth16(t *testing.T) {
	t.Parallel()
	s := newSite(t, routine(trigger("loop", shell("again", "ravi emit test.loop --data '{}'"))))
	s.Serve()
	s.emit("loop", "{}")
	runs := s.awaitRuns("loop", append(slices.Repeat([]store.RunState{store.Succeeded}, 16), store.Failed)...)
	wantText(t, runs[16].Error, "16", "r.loop → r.loop")
	s.awaitNote("alerts", "failed r.loop")
}

func TestScriptsWriteWithinTheirReachAndCannotApplyOrApprove(t *testing.T) {
	t.Parallel()
	s := newSite(t, `
base "items" {
  field "title" { type = "text" }
  field "review" {
    type      = "approval"
    approvers = ["tester"]
  }
}

base "payroll" {
  field "title" { type = "text" }
}
`+routine(`reach = { bases = ["items"] }`, trigger("work", shell("try", `
try() { name=$1; shift; ravi "$@" > ~/$name 2>&1; echo $name $? >> ~/codes; }
try ask bases rows update items $ROW --set review=pending --last-write-wins
try approve bases rows update items $ROW --set review=approved --last-write-wins
try outside bases rows add $OTHER --set title=x
try apply apply ~/project --execute`, `env = { ROW = data.row, OTHER = "payroll" }`))))
	s.Serve()
	id := s.addRow("title=rain")
	s.Write("more.hcl", block("base", "more", `field "title" { type = "text" }`))
	s.emit("work", `{"row": "`+id+`"}`)
	s.awaitRuns("work", store.Succeeded)

	s.wantNote("codes", "ask 0", "approve 1", "outside 1", "apply 1")
	for name, reason := range map[string]string{"approve": "pending", "outside": "reach", "apply": "a step's credential"} {
		wantText(t, strings.Join(s.note(name), "\n"), reason)
	}
	wantEqual(t, "the approval", s.field(id, "review"), "pending")
	s.editRow(id, "review=approved")
}
