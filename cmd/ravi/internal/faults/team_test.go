package faults

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"ravi/cmd/ravi/internal/ravitest"
	"ravi/runtime/api"
	"ravi/runtime/bus/bustest"
	"ravi/runtime/store"
	"ravi/runtime/store/storetest"
)

// testLease is short enough to wait out, and long enough for a loaded machine to keep.
const testLease = 3 * time.Second

// team is the runners of a site whose state is in PostgreSQL.
type team struct {
	*site
	flags   []string
	runners []*ravitest.Runner
}

// newTeam moves a site that has no state yet to a database. It starts no runner.
func newTeam(s *site, database, nats string, flags ...string) *team {
	s.State, s.Env = database, append(s.Env, "RAVI_STATE="+database)
	return &team{site: s, flags: append([]string{"--nats", nats, "--listen", "off"}, flags...)}
}

func appliedTeam(t *testing.T, routines string, flags ...string) *team {
	t.Helper()
	m := newTeam(draftSite(t, routines), storetest.PostgresURL(t), bustest.Start(t).URL, flags...)
	m.Run("apply")
	return m
}

// flagsOf gives each place in the team a directory of its own.
func (m *team) flagsOf(place int) []string {
	return append([]string{"--local-dir", m.notePath(fmt.Sprint("runner", place))}, m.flags...)
}

func (m *team) add() *ravitest.Runner {
	m.t.Helper()
	r := m.Serve(m.flagsOf(len(m.runners))...)
	m.runners = append(m.runners, r)
	m.t.Cleanup(func() { thaw(r) })
	return r
}

func freeze(r *ravitest.Runner) { _ = r.Process.Signal(syscall.SIGSTOP) } // it may be gone
func thaw(r *ravitest.Runner)   { _ = r.Process.Signal(syscall.SIGCONT) }

// leader returns the pid of the runner that takes the events, or 0.
func (m *team) leader() int {
	runners := m.status().Runners
	if i := slices.IndexFunc(runners, func(r api.RunnerInfo) bool { return r.Leads }); i >= 0 {
		return runners[i].PID
	}
	return 0
}

func (m *team) awaitLeader(r *ravitest.Runner) {
	m.t.Helper()
	ravitest.Await(m.t, "the leader", strconv.Itoa(r.Process.Pid), func() string { return strconv.Itoa(m.leader()) })
}

// awaitSteps returns the processes of so many steps that have noted their pid.
func (m *team) awaitSteps(count int) (pids []int) {
	m.t.Helper()
	awaitTrue(m.t, "the steps to start", func() bool { return len(m.note("pids")) >= count })
	for _, line := range m.note("pids") {
		pid, err := strconv.Atoi(line)
		must(m.t, err)
		pids = append(pids, pid)
	}
	return pids
}

func hasEnded(pid int) bool { return syscall.Kill(pid, 0) != nil }

func lingeringRoutine() string {
	return routine(trigger("slow", "concurrency = 10", shell("wait", "echo $$ >> ~/pids; pwd >> ~/dirs; "+untilOpen)))
}

func TestIdleRunnerTakesWhatFullOnesLeave(t *testing.T) {
	t.Parallel()
	m := appliedTeam(t, lingeringRoutine(), "--workers", "1", "--grace", "1s")
	m.add()
	m.add()
	m.add()
	m.emit("slow", "1", "2", "3", "4")
	pids := m.awaitSteps(3)
	runs := m.awaitRuns("slow", store.Running, store.Running, store.Running, store.Queued)
	wantEqual(t, "working directories", len(slices.Compact(slices.Sorted(slices.Values(m.note("dirs"))))), 3)
	wantEqual(t, "runners in status", len(m.status().Runners), 3)

	// No runner hears of this but through the store.
	m.Run("runs", "cancel", runs[1].ID, "--execute")
	m.awaitRuns("slow", store.Running, store.Cancelled, store.Running, store.Running)
	wantEqual(t, "steps that go on", len(slices.DeleteFunc(pids, hasEnded)), 2)
}

