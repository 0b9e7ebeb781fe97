package main_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"ravi/cmd/ravi/internal/cli"
	"ravi/cmd/ravi/internal/ravitest"
	"ravi/runtime/store/storetest"
)

// allCommands returns a command and all below it.
func allCommands(command *cobra.Command) []*cobra.Command {
	all := []*cobra.Command{command}
	for _, child := range command.Commands() {
		all = append(all, allCommands(child)...)
	}
	return all
}

func exampleLines(command *cobra.Command) (lines []string) {
	for line := range strings.Lines(command.Example) {
		lines = append(lines, strings.TrimSpace(line))
	}
	return lines
}

// TestHelpExamplesRun types each command's examples into a shell, in order, in a
// copy of testdata/help with a state of its own.
func TestHelpExamplesRun(t *testing.T) {
	t.Parallel()
	store := exampleStore(t)
	for _, command := range allCommands(cli.Commands()) {
		path, lines := command.CommandPath(), exampleLines(command)
		t.Run(path, func(t *testing.T) {
			t.Parallel()
			if !slices.ContainsFunc(lines, func(line string) bool { return strings.Contains(line, path) }) {
				t.Fatal("it has no example of itself")
			}
			h := exampleHome(t, path, store)
			help := h.Run(append(strings.Fields(path)[1:], "--help")...)
			for _, line := range lines {
				if !strings.Contains(help, line) {
					t.Errorf("--help does not show %s", line)
				}
				runExample(t, h, line)
			}
		})
	}
}

func exampleProject(t *testing.T) *ravitest.Home {
	h := ravitest.New(t, nil)
	if err := os.CopyFS(h.Dir, os.DirFS("testdata/help")); err != nil {
		t.Fatal(err)
	}
	return h
}

// exampleStore returns a store in which run_1 has failed, run_2 and run_3 are
// unknown, and r_1 is at version 1 and waits for approval.
func exampleStore(t *testing.T) string {
	h := exampleProject(t)
	h.Run("apply")
	// Their runs are queued before a tick or an alert can take an id.
	for _, title := range []string{"Fails", "Dies", "Dies"} {
		h.Run("bases", "rows", "add", "posts", "--set", "title="+title, "--set", "review=pending")
	}
	h.AwaitTotal(3, "runs", "list")
	runner := h.Serve("--listen", "off")
	h.AwaitTotal(1, "runs", "list", "--state", "failed")
	h.AwaitTotal(2, "runs", "list", "--state", "unknown")
	runner.Stop()
	h.Run("backup", "ravi.db")
	return readFile(t, filepath.Join(h.Dir, "ravi.db"))
}

// exampleHome returns what the examples of one command take for granted.
func exampleHome(t *testing.T, path, store string) *ravitest.Home {
	switch path {
	case "ravi", "ravi init":
		return ravitest.New(t, nil)
	case "ravi status", "ravi signin":
		h := exampleProject(t)
		h.Serve("--apply", "routines", "--listen", "127.0.0.1:0")
		return h
	}
	h := exampleProject(t)
	h.Write("../state/ravi.db", store)
	if !strings.HasSuffix(path, " add") {
		switch strings.Fields(path)[1] {
		case "cron", "import":
			h.Run("cron", "add", "My cron", "--every", "1h", "--shell", "true")
		case "triggers":
			h.Run("triggers", "add", "My trigger", "--topic", "mine", "--shell", "true")
		}
	}
	switch path {
	case "ravi plan":
		commitAll(t, h)
	case "ravi migrate":
		h.Env = append(h.Env, "DATABASE_URL="+storetest.PostgresURL(t))
	case "ravi rollback":
		h.Run("cron", "set", "publishing.collect", "description", "Edited")
	case "ravi tokens rm":
		h.Run("tokens", "add", "ci")
	case "ravi bases rows restore":
		h.Run("bases", "rows", "archive", "posts", "r_1", "--last-write-wins")
	}
	return h
}

func runExample(t *testing.T, h *ravitest.Home, line string) {
	t.Helper()
	switch {
	case strings.HasPrefix(line, "ravi serve"):
		serveAndStop(t, h.Shell("exec "+line))
	case strings.HasPrefix(line, "ravi lsp"):
		greetAndHangUp(t, h.Shell("exec "+line))
	default:
		h.RunShell(line)
	}
}

func serveAndStop(t *testing.T, command *exec.Cmd) {
	t.Helper()
	runner := ravitest.Start(t, command)
	runner.AwaitLog("ready")
	if code := runner.Stop(); code != 0 {
		t.Errorf("%s exited %d", command, code)
	}
}

// greetAndHangUp is the least that an editor does with a language server.
func greetAndHangUp(t *testing.T, command *exec.Cmd) {
	t.Helper()
	const hello = `{"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": {"capabilities": {}}}`
	editor, err := command.StdinPipe()
	if err != nil {
		t.Fatal(err)
	}
	server := ravitest.Start(t, command)
	fmt.Fprintf(editor, "Content-Length: %d\r\n\r\n%s", len(hello), hello)
	server.AwaitLog("capabilities")
	editor.Close()
	ravitest.Await(t, "the server's end", "true", func() string { return fmt.Sprint(server.HasExited()) })
	if code := server.Stop(); code != 0 {
		t.Errorf("%s exited %d", command, code)
	}
}
