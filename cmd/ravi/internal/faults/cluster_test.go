package faults

import (
	"slices"
	"strings"
	"testing"
	"time"

	"ravi/cmd/ravi/internal/ravitest"
	"ravi/runtime/action"
	"ravi/runtime/api"
	"ravi/runtime/bus/bustest"
	"ravi/runtime/store"
	"ravi/runtime/store/storetest"
)

const tickRoutine = `
routine "clock" {
  cron "tick" {
    every    = "1s"
    catch_up = "all"

    shell "note" {
      command = "echo $RAVI_IDEMPOTENCY_KEY >> ~/ticks"
      verify  = "if grep -q $RAVI_IDEMPOTENCY_KEY ~/ticks; then echo done; else echo absent; fi"
    }
  }
}
`

// cluster is three runners on one PostgreSQL and three NATS servers, under a load.
type cluster struct {
	team     *team
	load     *load
	database *storetest.Server
	nodes    []*bustest.Server
}

func newCluster(t *testing.T, events int) *cluster {
	c := &cluster{database: storetest.OwnServer(t), nodes: bustest.StartCluster(t)}
	urls := strings.Join([]string{c.nodes[0].URL, c.nodes[1].URL, c.nodes[2].URL}, ",")
	c.load = newLoad(t, events, &bustest.Server{URL: urls})
	// With so few workers, every runner has steps going.
	c.team = newTeam(c.load.site, c.database.URL, urls, "--workers", "3", "--lease", testLease.String())
	c.team.Write("clock.hcl", tickRoutine)
	c.team.writeNote("ticks", "")
	c.team.Run("apply")
	for range 3 {
		c.team.add()
	}
	return c
}

func TestSeveralRunnersRepeatNothingAndLoseNothing(t *testing.T) {
	t.Parallel()
	c := newCluster(t, sized(100, 2000))
	l, rounds := c.load, sized(1, 8)
	faults := []func(){c.killRunner, c.freezeRunner, c.restartDatabase, c.restartNode}
	share := len(l.unsent) / (rounds * len(faults))
	for range rounds {
		for _, i := range l.random.Perm(len(faults)) {
			l.send(share)
			if l.random.IntN(3) == 0 {
				l.reapply()
			}
			l.letEffectsReach(len(l.note("ledger")) + 1 + l.random.IntN(share))
			faults[i]()
		}
	}
	unknown := l.finish()
	l.resolve(unknown)
	wantEqual(t, "unknown runs once a person has looked", len(l.finish()), 0)
	ticks := c.checkTicks()
	awaitTrue(t, "three runners to be up", func() bool { return len(l.status().Runners) == 3 })
	t.Logf("%d events, %d ticks and %d faults left %d runs unknown", len(l.ids), ticks, rounds*len(faults), len(unknown))
}

// victim returns a runner's place: the leader's, half of the time.
func (c *cluster) victim() int {
	place, wantsLeader, leader := c.load.random.IntN(len(c.team.runners)), c.load.random.IntN(2) == 0, c.team.leader()
	if i := slices.IndexFunc(c.team.runners, func(r *ravitest.Runner) bool { return r.Process.Pid == leader }); wantsLeader && i >= 0 {
		return i
	}
	return place
}

func (c *cluster) killRunner() {
	place := c.victim()
	if c.team.runners[place].HasExited() {
		c.team.t.Fatal("a runner exited by itself")
	}
	c.team.runners[place].Kill()
	c.team.runners[place] = c.team.Serve(c.team.flagsOf(place)...)
}

// freezeRunner thaws it past its lease: before others have taken over, or after.
func (c *cluster) freezeRunner() {
	r := c.team.runners[c.victim()]
	freeze(r)
	<-time.After(testLease + time.Duration(c.load.random.Int64N(int64(2*action.KillGrace))))
	thaw(r)
}

// restartDatabase keeps it away for less than a lease, or for more.
func (c *cluster) restartDatabase() {
	c.database.Stop()
	<-time.After(time.Duration(c.load.random.Int64N(int64(testLease * 3 / 2))))
	must(c.team.t, c.database.Start())
}

func (c *cluster) restartNode() { c.nodes[c.load.random.IntN(len(c.nodes))].Restart() }

// checkTicks wants one run and one effect for each second up to now, and returns how many.
func (c *cluster) checkTicks() int {
	m, now := c.team, time.Now()
	var runs []api.Run
	list := func() bool {
		runs = ask[api.List[api.Run]](m.site, "runs", "list", "--job", "clock.tick", "--limit", "1000000").Items
		return !slices.ContainsFunc(runs, func(r api.Run) bool { return r.State == store.Queued || r.State == store.Running })
	}
	awaitTrue(m.t, "the ticks to catch up", func() bool { list(); return len(runs) > 0 && runs[0].ScheduledAt.After(now) })
	m.Run("cron", "disable", "clock.tick")
	awaitTrue(m.t, "the last tick to end", list)
	// What the pause itself gave up came after now.
	runs = slices.DeleteFunc(runs, func(r api.Run) bool { return r.State == store.Missed && r.ID == runs[0].ID })
	slices.Reverse(runs)
	for i, run := range runs {
		if want := runs[0].ScheduledAt.Add(time.Duration(i) * time.Second); run.State != store.Succeeded || !run.ScheduledAt.Equal(want) {
			m.t.Fatalf("the tick of %v has the run %+v", want, run)
		}
	}
	effects := m.note("ticks")
	wantEqual(m.t, "effects of ticks", len(effects), len(runs))
	wantEqual(m.t, "distinct effects of ticks", len(slices.Compact(slices.Sorted(slices.Values(effects)))), len(runs))
	return len(runs)
}
