package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"runtime"
	"strings"
	"text/tabwriter"
)

// writeTable returns an error when a row could not be measured. A missed target is none.
func writeTable(w io.Writer, results []result) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "ROW\tOURS\tBESIDE\tRATIO\tTARGET\tRESULT\tWHAT")
	var notes []string
	var failures []error
	for _, r := range results {
		if r.err != nil {
			fmt.Fprintf(table, "%s\t\t\t\t\tnot measured\t%s\n", r.name, r.work)
			failures = append(failures, fmt.Errorf("could not measure %s: %w", r.name, r.err))
			continue
		}
		line := func(t *target, cost func(sample) float64, show func(sample) string) {
			if t != nil {
				fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s | %s\n", r.name, show(r.our), show(r.their), verdict(*t, cost(r.our), cost(r.their)), r.work, r.beside)
			}
		}
		line(r.time, sample.seconds, showTime)
		line(r.memory, mebibytes, func(s sample) string { return fmt.Sprintf("%.0f MiB", mebibytes(s)) })
		if r.their.setting != "" {
			notes = append(notes, fmt.Sprintf("%s: the peer's best was %s\n", r.name, r.their.setting))
		}
	}
	failures = append(failures, table.Flush())
	fmt.Fprint(w, "\n", strings.Join(notes, ""))
	return errors.Join(failures...)
}

// verdict returns the cells of the ratio, the target and the result.
func verdict(t target, ours, theirs float64) string {
	ratio, met := t.judge(ours, theirs)
	kind, bound, outcome := "cost", "≤", "MISSED"
	if t.isSpeed {
		kind, bound = "speed", "≥"
	}
	if met {
		outcome = "met"
	}
	if t.factor == 0 {
		return fmt.Sprintf("%.3g× %s\t\t", ratio, kind)
	}
	return fmt.Sprintf("%.3g× %s\t%s %g×\t%s", ratio, kind, bound, t.factor, outcome)
}

func mebibytes(s sample) float64 { return float64(s.peak) / (1 << 20) }

func showTime(s sample) string {
	switch {
	case s.count > 0:
		return fmt.Sprintf("%.0f/s", 1/s.seconds())
	case s.seconds() >= 1:
		return fmt.Sprintf("%.2f s", s.seconds())
	}
	return fmt.Sprintf("%.1f ms", s.seconds()*1000)
}

// writeSetting says what the figures were taken on.
func (b *bench) writeSetting(w io.Writer) {
	fmt.Fprintf(w, "Machine: %s/%s, %d cores, %s, %s of memory\n", runtime.GOOS, runtime.GOARCH, runtime.NumCPU(),
		hardwareFact("/proc/cpuinfo", "model name"), hardwareFact("/proc/meminfo", "MemTotal"))
	fmt.Fprintf(w, "Versions: %s\n", strings.Join(b.versions, "; "))
	if b.quick {
		fmt.Fprintln(w, "A quick run: sizes are shrunk, so the figures only show that the rows work.")
	}
	fmt.Fprintln(w)
}

func hardwareFact(file, key string) string {
	value, err := procField(file, key)
	if err != nil {
		return "unknown " + key
	}
	return value
}

// procField reads a "key: value" line, as Linux has them under /proc.
func procField(file, key string) (string, error) {
	text, err := os.ReadFile(file)
	if err != nil {
		return "", err
	}
	match := regexp.MustCompile(`(?m)^` + key + `\s*:\s*(.*)$`).FindSubmatch(text)
	if match == nil {
		return "", fmt.Errorf("%s has no %s", file, key)
	}
	return string(match[1]), nil
}
