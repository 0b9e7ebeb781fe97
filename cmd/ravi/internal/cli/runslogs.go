package cli

import (
	"bytes"
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"

	"ravi/compiler/report"
	"ravi/internal/wait"
	"ravi/runtime/api"
	"ravi/runtime/store"
)

const followEvery = 200 * time.Millisecond

func (a *app) runsLogsCommand() *cobra.Command {
	var follow bool
	command := &cobra.Command{
		Use:     "logs ID",
		Short:   "Print what a run's steps printed",
		Example: "  ravi runs logs run_1 -f",
		Args:    takes(1, 1),
		RunE:    func(_ *cobra.Command, args []string) error { return a.runsLogs(args[0], follow) },
	}
	command.Flags().BoolVarP(&follow, "follow", "f", false, "keep printing until the run ends")
	return command
}

func (a *app) runsLogs(id string, follow bool) error {
	var shown api.Log
	for {
		logs, err := call(a, api.Logs, api.LogsRequest{ID: id, FromTry: shown.Try})
		if err != nil {
			return err
		}
		isLast := !follow || logs.State != store.Queued && logs.State != store.Running
		switch {
		case !a.json:
			for i, log := range logs.Logs {
				a.showLog(&shown, log, isLast || i < len(logs.Logs)-1)
			}
		case isLast:
			return a.print(logsAsText(id, logs), nil)
		}
		if isLast {
			if shown.Step == "" {
				fmt.Fprintf(a.Stderr, "The run has printed nothing. Its state: %s.\n", logs.State)
			}
			return nil
		}
		if ctx := a.command.Context(); !wait.For(ctx, followEvery) {
			return ctx.Err()
		}
	}
}

// showLog prints what a log has beyond what was shown, and adds that to it.
func (a *app) showLog(shown *api.Log, log api.Log, isWhole bool) {
	if log.Try != shown.Try || shown.Step == "" {
		*shown = api.Log{Try: log.Try, Step: log.Step}
		fmt.Fprintf(a.Stderr, "== %s\n", printableLine(log.Step))
	}
	shown.Stdout = writeNewLines(a.Stdout, shown.Stdout, log.Stdout, isWhole)
	shown.Stderr = writeNewLines(a.Stderr, shown.Stderr, log.Stderr, isWhole)
}

// writeNewLines returns all that is then written. Once a log has lost its middle
// it no longer only grows, so its end waits until it is whole.
func writeNewLines(w io.Writer, written, log []byte, isWhole bool) []byte {
	if !isWhole {
		if log = log[:bytes.LastIndexByte(log, '\n')+1]; !bytes.HasPrefix(log, written) {
			return written
		}
	}
	fresh := log
	for line := range bytes.Lines(written) {
		rest, isSame := bytes.CutPrefix(fresh, line)
		if !isSame {
			break
		}
		fresh = rest
	}
	for line := range bytes.Lines(fresh) {
		fmt.Fprintln(w, report.PrintableLines(string(bytes.TrimRight(line, "\r\n"))))
	}
	return log
}

type textLog struct {
	Try    int    `json:"try"`
	Step   string `json:"step"`
	Stdout string `json:"stdout"`
	Stderr string `json:"stderr"`
}

type textLogs struct {
	ID    string         `json:"id"`
	State store.RunState `json:"state"`
	Items []textLog      `json:"items"`
	Total int            `json:"total"`
}

func logsAsText(id string, logs api.RunLogs) textLogs {
	items := make([]textLog, len(logs.Logs))
	for i, log := range logs.Logs {
		items[i] = textLog{log.Try, log.Step, string(log.Stdout), string(log.Stderr)}
	}
	return textLogs{id, logs.State, items, len(items)}
}
