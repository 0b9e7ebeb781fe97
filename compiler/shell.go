package compiler

import (
	"strings"

	"ravi/compiler/lower"
	"ravi/compiler/shell"
	"ravi/schema"
	"ravi/schema/expr"
)

const passAsData = `Pass it in env and read it as "$NAME", give it to a program as an argument in argv, or read $RAVI_TRIGGER_DATA_FILE or $RAVI_ROW_FILE.`

func (r *stepReader) shell() *schema.Shell {
	r.exactlyOne("command", "argv", "script")
	r.needs("script", "args")
	process := &schema.Shell{
		Command: r.filled("command"), Argv: r.arguments("argv"), Script: r.script(), Args: r.arguments("args"),
		Env: r.environment(), EnvFile: r.filled("env_file"), Stdin: r.expr("stdin"), Dir: r.filled("dir"), ReplyTo: r.replyTo(),
	}
	if value, known := r.value("argv"); known && lower.IsList(value) && value.LengthInt() == 0 {
		r.refuse("argv", "argv names no program", `Write argv = ["program", "argument"].`)
	}
	argv := process.Argv
	if process.Command != "" && isOutside(process.Stdin) {
		argv = firstCommand(process.Command)
	}
	if len(argv) > 0 {
		r.checkArgv(argv, process.Stdin)
	}
	return process
}

func (r *stepReader) checkArgv(argv []*expr.Expr, stdin *expr.Expr) {
	words := make([]word, len(argv))
	for i, arg := range argv {
		words[i] = wordOf(arg)
	}
	switch verdict := inspect(words); {
	case words[0].known && strings.TrimSpace(words[0].text) == "":
		r.refuse("argv", "argv names no program", `Write argv = ["program", "argument"].`)
	case verdict.culprit != nil:
		r.fail(r.nodeAt("argv", verdict.culprit), verdict.Message, verdict.Fix)
	case verdict.runsStdin != "" && isOutside(stdin):
		r.refuse("stdin", "a run-time value cannot be the stdin of "+verdict.runsStdin+", which would run it as code", "Give the interpreter a script, which can then read stdin as data.")
	}
}

// firstCommand returns the words of the command that gets a shell line's stdin.
func firstCommand(line string) []*expr.Expr {
	var words []*expr.Expr
	for _, call := range new(shell.Reader).Command(line).Calls {
		for _, word := range call.Words {
			words = append(words, expr.TextLiteral(word.Text))
		}
		if len(words) > 0 {
			break
		}
	}
	return words
}

func (r *stepReader) script() string {
	name := r.filled("script")
	if name == "" {
		return ""
	}
	from := r.block.TypeRange.Filename
	resolved, err := resolve(from, name)
	if err == nil {
		var file schema.File
		file, err = r.files.ship(resolved, true)
		r.scripts = append(r.scripts, file)
	}
	if err != nil {
		r.refuse("script", err.Error(), r.files.nearest(from, name))
	}
	return resolved
}
