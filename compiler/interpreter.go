package compiler

import (
	"path"
	"slices"
	"strings"

	"ravi/compiler/lower"
	"ravi/compiler/shell"
	"ravi/schema/expr"
)

// word is one argument: all of its text where it is known, else how it starts.
type word struct {
	text  string
	known bool
	node  *expr.Expr
}

func wordOf(e *expr.Expr) word {
	if value, constant := e.Constant(); constant {
		return word{value.String(), true, e}
	}
	w := word{node: e}
	if e.Op == expr.OpTemplate {
		w.text, _ = lower.LiteralText(e.Args[0])
	}
	return w
}

// verdict says which run-time argument would be run as code, or which
// interpreter would run its stdin.
type verdict struct {
	culprit *expr.Expr
	lower.Problem
	runsStdin string
}

func asCode(w word, program string) verdict {
	return verdict{culprit: w.node, Problem: lower.Problem{Message: "a run-time value cannot be part of what " + program + " runs as code",
		Fix: `Pass it in env, or as an argument after the code: ["sh", "-c", "echo \"$1\"", "sh", data.x].`}}
}

// interpreter says how a program is given code.
type interpreter struct {
	// code and valued list the options that take code, and another value.
	code, valued []string
	// script lists the options whose value stands for the script.
	script []string
	// operandIsCode says that the first operand is code, as for awk.
	operandIsCode bool
	// isShell says that -c makes the first operand code, and -s reads code from stdin.
	isShell bool
	// moreOptions says that options, and so more code, may follow the code.
	moreOptions bool
}

func interpreterOf(program string) (interpreter, bool) {
	switch strings.TrimRight(program, "0123456789.") {
	case "sh", "bash", "dash", "zsh", "ksh", "ash", "mksh", "csh", "tcsh":
		return interpreter{isShell: true, valued: []string{"-o", "-O", "--rcfile", "--init-file"}}, true
	case "fish":
		return interpreter{code: []string{"-c", "-C", "--command"}, moreOptions: true}, true
	case "python", "pypy":
		return interpreter{code: []string{"-c"}, script: []string{"-m"}, valued: []string{"-W", "-X"}}, true
	case "node", "nodejs", "bun":
		return interpreter{code: []string{"-e", "-p", "-pe", "--eval", "--print"}, valued: []string{"-r", "--require", "--import", "--input-type"}, moreOptions: true}, true
	case "perl":
		return interpreter{code: []string{"-e", "-E"}, valued: []string{"-I", "-M", "-m"}, moreOptions: true}, true
	case "ruby":
		return interpreter{code: []string{"-e"}, valued: []string{"-I", "-r", "-C"}, moreOptions: true}, true
	case "php":
		return interpreter{code: []string{"-r"}, script: []string{"-f"}, valued: []string{"-d", "-c"}, moreOptions: true}, true
	case "lua", "Rscript", "osascript":
		return interpreter{code: []string{"-e"}, valued: []string{"-l"}, moreOptions: true}, true
	case "awk", "gawk", "mawk":
		return interpreter{operandIsCode: true, script: []string{"-f"}, valued: []string{"-v", "-F"}}, true
	}
	return interpreter{}, false
}

// inspect follows a command line to the code that it runs.
func inspect(words []word) verdict {
	if len(words) == 0 {
		return verdict{}
	}
	if !words[0].known {
		return verdict{culprit: words[0].node, Problem: lower.Problem{Message: "a run-time value cannot choose the program to run",
			Fix: "Name the program in the file. To choose among a few, give each a step with when."}}
	}
	program := path.Base(words[0].text)
	if slices.Contains([]string{"ssh", "su", "runuser", "watch"}, program) {
		return allCode(program, words[1:])
	}
	if wrapper, found := shell.WrapperOf(program); found {
		return inspectWrapped(wrapper, program, words[1:])
	}
	if i, found := interpreterOf(program); found {
		return i.inspect(program, words[1:])
	}
	// Any program may be a wrapper, as in `docker exec app sh -c CODE`.
	var last verdict
	for at := 1; at+1 < len(words) && last.culprit == nil; at++ {
		program := path.Base(words[at].text)
		if i, found := interpreterOf(program); found && words[at].known && strings.HasPrefix(words[at+1].text, "-") {
			last = i.inspect(program, words[at+1:])
		}
	}
	return last
}

func inspectWrapped(wrapper shell.Wrapper, program string, args []word) verdict {
	for i := 0; i < len(args); i++ {
		switch arg := args[i]; {
		case program == "env" && (strings.HasPrefix(arg.text, "-S") || strings.HasPrefix(arg.text, "--split-string")),
			program == "flock" && (arg.text == "-c" || arg.text == "--command"):
			return allCode(program, args[i:])
		case arg.known && wrapper.TakesValue(arg.text):
			i++
		case strings.Contains(arg.text, "="), arg.known && strings.HasPrefix(arg.text, "-"):
		case wrapper.Operands > 0 && arg.text != "":
			wrapper.Operands--
		default:
			return inspect(args[i:])
		}
	}
	return verdict{}
}

// allCode judges arguments that a program hands to a shell as one line.
func allCode(program string, args []word) verdict {
	if i := slices.IndexFunc(args, func(w word) bool { return !w.known }); i >= 0 {
		v := asCode(args[i], program)
		v.Fix = "It hands its arguments to a shell. Pass the value through stdin."
		return v
	}
	return verdict{}
}

func (in interpreter) inspect(program string, args []word) verdict {
	hasCode := false
	for i := 0; i < len(args); i++ {
		arg := args[i]
		isOption := len(arg.text) > 1 && (arg.text[0] == '-' || in.isShell && arg.text[0] == '+')
		switch {
		case !arg.known && hasCode && in.moreOptions && !strings.HasPrefix(arg.text+"-", "-"):
			return verdict{}
		case !arg.known && hasCode && in.moreOptions:
			v := asCode(arg, program)
			v.Message, v.Fix = program+" would read this run-time value as an option, which can hold code", `Put "--" before it.`
			return v
		case !arg.known:
			return asCode(arg, program)
		case arg.text == "--" && hasCode && !in.isShell:
			return verdict{}
		case !isOption && arg.text == "-" && !hasCode:
			return verdict{runsStdin: program}
		case !isOption:
			return verdict{}
		case in.isShell && arg.text[1] != '-' && strings.Contains(arg.text, "s") && !strings.Contains(arg.text, "c"):
			return verdict{runsStdin: program}
		}
		option, attached := in.option(arg.text)
		takesCode, isScript := slices.Contains(in.code, option), slices.Contains(in.script, option)
		if option != "" && !attached {
			if i++; i < len(args) && !args[i].known && (!in.operandIsCode || isScript) {
				return asCode(args[i], program)
			}
		}
		if isScript || takesCode && !in.moreOptions {
			return verdict{}
		}
		hasCode = hasCode || takesCode
	}
	if hasCode || in.operandIsCode {
		return verdict{}
	}
	return verdict{runsStdin: program}
}

// option returns the option in an argument that takes a value, and whether the
// value is in the same argument.
func (in interpreter) option(arg string) (option string, attached bool) {
	known := slices.Concat(in.code, in.valued, in.script)
	if name, _, attached := strings.Cut(arg, "="); slices.Contains(known, name) {
		return name, attached
	}
	if strings.HasPrefix(arg, "--") {
		return "", false
	}
	for i := 1; i < len(arg); i++ {
		if short := "-" + arg[i:i+1]; slices.Contains(known, short) {
			return short, i < len(arg)-1 && !in.isShell
		}
	}
	return "", false
}