func TestStoppingRunnerHandsOverWithoutWaitingOutItsLease(t *testing.T) {
	t.Parallel()
	m := appliedTeam(t, lingeringRoutine(), "--lease", "1h", "--grace", "1h")
	first := m.add()
	m.emit("slow", "1")
	m.awaitSteps(1)
	second := m.add()
	m.awaitLeader(first)
	must(t, first.Process.Signal(syscall.SIGTERM))
	m.awaitLeader(second)

	m.writeNote("open", "")
	m.awaitRuns("slow", store.Succeeded)
	awaitTrue(t, "the first runner to exit", first.HasExited)
	wantEqual(t, "runners in status", len(m.status().Runners), 1)
	wantEqual(t, "the exit code", second.Stop(), 0)
	wantEqual(t, "no runner is up", m.hasProblem(api.NoRunner), true)
}

func TestFrozenRunnersStepIsEndedAndNeverRepeated(t *testing.T) {
	t.Parallel()
	// Only KILL ends this step, so a takeover that waited for the lease alone would find it going.
	m := appliedTeam(t, routine(trigger("slow", shell("wait", "trap '' TERM; echo $$ >> ~/pids; "+untilOpen))), "--lease", testLease.String())
	first := m.add()
	m.emit("slow", "1")
	step := m.awaitSteps(1)[0]
	second := m.add()
	freeze(first)
	m.awaitRuns("slow", store.Unknown)
	wantEqual(t, "the step has ended", hasEnded(step), true)
	m.awaitLeader(second)

	thaw(first)
	first.AwaitLog("going on under a new lease")
	second.Stop()
	m.awaitLeader(first)
	m.writeNote("open", "")
	m.emit("slow", "2")
	m.awaitRuns("slow", store.Unknown, store.Succeeded)
	wantEqual(t, "starts", len(m.note("pids")), 2)
}

func TestRunnerOnPostgresKeepsThePasswordToItself(t *testing.T) {
	t.Parallel()
	m := appliedTeam(t, routine(trigger("env", shell("env", "env; env > ~/env; ravi emit test.other --data 1"))), "--pass-env", "RAVI_*,PG*")
	_, rest, _ := strings.Cut(strings.TrimPrefix(m.State, "postgres://"), ":")
	password, _, _ := strings.Cut(rest, "@")
	m.Env = append(m.Env, "PGPASSWORD="+password)
	r := m.add()
	m.emit("env", "1")
	m.awaitRuns("env", store.Succeeded)
	refused := m.Try("", "status", "--state", strings.Replace(m.State, password, password+"x", 1))
	wantText(t, refused.Stderr, "password authentication failed")
	for what, text := range map[string]string{
		"the log": r.Log(), "the environment": fmt.Sprint(m.note("env")), "status": m.JSON("status").Raw(), "a refusal": refused.Stderr,
	} {
		wantEqual(t, what+" has the password", strings.Contains(text, password), false)
	}
	wantText(t, m.Try("", append([]string{"serve"}, m.flagsOf(0)...)...).Stderr, "another runner", "--local-dir")
}

func TestOnlyAWriteCreatesAPostgresStore(t *testing.T) {
	t.Parallel()
	m := newTeam(draftSite(t, lingeringRoutine()), storetest.PostgresURL(t), "")
	m.Run("validate")
	m.Run("plan")
	wantEqual(t, "no runner is up", m.hasProblem(api.NoRunner), true)
	wantText(t, m.Try("", "serve").Stderr, "needs --nats")
	wantEqual(t, "tables", storetest.Exec(t, m.State, "SELECT FROM pg_tables WHERE schemaname = current_schema()"), 0)
	m.Run("apply")
	m.Run("plan", "--check")
	wantText(t, m.Try("", "backup", "copy.db").Stderr, "pg_dump")
}

func TestMigratedStoreGoesOnWhereItWas(t *testing.T) {
	t.Parallel()
	database, nats := storetest.PostgresURL(t), bustest.Start(t).URL
	s := newSite(t, routine(trigger("once", "idempotency_key = data.n", shell("note", "echo done >> ~/effects"))))
	r := s.Serve("--nats", nats)
	s.emit("once", `{"n":1}`)
	s.awaitRuns("once", store.Succeeded)
	wantText(t, s.Try("", "migrate", "--to", database).Stderr, "another runner is already serving")
	r.Stop()
	s.emit("once", `{"n":2}`)
	wantText(t, s.Run("migrate", "--to", database), "Copied")
	wantText(t, s.Try("", "migrate", "--to", database).Stderr, "not empty")

	newTeam(s, database, nats).add()
	s.Run("plan", "--check")
	s.emit("once", `{"n":1}`, `{"n":3}`)
	s.awaitRuns("once", store.Succeeded, store.Succeeded, store.Succeeded)
	s.wantNote("effects", "done", "done", "done")
}
