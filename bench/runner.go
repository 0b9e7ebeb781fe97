package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

const (
	shortestPoll = 5 * time.Millisecond
	longestPoll  = time.Second
	// stallLimit is how long a count may stand still before the work is given up.
	stallLimit = 2 * time.Minute
)

// runner is `ravi serve` with default settings, and a client of its NATS server.
type runner struct {
	*server
	js jetstream.JetStream
	// url is its listener, and token one that may read there.
	url, token string
	// state has the flags that name a store which is not in its directory.
	state []string
}

// serve applies a project to a new store, and starts its runner.
func (b *bench) serve(ctx context.Context, project files) (*runner, error) {
	dir, err := b.write(project)
	if err != nil {
		return nil, err
	}
	return b.serveIn(ctx, dir, nil)
}

// serveIn has the runner join a team, if one is given.
func (b *bench) serveIn(ctx context.Context, dir string, t *team) (*runner, error) {
	r, flags := &runner{}, []string{"--listen", "127.0.0.1:0"}
	if t != nil {
		r.state = []string{"--state", t.database}
		flags = append(flags, "--nats", t.nats.ClientURL(), "--local-dir", filepath.Join(dir, stateDir))
	}
	_, err := output(command(ctx, dir, b.program("ravi"), append([]string{"apply"}, r.state...)...))
	if err != nil {
		return nil, err
	}
	if r.server, err = startServer(dir, b.program("ravi"), slices.Concat([]string{"serve"}, r.state, flags)...); err != nil {
		return nil, err
	}
	if err := r.connect(ctx, t); err != nil {
		return nil, errors.Join(err, r.server.stop())
	}
	return r, nil
}

var readyLine = regexp.MustCompile(`msg=ready .* url=(\S+)`)

func (r *runner) connect(ctx context.Context, t *team) (err error) {
	if err := r.awaitReady(ctx, func() bool { return readyLine.MatchString(r.logged()) }); err != nil {
		return err
	}
	r.url = readyLine.FindStringSubmatch(r.logged())[1]
	var url []byte
	if t != nil {
		url = []byte(t.nats.ClientURL())
	} else if url, err = os.ReadFile(filepath.Join(r.Dir, stateDir, "nats.url")); err != nil {
		return err
	}
	conn, err := nats.Connect(strings.TrimSpace(string(url)))
	if err != nil {
		return err
	}
	r.js, err = jetstream.New(conn)
	return err
}

// restart is for a runner that has no team.
func (r *runner) restart(ctx context.Context) error {
	r.js.Conn().Close()
	if err := r.server.stop(); err != nil {
		return err
	}
	next, err := startServer(r.Dir, r.Path, r.Args[1:]...)
	if err != nil {
		return err
	}
	r.server = next
	return r.connect(ctx, nil)
}

func (r *runner) stop() error {
	r.js.Conn().Close()
	return errors.Join(r.server.stop(), os.RemoveAll(r.Dir))
}

// workload measures some work on a runner.
type workload func(context.Context, *runner) (sample, error)

// served makes a trial that has a new runner each time.
func (b *bench) served(project func() files, measure workload) trial {
	return func(ctx context.Context) (sample, error) {
		r, err := b.serve(ctx, project())
		if err != nil {
			return sample{}, err
		}
		s, err := measure(ctx, r)
		return s, errors.Join(err, r.stop())
	}
}

// listing is the part of a list's JSON that the checks read.
type listing struct {
	Total int
	Items []item
}

type item struct {
	ID, Address string
	NextTickAt  time.Time
	Counters    struct{ Filtered int }
}

func (r *runner) list(ctx context.Context, args ...string) (list listing, err error) {
	text, err := output(command(ctx, r.Dir, r.Path, slices.Concat(args, r.state, []string{"--json"})...))
	if err != nil {
		return list, err
	}
	return list, json.Unmarshal(text, &list)
}

// anyJob stands for all jobs where runs are counted.
const anyJob = ""

func (r *runner) countRuns(ctx context.Context, job, state string) (int, error) {
	runs, err := r.list(ctx, "runs", "list", "--job", job, "--state", state, "--limit", "1")
	return runs.Total, err
}

func (r *runner) expectRows(ctx context.Context, want int) error {
	rows, err := r.list(ctx, "bases", "rows", "query", "items", "--limit", "1")
	if err != nil {
		return err
	}
	return expect("rows", rows.Total, want)
}

// awaitRuns waits until a job has so many runs in a state. To load the runner
// little, it asks again only when half of the time that seems left has passed.
func (r *runner) awaitRuns(ctx context.Context, job, state string, want int) error {
	last, lastAt := -1, time.Now()
	for {
		count, err := r.countRuns(ctx, job, state)
		if err != nil {
			return err
		}
		since := time.Since(lastAt)
		if count >= want || count == last && since > stallLimit {
			return expect(state+" runs of "+job, count, want)
		}
		wait := since / 10
		if last >= 0 && count > last {
			wait = since / time.Duration(count-last) * time.Duration(want-count) / 2
		}
		if count != last {
			last, lastAt = count, time.Now()
		}
		if err := pause(ctx, min(max(wait, shortestPoll), longestPoll)); err != nil {
			return err
		}
	}
}

// timeRuns measures from the start of send until a job has n more runs that succeeded.
func (r *runner) timeRuns(ctx context.Context, job string, n int, send func() error) (sample, error) {
	before, err := r.countRuns(ctx, job, "succeeded")
	if err != nil {
		return sample{}, err
	}
	start := time.Now()
	if err := send(); err != nil {
		return sample{}, err
	}
	err = r.awaitRuns(ctx, job, "succeeded", before+n)
	return sample{took: time.Since(start), count: n}, err
}

// withPeak adds the runner's peak memory to what measure finds. It needs Linux.
func withPeak(measure workload) workload {
	return func(ctx context.Context, r *runner) (sample, error) {
		s, err := measure(ctx, r)
		if err != nil {
			return s, err
		}
		peak, err := procField(fmt.Sprintf("/proc/%d/status", r.Process.Pid), "VmHWM")
		if err != nil {
			return s, err
		}
		_, err = fmt.Sscanf(peak, "%d kB", &s.peak)
		s.peak <<= 10
		return s, err
	}
}

// cpuTime returns how much the runner has used so far. It needs Linux.
func (r *runner) cpuTime() (time.Duration, error) {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", r.Process.Pid))
	if err != nil {
		return 0, err
	}
	const userField, tick = 13, 10 * time.Millisecond
	var user, system int64
	_, err = fmt.Sscan(strings.Join(strings.Fields(string(stat))[userField:], " "), &user, &system)
	return time.Duration(user+system) * tick, err
}
