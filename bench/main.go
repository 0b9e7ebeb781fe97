// Command bench measures ravi from outside, beside its peers, and prints a table.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"

	"ravi/runtime/store/storetest"
)

const (
	// workDir is beside the source, since a temporary directory may be in memory, where syncs are free.
	workDir = ".work"
	// quickShrink divides the sizes of a smoke run.
	quickShrink = 50
	// wide starts the names of the rows that run only when a pattern has this word.
	wide = "wide"
)

// bench is one run of the benchmarks.
type bench struct {
	// dir holds all that the run writes, and is removed at its end.
	dir      string
	quick    bool
	versions []string
	stores   map[stock]*runner
	postgres *storetest.Server
}

func main() {
	pattern := flag.String("rows", "", "measure the rows whose names match this `regexp`; wide rows only if it says "+wide)
	quick := flag.Bool("quick", false, "shrink the sizes and take one sample, to see that the rows work")
	flag.Parse()
	if err := run(*pattern, *quick, os.Stdout, os.Stderr); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(pattern string, quick bool, stdout, stderr io.Writer) (err error) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	b := &bench{quick: quick, stores: map[stock]*runner{}}
	rows, err := pick(b.rows(), pattern)
	if err != nil {
		return err
	}
	if b.dir, err = makeWorkDir(); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, b.close()) }()
	if err := b.build(ctx); err != nil {
		return err
	}
	var results []result
	for i, r := range rows {
		if ctx.Err() != nil {
			break
		}
		fmt.Fprintf(stderr, "%d/%d %s\n", i+1, len(rows), r.name)
		results = append(results, b.measure(ctx, r))
	}
	b.writeSetting(stdout)
	return errors.Join(writeTable(stdout, results), ctx.Err())
}

// rows has those that share stores last, so that no idle runner is up beside a peer.
func (b *bench) rows() []row {
	return slices.Concat(b.reviewRows(), b.throughputRows(), b.latencyRows(), b.teamRows(), b.scaleRows(), b.shapeRows(), b.requestRows(), b.commandRows())
}

func (r row) isWide() bool { return strings.HasPrefix(r.name, wide) }

func pick(rows []row, pattern string) ([]row, error) {
	wanted, err := regexp.Compile(pattern)
	if err != nil {
		return nil, err
	}
	var picked []row
	var names []string
	for _, r := range rows {
		names = append(names, r.name)
		if wanted.MatchString(r.name) && (!r.isWide() || strings.Contains(pattern, wide)) {
			picked = append(picked, r)
		}
	}
	if len(picked) == 0 {
		return nil, fmt.Errorf("no row matches %q; the rows are %s", pattern, strings.Join(names, ", "))
	}
	return picked, nil
}

func makeWorkDir() (string, error) {
	parent, err := filepath.Abs(workDir)
	if err != nil {
		return "", err
	}
	if err := os.MkdirAll(parent, 0o700); err != nil {
		return "", err
	}
	return os.MkdirTemp(parent, "")
}

func (b *bench) close() (err error) {
	for _, r := range b.stores {
		err = errors.Join(err, r.stop())
	}
	if b.postgres != nil {
		err = errors.Join(err, b.postgres.Close())
	}
	return errors.Join(err, os.RemoveAll(b.dir))
}

// size returns how much of something this run uses, where a full one uses n.
func (b *bench) size(n int) int {
	if b.quick {
		return max(n/quickShrink, min(n, 10))
	}
	return n
}
