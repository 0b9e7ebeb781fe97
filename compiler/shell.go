package compiler

import (
	"strings"

	shsyntax "mvdan.cc/sh/v3/syntax"

	"ravi/compiler/lower"
	"ravi/schema"
	"ravi/schema/expr"
)

const passAsData = `Pass it in env and read it as "$NAME", give it to a program as an argument in argv, or read $RAVI_TRIGGER_DATA_FILE or $RAVI_ROW_FILE.`

func (r *stepReader) shell() *schema.Shell {
	r.exactlyOne("command", "argv", "script")
	r.needs("script", "args")
	shell := &schema.Shell{
		Command: r.filled("command"), Argv: r.arguments("argv"), Script: r.script(), Args: r.arguments("args"),
		Env: r.environment(), EnvFile: r.filled("env_file"), Stdin: r.expr("stdin"), Dir: r.filled("dir"),
	}
	if value, known := r.value("argv"); known && lower.IsList(value) && value.LengthInt() == 0 {
		r.refuse("argv", "argv names no program", `Write argv = ["program", "argument"].`)
	}
	argv := shell.Argv
	if isOutside(shell.Stdin) {
		argv = append(argv[:len(argv):len(argv)], firstCommand(shell.Command)...)
	}
	if len(argv) > 0 {
		r.checkArgv(argv, shell.Stdin)
	}
	return shell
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
	// A line that does not parse has no such command.
	file, err := shsyntax.NewParser().Parse(strings.NewReader(line), "")
	if err != nil {
		return nil
	}
	for node := range shsyntax.Preorder(file) {
		if call, ok := node.(*shsyntax.CallExpr); ok && len(call.Args) > 0 {
			words := make([]*expr.Expr, len(call.Args))
			for i, arg := range call.Args {
				words[i] = expr.Literal(expr.Text(line[arg.Pos().Offset():arg.End().Offset()]))
			}
			return words
		}
	}
	return nil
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
