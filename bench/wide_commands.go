package main

import (
	"context"
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"
	"strings"
)

// invocation is a command line, and something that it must print. In both, RUN
// and ROW stand for stored ones, NEW for a new word, and OUT for a new path.
type invocation struct{ args, want string }

func (b *bench) commandRows() (rows []row) {
	const success = `"success":true`
	for _, c := range []struct {
		name string
		invocation
	}{
		{"validate", invocation{"validate", isValid}},
		{"fmt", invocation{"fmt --json", success}},
		{"graph", invocation{"graph", "flowchart"}},
		{"plan", invocation{"plan --json", planSummary(0)}},
		{"apply", invocation{"apply --json", planSummary(0)}},
		{"revisions", invocation{"revisions --json", `"total":1`}},
		{"status", invocation{"status", saveJob}},
		{"why", invocation{"why " + reactJob + ` --data {"n":"1"} --json`, success}},
		{"runs-list", invocation{"runs list", saveJob}},
		{"runs-list-failed", invocation{"runs list --state failed --json", `"total":0`}},
		{"runs-list-since", invocation{"runs list --since 1h", saveJob}},
		{"runs-show", invocation{"runs show RUN", "RUN"}},
		{"runs-logs", invocation{"runs logs RUN --json", success}},
		{"triggers-list", invocation{"triggers list --json", `"address"`}},
		{"triggers-show", invocation{"triggers show " + saveJob, saveTopic}},
		{"triggers-disable", invocation{"triggers disable " + reactJob + " --json", success}},
		{"triggers-enable", invocation{"triggers enable " + reactJob + " --json", success}},
		{"cron-list", invocation{"cron list", "yearly0"}},
		{"cron-show", invocation{"cron show work.yearly0", "yearly0"}},
		{"bases-list", invocation{"bases list", "items"}},
		{"bases-show", invocation{"bases show items", "state"}},
		{"rows-query", invocation{"bases rows query items --json", "ROW"}},
		{"rows-get", invocation{"bases rows get items ROW --json", "ROW"}},
		{"rows-history", invocation{"bases rows history items ROW --json", `"version":1`}},
		{"rows-export", invocation{"bases rows export items", "ROW"}},
		{"views-query", invocation{"bases views query items all --json", `"values"`}},
		{"rows-update", invocation{"bases rows update items ROW --set state=NEW --last-write-wins --json", "NEW"}},
		{"rows-add", invocation{"bases rows add items --set n=NEW --json", "NEW"}},
		{"emit", invocation{"emit " + saveTopic + ` --data {"n":"NEW"} --json`, success}},
		{"backup", invocation{"backup OUT --json", success}},
		{"triggers-add", invocation{"triggers add NEW --topic bench.added --message hello --json", "NEW"}},
		{"cron-add", invocation{"cron add NEW --every 24h --message hello --json", "NEW"}},
		{"import", invocation{"import --out OUT --json", success}},
	} {
		r := b.atBothSizes(c.name, b.invoking(c.invocation))
		r.memory = within(0)
		rows = append(rows, r)
	}
	return rows
}

// atBothSizes compares a large store with a small one.
func (b *bench) atBothSizes(name string, on func(stock) trial) row {
	large, small := b.stock(10_000, 100_000, 1_000_000), b.stock(10, 100, 1000)
	return row{name: wide + "/" + name, work: large.String(), beside: small.String(), rounds: 3, time: within(0), ours: on(large), theirs: on(small)}
}

// invoking measures a command on a shared store, through its runner.
func (b *bench) invoking(c invocation) func(stock) trial {
	return b.onStore(func(ctx context.Context, r *runner, fill *strings.Replacer) (sample, error) {
		argv := []string{r.Path}
		for arg := range strings.FieldsSeq(c.args) {
			argv = append(argv, fill.Replace(arg))
		}
		return b.timed(ctx, r.Dir, fill.Replace(c.want), argv...)
	})
}

// onStore makes trials that get the runner of a shared store, and the values of the placeholders.
func (b *bench) onStore(measure func(context.Context, *runner, *strings.Replacer) (sample, error)) func(stock) trial {
	return func(s stock) trial {
		return func(ctx context.Context) (sample, error) {
			r, err := b.store(ctx, s)
			if err != nil {
				return sample{}, err
			}
			out := filepath.Join(b.dir, rand.Text())
			defer os.RemoveAll(out)
			fill, err := r.placeholders(ctx, out)
			if err != nil {
				return sample{}, err
			}
			return measure(ctx, r, fill)
		}
	}
}

func (r *runner) placeholders(ctx context.Context, out string) (*strings.Replacer, error) {
	runs, errRuns := r.list(ctx, "runs", "list", "--job", saveJob, "--limit", "1")
	rows, errRows := r.list(ctx, "bases", "rows", "query", "items", "--limit", "1")
	if err := errors.Join(errRuns, errRows, expect("runs listed", len(runs.Items), 1), expect("rows listed", len(rows.Items), 1)); err != nil {
		return nil, err
	}
	return strings.NewReplacer("RUN", runs.Items[0].ID, "ROW", rows.Items[0].ID, "NEW", strings.ToLower(rand.Text()), "OUT", out), nil
}
