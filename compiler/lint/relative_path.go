package lint

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"ravi/compiler/shell"
	"ravi/schema"
)

func relativePath() Rule {
	return Rule{
		ID:      "relative-path",
		Level:   schema.LevelWarning,
		Summary: "A command runs a relative path, or a file that does not ship with the routine.",
		Reason: "A step starts in its routine's own working directory on the runner, not in your checkout. " +
			"Only a `script` and the routine's `files` travel there, and they are found under `$RAVI_FILES`.",
		Bad: `routine "prices" {
  cron "sync" {
    every = "1h"

    shell "sync" { command = "python3 scripts/sync.py" }
  }
}`,
		Good: `routine "prices" {
  cron "sync" {
    every = "1h"

    shell "sync" { command = "python3 /opt/shop/scripts/sync.py" }
  }
}`,
		checkJob:  checkRelativePaths,
		notifiers: true,
	}
}

func checkRelativePaths(c *checker, j *job) {
	// An earlier command may have made any file that it names, or fetched a whole tree.
	var earlier []shell.Call
	for _, in := range j.code {
		settled := in.step.Shell != nil && in.step.Shell.Dir != ""
		for _, call := range in.Calls {
			settled = settled || call.Name() == "cd"
			if word, found := fileRun(call); found && in.attribute != "script" {
				checkFileRun(c, j, in, call, word, settled || mayHaveMade(earlier, word.Text))
			}
			earlier = append(earlier, call)
		}
	}
}

func checkFileRun(c *checker, j *job, in code, call shell.Call, word shell.Word, mayExist bool) {
	name, isUnderFiles := word.Shipped()
	if !isUnderFiles {
		if name = word.Text; mayExist || word.Varies || path.IsAbs(name) || strings.HasPrefix(name, "~") {
			return
		}
	}
	_, ships := shipped(j.Job, path.Join(j.Shipped.Dir, name))
	switch {
	case !ships:
		c.reportCall(j, in, call, word.Text, fmt.Sprintf("%s does not ship with the routine, so the runner will not find it.", word.Text),
			fmt.Sprintf(`Use script = %q, which ships it; or list it in files and run "$RAVI_FILES/%[1]s"; or give an absolute path.`, path.Clean(name)))
	case !isUnderFiles:
		c.reportCall(j, in, call, word.Text, fmt.Sprintf("%s ships under $RAVI_FILES, which is not the working directory.", name),
			fmt.Sprintf(`Use script = %q, or run "$RAVI_FILES/%[1]s" in a command.`, path.Clean(name)))
	}
}

func mayHaveMade(earlier []shell.Call, file string) bool {
	top, _, _ := strings.Cut(path.Clean(file), "/")
	return slices.ContainsFunc(earlier, func(call shell.Call) bool {
		if slices.Contains([]string{"git", "tar", "unzip", "make", "npm", "go", "cargo", "rsync"}, call.Name()) {
			return true
		}
		ran, _ := fileRun(call)
		return slices.ContainsFunc(call.Words, func(word shell.Word) bool { return word != ran && strings.Contains(word.Text, top) })
	})
}

// fileRun returns the file that a call runs: the program, where that is a
// path, or the script that it gives to an interpreter.
func fileRun(call shell.Call) (shell.Word, bool) {
	if len(call.Words) == 0 {
		return shell.Word{}, false
	}
	switch strings.TrimRight(call.Name(), "0123456789.") {
	case "python", "node", "bun", "deno", "tsx", "ruby", "perl", "php", "sh", "bash", "dash", "zsh", "source", "":
		for _, word := range call.Words[1:] {
			if slices.Contains([]string{".sh", ".bash", ".py", ".js", ".mjs", ".cjs", ".ts", ".rb", ".pl", ".php"}, path.Ext(word.Text)) {
				return word, true
			}
			if word.Text != "run" && !strings.HasPrefix(word.Text, "-") || slices.Contains([]string{"-c", "-e", "-m"}, word.Text) {
				break
			}
		}
	}
	return call.Words[0], strings.Contains(call.Words[0].Text, "/")
}
