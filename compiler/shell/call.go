package shell

import (
	"path"
	"slices"
	"strings"
)

// Call is one simple command.
type Call struct {
	// Words is empty where the command only sets variables.
	Words []Word
	Env   []Variable
	// Line counts from 1, and is 0 for an argv.
	Line uint
	// Masked says that a pipeline throws the command's exit status away.
	Masked bool
}

// Variable is a NAME=value.
type Variable struct {
	Name  string
	Value Word
}

// Word is one argument, with its quotes removed.
type Word struct {
	// Text shows a variable as $NAME, and any other unknown part as $?.
	Text string
	// Varies says that a part of it is known only at run time.
	Varies bool
	// Spreads says that it may become several arguments.
	Spreads bool
}

// Shipped returns the path below $RAVI_FILES that the word names.
func (w Word) Shipped() (string, bool) {
	below, found := strings.CutPrefix(w.Text, "$RAVI_FILES/")
	if !found || strings.ContainsAny(below, "$*?") {
		return "", false
	}
	return path.Clean(below), true
}

// Name returns the program's name, without its folder.
func (c Call) Name() string {
	if len(c.Words) == 0 {
		return ""
	}
	return path.Base(c.Words[0].Text)
}

// Has reports whether one of the words is this text, or this flag with its "=value".
func (c Call) Has(text string) bool {
	return slices.ContainsFunc(c.Words, func(w Word) bool {
		rest, found := strings.CutPrefix(w.Text, text)
		return found && (rest == "" || rest[0] == '=')
	})
}

// Is reports whether the call is this program with this subcommand.
func (c Call) Is(program string, subcommand ...string) bool {
	if c.Name() != program {
		return false
	}
	args := c.Words[1:]
	for len(args) > 0 && strings.HasPrefix(args[0].Text, "-") {
		args = args[1:]
	}
	return len(args) >= len(subcommand) &&
		slices.EqualFunc(args[:len(subcommand)], subcommand, func(w Word, want string) bool { return w.Text == want })
}

// Builtin reports whether the shell does the work itself, starting no program.
func (c Call) Builtin() bool {
	if len(c.Words) == 0 {
		return true
	}
	switch c.Words[0].Text {
	case ":", ".", "[", "alias", "break", "cd", "command", "continue", "echo", "exec", "exit", "export", "false",
		"getopts", "local", "printf", "pwd", "read", "readonly", "return", "set", "shift", "test", "trap", "true",
		"type", "ulimit", "umask", "unset", "wait":
		return true
	}
	return false
}

// Wrapper describes a program that runs the rest of its arguments.
type Wrapper struct {
	// valued has the one-letter flags that take a value, and long the others.
	valued string
	long   []string
	// Operands counts the arguments between the flags and the command.
	Operands int
}

// WrapperOf returns how a program takes its own arguments, if it is a wrapper.
func WrapperOf(program string) (Wrapper, bool) {
	switch program {
	case "exec", "nohup", "setsid", "command":
		return Wrapper{}, true
	case "env":
		return Wrapper{valued: "uC", long: []string{"--unset", "--chdir"}}, true
	case "nice", "ionice":
		return Wrapper{valued: "cn"}, true
	case "sudo", "doas":
		return Wrapper{valued: "ughpCDRTU", long: []string{"--user", "--group", "--chdir"}}, true
	case "stdbuf":
		return Wrapper{valued: "ioe"}, true
	case "time":
		return Wrapper{valued: "fo"}, true
	case "timeout":
		return Wrapper{valued: "ks", long: []string{"--signal", "--kill-after"}, Operands: 1}, true
	case "flock":
		return Wrapper{valued: "wE", Operands: 1}, true
	case "xargs":
		return Wrapper{valued: "adEILnPs"}, true
	}
	return Wrapper{}, false
}

// TakesValue reports whether the argument after a flag is the flag's value.
func (w Wrapper) TakesValue(flag string) bool {
	return len(flag) == 2 && flag[0] == '-' && strings.Contains(w.valued, flag[1:]) || slices.Contains(w.long, flag)
}

func (c Call) wrapper() (Wrapper, bool) {
	if c.Name() == "command" && (c.Has("-v") || c.Has("-V")) || c.Name() == "flock" && c.Has("-c") {
		return Wrapper{}, false
	}
	return WrapperOf(c.Name())
}

// wrapped returns the command that a wrapper starts.
func (c Call) wrapped() []Word {
	w, found := c.wrapper()
	if !found {
		return nil
	}
	for i := 1; i < len(c.Words); i++ {
		switch text := c.Words[i].Text; {
		case w.TakesValue(text):
			i++
		case strings.HasPrefix(text, "-"), strings.Contains(text, "="):
		case w.Operands > 0:
			w.Operands--
		default:
			return c.Words[i:]
		}
	}
	return nil
}

// code returns the fixed text that the call hands to a shell with -c.
func (c Call) code() (code, bool) {
	dialect, isShell := dialectOf(c.Name())
	if !isShell {
		return code{}, false
	}
	for i, word := range c.Words[1:max(1, len(c.Words)-1)] {
		isFlags := strings.HasPrefix(word.Text, "-") && !strings.HasPrefix(word.Text, "--")
		if next := c.Words[i+2]; isFlags && strings.HasSuffix(word.Text, "c") {
			return code{next.Text, dialect}, !next.Varies
		}
	}
	return code{}, false
}

// StartsShell reports whether the call hands code to a shell with -c.
func (c Call) StartsShell() bool {
	_, found := c.code()
	return found
}
